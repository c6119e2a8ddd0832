import { createHash, randomUUID, type Hash } from 'node:crypto';
import {
  createReadStream,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import type { Blobs } from './blobs.ts';
import { SNIFFED_BYTES } from './content-type.ts';
import type { Database } from './database.ts';
import { refuseImageWork, type FileRow, type Files } from './files.ts';
import type { FolderRow } from './folders.ts';
import { refuse } from './refusal.ts';
import { wantsImageWork, type NewUpload } from './requests.ts';
import { readAt, withFile, writeAt, type Spool } from './spool.ts';
import { nowSeconds, timestamp } from './time.ts';

const MIB = 1024 * 1024;
const SMALLEST_CHUNK = 4 * MIB;
const ADVISED_CHUNK = 8 * MIB;
const LARGEST_CHUNK = 16 * MIB;
const LIFETIME_SECONDS = 24 * 60 * 60;

export interface UploadRow {
  id: string;
  folderId: number;
  name: string;
  size: number;
  received: number;
  sha256: string | null;
  wantsImageWork: number;
  expiresAt: number;
}

export function presentUpload({ id, name, size, received, expiresAt }: UploadRow): object {
  return {
    id,
    name,
    size,
    offset: received,
    chunkSize: ADVISED_CHUNK,
    expiresAt: timestamp(expiresAt),
    file: null,
  };
}

function refuseMissing(): never {
  refuse(404, 'Upload does not exist or has expired');
}

export class Uploads {
  readonly #database: Database;
  readonly #blobs: Blobs;
  readonly #files: Files;
  readonly #directory: string;
  /** Lost in a restart; `complete` then reads the staged bytes again. */
  readonly #runningHashes = new Map<string, Hash>();

  constructor(database: Database, blobs: Blobs, files: Files, directory: string) {
    this.#database = database;
    this.#blobs = blobs;
    this.#files = files;
    this.#directory = directory;
    mkdirSync(directory, { recursive: true });
    for (const id of readdirSync(directory)) if (!this.#find(id)) this.#discard(id);
  }

  /** Makes the file at once if the bucket holds content with the declared hash. */
  async adopt(folder: FolderRow, { name, sha256: hash }: NewUpload): Promise<FileRow | undefined> {
    const size = hash ? this.#blobs.sizeOf(hash) : undefined;
    if (!hash || size === undefined) return undefined;
    return this.#files.create(
      { folderId: folder.id, name },
      readAt(this.#blobs.pathOf(hash), 0, SNIFFED_BYTES),
      {
        hash,
        size,
        saveAs: () => refuse(503, 'The content was deleted meanwhile; try again'),
      },
    );
  }

  start(folder: FolderRow, request: NewUpload): UploadRow {
    this.#blobs.requireQuota(request.size);
    this.#blobs.requireDiskRoom(request.size);
    const id = randomUUID();
    writeFileSync(this.#pathOf(id), '', { mode: 0o600 });
    this.#database.run(
      'INSERT INTO uploads VALUES (?, ?, ?, ?, 0, ?, ?, ?)',
      id,
      folder.id,
      request.name,
      request.size,
      request.sha256 ?? null,
      Number(wantsImageWork(request)),
      nowSeconds() + LIFETIME_SECONDS,
    );
    this.#runningHashes.set(id, createHash('sha256'));
    return this.get(id);
  }

  get(id: string): UploadRow {
    return this.#find(id) ?? refuseMissing();
  }

  /** Synchronous, so that chunks need no lock. The bytes are written before the offset that vouches for them. */
  append(id: string, offset: number | undefined, chunk: Spool | undefined): UploadRow {
    if (!chunk?.length) refuse(400, 'Chunk is empty');
    const { length } = chunk;
    if (length > LARGEST_CHUNK)
      refuse(413, `Chunk is too large: ${length} bytes, the limit is ${LARGEST_CHUNK}`);
    const { received, size } = this.get(id);
    if (offset !== undefined && offset !== received) {
      refuse(409, `Chunk offset ${offset} does not continue this upload at ${received}`);
    }
    const end = received + length;
    if (end > size) refuse(413, `This chunk overruns the declared size: ${end} bytes sent of ${size}`);
    if (end < size && length < SMALLEST_CHUNK) {
      refuse(400, `Chunk is too small: ${length} bytes, the minimum is ${SMALLEST_CHUNK}`);
    }

    const hash = this.#runningHashes.get(id)?.copy();
    withFile(this.#pathOf(id), 'r+', (descriptor) => {
      let position = received;
      for (const pieces of chunk.batches()) {
        position += writeAt(descriptor, pieces, position);
        for (const piece of pieces) hash?.update(piece);
      }
    });
    const expiresAt = nowSeconds() + LIFETIME_SECONDS;
    this.#database.run('UPDATE uploads SET received = ?, expiresAt = ? WHERE id = ?', end, expiresAt, id);
    if (hash) this.#runningHashes.set(id, hash);
    return this.get(id);
  }

  /** Takes no lock, as in S5W: two calls that overlap make two files. */
  async complete(id: string): Promise<FileRow> {
    const upload = this.get(id);
    const { received, size } = upload;
    if (received < size) refuse(409, `Upload is not finished: ${received} bytes of ${size} received`);
    try {
      const path = this.#pathOf(id);
      const onDisk = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
      if (onDisk !== size) refuse(409, `Upload data is incomplete: ${onDisk} bytes on disk of ${size}`);
      const head = readAt(path, 0, SNIFFED_BYTES);
      const hash = await this.#hashOf(id);
      if ((upload.sha256 ?? hash) !== hash) refuse(422, 'Uploaded data does not match the declared checksum');
      if (upload.wantsImageWork) refuseImageWork();
      const saveAs = (blobPath: string): void => {
        if (!this.#find(id)) refuseMissing();
        renameSync(path, blobPath);
      };
      return await this.#files.create(upload, head, { hash, size, saveAs });
    } finally {
      this.#discard(id);
    }
  }

  abort(id: string): void {
    this.#discard(this.get(id).id);
  }

  removeAllIn(folder: FolderRow): void {
    this.#discardWhere('folderId = ?', folder.id);
  }

  removeExpired(): void {
    this.#discardWhere('expiresAt <= ?', nowSeconds());
  }

  async #hashOf(id: string): Promise<string> {
    const running = this.#runningHashes.get(id);
    if (running) return running.copy().digest('hex');
    const hash = createHash('sha256');
    for await (const piece of createReadStream(this.#pathOf(id), { highWaterMark: MIB }))
      hash.update(piece as Buffer);
    return hash.digest('hex');
  }

  #find(id: string): UploadRow | undefined {
    return this.#database.get('SELECT * FROM uploads WHERE id = ? AND expiresAt > ?', id, nowSeconds());
  }

  #discardWhere(condition: string, value: number): void {
    for (const { id } of this.#database.all<UploadRow>(`SELECT id FROM uploads WHERE ${condition}`, value)) {
      this.#discard(id);
    }
  }

  #discard(id: string): void {
    this.#database.run('DELETE FROM uploads WHERE id = ?', id);
    this.#runningHashes.delete(id);
    rmSync(this.#pathOf(id), { force: true });
  }

  #pathOf(id: string): string {
    return join(this.#directory, id);
  }
}
