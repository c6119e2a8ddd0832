import { createHmac } from 'node:crypto';
import type { Database } from './database.ts';
import type { FileRow } from './files.ts';
import { limitAndOffset, type PageQuery, type Slice } from './paging.ts';
import { refuse } from './refusal.ts';
import type { NewLink } from './requests.ts';
import { isSameSecret } from './secrets.ts';
import { nowSeconds, timestamp } from './time.ts';

export const ATTACHMENT = 1;
const LISTED_PER_FILE = 20;
const WITH_FILE = 'SELECT links.*, files.name AS fileName FROM links JOIN files ON files.id = fileId';

export interface LinkRow {
  /** A link without an id is stored nowhere: its address says everything. */
  id: number | null;
  fileId: string;
  fileName: string;
  expiresAt: number;
  disposition: number;
  maxDownloads: number | null;
  note: string;
  downloads: number;
  revoked: number;
}

export type Grant = Pick<LinkRow, 'id' | 'fileId' | 'disposition' | 'maxDownloads'>;

function refuseDeadLink(): never {
  refuse(404, 'Link is invalid or has expired');
}

export class Links {
  readonly #database: Database;
  readonly #key: string;

  constructor(database: Database, key: string) {
    this.#database = database;
    this.#key = key;
  }

  issue(file: FileRow, { ttl, disposition, maxDownloads = null, revocable, note }: NewLink): LinkRow {
    const link = {
      fileId: file.id,
      expiresAt: nowSeconds() + ttl,
      disposition,
      maxDownloads,
      note: note ?? '',
    };
    const id =
      revocable || maxDownloads !== null
        ? this.#database.number(
            'INSERT INTO links (fileId, expiresAt, disposition, maxDownloads, note) VALUES (?, ?, ?, ?, ?) RETURNING id',
            ...Object.values(link),
          )
        : null;
    return { ...link, id, fileName: file.name, downloads: 0, revoked: 0 };
  }

  present(link: LinkRow, origin: string): object {
    const claims = [link.fileId, link.expiresAt, link.disposition, link.id ?? 0].join('-');
    return {
      id: link.id,
      url: `${origin}/t/${this.#signed(claims)}`,
      expiresAt: timestamp(link.expiresAt),
      revocable: link.id !== null,
      maxDownloads: link.maxDownloads,
      downloads: link.downloads,
      revoked: link.revoked === 1,
      disposition: { id: link.disposition, name: link.disposition === ATTACHMENT ? 'ATTACHMENT' : 'INLINE' },
      note: link.note,
      file: { id: link.fileId, name: link.fileName },
    };
  }

  /** What the last part of a link's address grants. */
  verify(token: string): Grant {
    const claims = token.slice(0, token.lastIndexOf('-'));
    const [fileId = '', expiresAt, disposition, id] = claims.split('-');
    if (!isSameSecret(token, this.#signed(claims)) || Number(expiresAt) <= nowSeconds()) refuseDeadLink();
    if (id === '0') return { id: null, fileId, disposition: Number(disposition), maxDownloads: null };
    const link = this.#database.get<Grant>(
      'SELECT * FROM links WHERE id = ? AND NOT revoked AND coalesce(downloads < maxDownloads, 1)',
      Number(id),
    );
    return link ?? refuse(404, 'Link has been revoked or has reached its download limit');
  }

  countDownload({ id }: Grant): void {
    const sql = 'UPDATE links SET downloads = downloads + 1 WHERE id = ? AND downloads < maxDownloads';
    if (this.#database.run(sql, id) === 0) refuseDeadLink();
  }

  ofFile(file: FileRow): LinkRow[] {
    return this.#database.all(
      `${WITH_FILE} WHERE fileId = ? ORDER BY links.id DESC LIMIT ?`,
      file.id,
      LISTED_PER_FILE,
    );
  }

  list(query: PageQuery): Slice<LinkRow> {
    return {
      total: this.#database.number('SELECT count(*) FROM links'),
      rows: this.#database.all(
        `${WITH_FILE} ORDER BY links.id DESC LIMIT ? OFFSET ?`,
        ...limitAndOffset(query),
      ),
    };
  }

  revoke(id: number): void {
    if (this.#database.run('UPDATE links SET revoked = 1 WHERE id = ?', id) === 0) {
      refuse(404, 'Share link does not exist');
    }
  }

  /** Gives the new epoch. Every signature covers it, so links that are not stored die too. */
  revokeAll(): number {
    return this.#database.transaction(() => {
      this.#database.run('UPDATE links SET revoked = 1');
      return this.#database.number('UPDATE bucket SET linkEpoch = linkEpoch + 1 RETURNING linkEpoch');
    });
  }

  removeExpired(): void {
    this.#database.run('DELETE FROM links WHERE expiresAt <= ?', nowSeconds());
  }

  #signed(claims: string): string {
    const epoch = this.#database.number('SELECT linkEpoch FROM bucket');
    return `${claims}-${createHmac('sha256', this.#key).update(`${epoch}:${claims}`).digest('hex').slice(0, 32)}`;
  }
}
