import { randomInt } from 'node:crypto';
import type { Blobs, Content } from './blobs.ts';
import { sniff } from './content-type.ts';
import type { Database } from './database.ts';
import { retentionPeriod, type FolderRow, type Folders } from './folders.ts';
import { cleanName, correctedName, nameCandidates } from './names.ts';
import { fold, limitAndOffset, NAME_MATCHES, searchPattern, type Slice } from './paging.ts';
import { refuse } from './refusal.ts';
import type { FileQuery } from './requests.ts';
import { nowSeconds, timestamp } from './time.ts';

const ID_CHARACTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';
const ID_LENGTH = 16;
const WITH_FOLDER =
  'SELECT files.*, folders.name AS folder, public FROM files JOIN folders ON folders.id = folderId';

export interface FileRow {
  id: string;
  name: string;
  folderId: number;
  folder: string;
  public: number;
  hash: string;
  size: number;
  mime: string;
  extension: string;
  expiresAt: number | null;
  createdAt: number;
  updatedAt: number;
  /** Set only on a file that was just made. */
  deduplicated?: boolean;
}

export function presentFile(file: FileRow, origin: string, bucketId: string): object {
  const { id, size, mime, extension, hash } = file;
  return {
    id,
    name: file.name,
    folder: file.folder || null,
    content: { size, mime, extension, hash },
    public: file.public === 1,
    deduplicated: file.deduplicated ?? false,
    processed: file.deduplicated === undefined ? null : { applied: false, reason: 'no options' },
    expiresAt: file.expiresAt === null ? null : timestamp(file.expiresAt),
    privateUrl: `${origin}/p/${id}`,
    publicUrl: file.public === 1 ? `${origin}/o/${bucketId}/${id}` : null,
    createdAt: timestamp(file.createdAt),
    updatedAt: timestamp(file.updatedAt),
  };
}

export function refuseImageWork(): never {
  refuse(501, 'Image processing is not available on this server');
}

function ordering({ sort, dir }: FileQuery): string {
  const orders = {
    created: `serial ${dir}`,
    name: `name ${dir}`,
    type: `mime ${dir}, name`,
    size: `size ${dir}, name`,
  };
  return orders[sort];
}

export class Files {
  readonly #database: Database;
  readonly #blobs: Blobs;
  readonly #folders: Folders;

  constructor(database: Database, blobs: Blobs, folders: Folders) {
    this.#database = database;
    this.#blobs = blobs;
    this.#folders = folders;
  }

  /** `head` is the beginning of the content, from which its type is told. */
  async create(place: { folderId: number; name: string }, head: Buffer, content: Content): Promise<FileRow> {
    const { mime, extension } = await sniff(head, cleanName(place.name));
    return this.#database.transaction(() => {
      const folder = this.#folders.byId(place.folderId);
      const name =
        [...nameCandidates(correctedName(place.name, extension))].find(
          (candidate) => this.#idOf(folder, candidate) === undefined,
        ) ?? refuse(409, 'Could not pick a free name for this file, too many files share it');
      const deduplicated = this.#blobs.retain(content);
      const id = Array.from({ length: ID_LENGTH }, () => ID_CHARACTERS[randomInt(ID_CHARACTERS.length)]).join(
        '',
      );
      this.#database.run(
        `INSERT INTO files (id, folderId, name, foldedName, hash, size, mime, extension, createdAt, updatedAt, expiresAt)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?9, unixepoch(?9, 'unixepoch', ?10))`,
        id,
        folder.id,
        name,
        fold(name),
        content.hash,
        content.size,
        mime,
        extension,
        nowSeconds(),
        retentionPeriod(folder),
      );
      return { ...this.get(id), deduplicated };
    });
  }

  find(id: string): FileRow | undefined {
    return this.#database.get(`${WITH_FOLDER} WHERE files.id = ?`, id);
  }

  get(id: string): FileRow {
    return this.find(id) ?? refuse(404, 'File does not exist');
  }

  list(query: FileQuery): Slice<FileRow> {
    const folderId = typeof query.folder === 'string' ? this.#folders.destination(query.folder).id : null;
    const filters = [
      folderId === null ? '? IS NULL' : 'folderId = ?',
      ...(query.search ? [NAME_MATCHES] : []),
    ];
    const values = [folderId, ...(query.search ? [searchPattern(query.search)] : [])];
    const from = `FROM files WHERE ${filters.join(' AND ')}`;
    const total = query.search
      ? this.#database.number(`SELECT count(*) ${from}`, ...values)
      : this.#database.number('SELECT sum(fileCount) FROM folders WHERE id = coalesce(?, id)', folderId);
    if (total === 0) return { total, rows: [] };
    // Rows before the page are skipped within an index; only the page's own are read.
    const page = `SELECT serial ${from} ORDER BY ${ordering(query)} LIMIT ? OFFSET ?`;
    const rows = this.#database.all<FileRow>(
      `SELECT * FROM (${WITH_FOLDER} WHERE serial IN (${page})) ORDER BY ${ordering(query)}`,
      ...values,
      ...limitAndOffset(query),
    );
    return { total, rows };
  }

  move(id: string, place: { name: string; folder?: string | null }): FileRow {
    const file = this.get(id);
    const folder = this.#folders.destination(place.folder);
    const name = cleanName(place.name) || refuse(422, 'File name is empty once cleaned');
    if ((this.#idOf(folder, name) ?? id) !== id) refuse(409, `A file named "${name}" already exists here`);
    this.#database.run(
      `UPDATE files SET name = ?1, foldedName = ?2, folderId = ?3, updatedAt = ?4,
         expiresAt = iif(folderId = ?3, expiresAt, unixepoch(?4, 'unixepoch', ?5))
       WHERE id = ?6`,
      name,
      fold(name),
      folder.id,
      nowSeconds(),
      retentionPeriod(folder),
      file.id,
    );
    return this.get(id);
  }

  remove(id: string): void {
    this.#removeWhere('id = ?', this.get(id).id);
  }

  removeAllIn(folder: FolderRow): void {
    this.#removeWhere('folderId = ?', folder.id);
  }

  removeExpired(): void {
    this.#removeWhere('expiresAt <= ?', nowSeconds());
  }

  #removeWhere(condition: string, value: string | number): void {
    this.#blobs.release(() =>
      this.#database.all(`DELETE FROM files WHERE ${condition} RETURNING hash, size`, value),
    );
  }

  #idOf(folder: FolderRow, name: string): string | undefined {
    return this.#database.get<FileRow>(
      'SELECT id FROM files WHERE folderId = ? AND name = ?',
      folder.id,
      name,
    )?.id;
  }
}
