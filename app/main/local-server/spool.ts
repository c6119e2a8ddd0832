import { randomUUID } from 'node:crypto';
import { closeSync, mkdirSync, openSync, readSync, renameSync, rmSync, writevSync } from 'node:fs';
import { join } from 'node:path';

const MEMORY_FOR_ALL_BODIES = 128 * 1024 * 1024;
const READ_BYTES = 1024 * 1024;

export function writeAt(descriptor: number, pieces: Buffer[], position: number): number {
  const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
  // A disk that fills up in mid-write reports a short count, not an error.
  if (length > 0 && writevSync(descriptor, pieces, position) < length) {
    throw Object.assign(new Error('the disk is full'), { code: 'ENOSPC' });
  }
  return length;
}

export function withFile<Result>(path: string, flags: string, use: (descriptor: number) => Result): Result {
  const descriptor = openSync(path, flags, 0o600);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function readAt(path: string, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  return buffer.subarray(
    0,
    withFile(path, 'r', (descriptor) => readSync(descriptor, buffer, 0, length, position)),
  );
}

/** Where the bodies of all requests wait. */
export class SpoolSpace {
  readonly directory: string;
  freeMemory = MEMORY_FOR_ALL_BODIES;

  constructor(directory: string) {
    this.directory = directory;
    rmSync(directory, { recursive: true, force: true });
    mkdirSync(directory);
  }
}

/**
 * One request's body, held until it has arrived whole: in memory while there is room, else in a file.
 * It writes synchronously, so requests are handled in exactly the order in which their bodies end.
 */
export class Spool {
  length = 0;
  readonly #space: SpoolSpace;
  #pieces: Buffer[] = [];
  #path: string | undefined;

  constructor(space: SpoolSpace) {
    this.#space = space;
  }

  push(piece: Buffer): void {
    if (this.#path === undefined && piece.length > this.#space.freeMemory) {
      const path = join(this.#space.directory, randomUUID());
      this.moveTo(path);
      this.#path = path;
    }
    if (this.#path === undefined) {
      this.#pieces.push(piece);
      this.#space.freeMemory -= piece.length;
    } else {
      withFile(this.#path, 'r+', (descriptor) => writeAt(descriptor, [piece], this.length));
    }
    this.length += piece.length;
  }

  *batches(): Generator<Buffer[]> {
    if (this.#path === undefined) return yield this.#pieces;
    for (let position = 0; position < this.length; position += READ_BYTES) {
      yield [readAt(this.#path, position, READ_BYTES)];
    }
  }

  head(atMost: number): Buffer {
    const length = Math.min(atMost, this.length);
    return this.#path === undefined ? Buffer.concat(this.#pieces, length) : readAt(this.#path, 0, length);
  }

  moveTo(path: string): void {
    if (this.#path === undefined) withFile(path, 'w', (descriptor) => writeAt(descriptor, this.#pieces, 0));
    else renameSync(this.#path, path);
    this.#path = undefined;
    this.release();
  }

  release(): void {
    for (const piece of this.#pieces.splice(0)) this.#space.freeMemory += piece.length;
    if (this.#path !== undefined) rmSync(this.#path, { force: true });
    this.#path = undefined;
  }
}
