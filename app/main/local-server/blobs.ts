import { mkdirSync, rmSync, statfsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Database } from './database.ts';
import { refuse } from './refusal.ts';

const DISK_RESERVE = 512 * 1024 * 1024;

export interface Content {
  hash: string;
  size: number;
  /** Called only when the bucket does not hold this content yet. */
  saveAs(path: string): void;
}

/** File contents, each stored once under its SHA-256, and the quota that they use. */
export class Blobs {
  readonly #database: Database;
  readonly #directory: string;
  readonly #quota: number | undefined;

  constructor(database: Database, directory: string, quota: number | undefined) {
    this.#database = database;
    this.#directory = directory;
    this.#quota = quota;
    mkdirSync(directory, { recursive: true });
  }

  pathOf(hash: string): string {
    return join(this.#directory, hash.slice(0, 2), hash);
  }

  sizeOf(hash: string): number | undefined {
    return this.#database.get<{ size: number }>('SELECT size FROM blobs WHERE hash = ?', hash)?.size;
  }

  usage(): { quota: number; used: number; free: number } {
    const used = this.#database.number('SELECT usedBytes FROM bucket');
    const quota = this.#quota ?? used + this.#diskRoom();
    return { quota, used, free: Math.max(0, quota - used) };
  }

  requireQuota(size: number): void {
    const { quota, free } = this.usage();
    if (size <= free) return;
    refuse(413, `Bucket quota exceeded: this upload needs ${size} bytes, ${free} of ${quota} bytes are free`);
  }

  requireDiskRoom(size: number): void {
    if (size + DISK_RESERVE > this.#diskRoom())
      refuse(507, 'Not enough free space on the server for this upload');
  }

  /** Call inside a transaction. Tells whether the content was there already. */
  retain(content: Content): boolean {
    if (this.#database.run('UPDATE blobs SET users = users + 1 WHERE hash = ?', content.hash) > 0)
      return true;
    // Without a set quota the write itself finds out whether the disk has room.
    if (this.#quota !== undefined) this.requireQuota(content.size);
    const path = this.pathOf(content.hash);
    mkdirSync(dirname(path), { recursive: true });
    content.saveAs(path);
    this.#database.run('INSERT INTO blobs VALUES (?, ?, 1)', content.hash, content.size);
    this.#database.run('UPDATE bucket SET usedBytes = usedBytes + ?', content.size);
    return false;
  }

  /** Commits `removeUsers` before it deletes any content, so that no crash leaves a file without its bytes. */
  release(removeUsers: () => { hash: string; size: number }[]): void {
    const unused = this.#database.transaction(() =>
      removeUsers().filter(({ hash, size }) => {
        if (
          this.#database.number('UPDATE blobs SET users = users - 1 WHERE hash = ? RETURNING users', hash) > 0
        ) {
          return false;
        }
        this.#database.run('DELETE FROM blobs WHERE hash = ?', hash);
        this.#database.run('UPDATE bucket SET usedBytes = usedBytes - ?', size);
        return true;
      }),
    );
    for (const { hash } of unused) rmSync(this.pathOf(hash), { force: true });
  }

  #diskRoom(): number {
    const { bavail, bsize } = statfsSync(this.#directory);
    return bavail * bsize;
  }
}
