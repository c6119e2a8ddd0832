import { createHash } from 'node:crypto';

/** The bytes of one upload. Its size is fixed when it is opened. */
export interface Source {
  readonly size: number;
  /** A piece's memory may be reused once two more have been asked for. */
  read(start: number, end: number): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  /** Waits until the bytes before `end` are at hand, so that no request stands open for a slow producer. */
  fill?(end: number): Promise<void>;
  /** The server has confirmed everything before `offset`. */
  release?(offset: number): void;
}

export const PIECE_BYTES = 512 * 1024;

export function bytesSource(bytes: Uint8Array): Source {
  return {
    size: bytes.length,
    *read(start, end) {
      for (let at = start; at < end; at += PIECE_BYTES)
        yield bytes.subarray(at, Math.min(end, at + PIECE_BYTES));
    },
  };
}

export async function readBytes(source: Source, end = source.size): Promise<Uint8Array> {
  const bytes = Buffer.allocUnsafe(end);
  let filled = 0;
  for await (const piece of source.read(0, end)) {
    bytes.set(piece, filled);
    filled += piece.length;
  }
  return bytes;
}

export async function hashSource(
  source: Source,
  signal?: AbortSignal,
  onHashed?: (bytes: number) => void,
): Promise<string> {
  const hash = createHash('sha256');
  let hashed = 0;
  for await (const piece of source.read(0, source.size)) {
    signal?.throwIfAborted();
    hash.update(piece);
    hashed += piece.length;
    onHashed?.(hashed);
  }
  return hash.digest('hex');
}
