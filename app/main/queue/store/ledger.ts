import type { ImageOptions } from '../../../shared/entities.ts';
import type { Destination, StateKind } from '../../../shared/upload.ts';
import type { Binding } from './batch-table.ts';
import type { Database } from './database.ts';
import type { UploadRow, Work } from './upload-row.ts';

export interface Arrival {
  path: string;
  name: string;
  fingerprint: string;
  sha256: string;
  image: ImageOptions | null;
}

type OtherUpload = Pick<UploadRow, 'key' | 'finishedAt'> & {
  kind: StateKind | 'removed';
  doubt: Work['doubt'] | null;
};

export type Place = Pick<Binding, 'bucketId' | 'folder'>;

function placeOf({ bucketId, folder }: Place): string {
  return `${bucketId}/${folder ?? ''}`;
}

function imageKey(image: ImageOptions | null): string {
  return image ? JSON.stringify(image) : '';
}

/** What is known about files: their hashes, where they have arrived, and which upload each stored file answers for. */
export class Ledger {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  knownHash(path: string, fingerprint: string): string | undefined {
    return this.#database.get<{ sha256: string }>(
      'SELECT sha256 FROM hashes WHERE path = ? AND fingerprint = ?',
      path,
      fingerprint,
    )?.sha256;
  }

  hashedVersion(path: string): { fingerprint: string; sha256: string } | undefined {
    return this.#database.get('SELECT fingerprint, sha256 FROM hashes WHERE path = ?', path);
  }

  rememberHash(path: string, fingerprint: string, sha256: string): void {
    this.#database.write('INSERT OR REPLACE INTO hashes VALUES (?, ?, ?)', path, fingerprint, sha256);
  }

  /** A drive can come back under another device number, and a file that was missing at first had none. */
  rememberDevice(uploadId: number, device: string): void {
    this.#database.write('UPDATE uploads SET device = ? WHERE id = ?', device, uploadId);
  }

  forgetHash(path: string): void {
    this.#database.write('DELETE FROM hashes WHERE path = ?', path);
  }

  rememberArrival(binding: Place, { path, name, fingerprint, sha256, image }: Arrival, fileId: string): void {
    const sql = 'INSERT OR REPLACE INTO arrivals VALUES (?, ?, ?, ?, ?, ?, ?)';
    this.#database.write(sql, placeOf(binding), path, imageKey(image), fingerprint, name, sha256, fileId);
  }

  hasArrived(binding: Place, path: string, fingerprint: string): boolean {
    const sql = 'SELECT 1 FROM arrivals WHERE place = ? AND path = ? AND fingerprint = ?';
    return this.#database.get(sql, placeOf(binding), path, fingerprint) !== undefined;
  }

  /** A processed image cannot be recognised in a listing, so only this record tells that it is there. */
  processedCopies(
    binding: Place,
    { name, sha256, image }: Pick<Arrival, 'name' | 'sha256' | 'image'>,
  ): string[] {
    const sql = `SELECT file_id AS id FROM arrivals INDEXED BY arrivals_processed
      WHERE image != '' AND sha256 = ? AND place = ? AND name = ? AND image = ?`;
    return this.#database
      .all<{ id: string }>(sql, sha256, placeOf(binding), name, imageKey(image))
      .map(({ id }) => id);
  }

  claim(uploadId: number, fileId: string, how: 'made' | 'found-there'): void {
    this.#database.write(
      'UPDATE uploads SET file_id = ?, made_file = ? WHERE id = ?',
      fileId,
      Number(how === 'made'),
      uploadId,
    );
  }

  /**
   * Within one drop, a stored file answers for one local file only. A later drop may find it there again, but it
   * is never the work of two uploads.
   */
  isClaimed(fileId: string, uploadId: number, by: 'its-batch' | 'its-batch-or-maker' | 'anyone'): boolean {
    const sameBatch = 'batch_id = (SELECT batch_id FROM uploads WHERE id = ?2)';
    const who = { 'its-batch': sameBatch, 'its-batch-or-maker': `(made_file OR ${sameBatch})`, anyone: '1' }[
      by
    ];
    return (
      this.#database.get(
        `SELECT 1 FROM uploads WHERE file_id = ?1 AND id != ?2 AND ${who}`,
        fileId,
        uploadId,
      ) !== undefined
    );
  }

  /** The other uploads of this local file to the same folder, under the same name and options. */
  othersOfSameFile(row: UploadRow, { connectionId, folder }: Destination): OtherUpload[] {
    const sql = `SELECT key, kind, finished_at AS finishedAt, work -> 'doubt' AS doubt
      FROM uploads JOIN destinations ON destinations.id = destination_id
      WHERE path = ? AND uploads.id != ? AND name = ? AND coalesce(image, '') = ? AND connection_id = ? AND folder IS ?`;
    const values = [row.path, row.id, row.name, imageKey(row.image), connectionId, folder];
    return this.#database
      .all<Omit<OtherUpload, 'doubt'> & { doubt: string | null }>(sql, ...values)
      .map((other) => ({ ...other, doubt: JSON.parse(other.doubt ?? 'null') as OtherUpload['doubt'] }));
  }

  /** The names of the other uploads that have an unanswered request for this content. */
  namesAskingFor(sha256: string, uploadId: number): string[] {
    const sql = 'SELECT name FROM uploads WHERE id != ? AND instr(work, ?)';
    return this.#database
      .all<{ name: string }>(sql, uploadId, `"sha256":"${sha256}"`)
      .map(({ name }) => name);
  }
}
