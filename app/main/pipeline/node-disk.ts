import { isUtf8 } from 'node:buffer';
import nodeFs, { type BigIntStats } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { FileChangedError } from '../s5w/errors.ts';
import type { Disk, FileFacts } from './disk.ts';
import { PIECE_BYTES } from './source.ts';

/** Electron's own `fs` takes a user's `.asar` file for a folder. */
export const userFs = (process.getBuiltinModule('original-fs') as typeof nodeFs | undefined) ?? nodeFs;

function factsOf(stats: BigIntStats): FileFacts {
  return {
    kind: stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'other',
    size: Number(stats.size),
    device: String(stats.dev),
    fingerprint: `${stats.dev}:${stats.ino}:${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}`,
    changedAt: Number(stats.ctimeMs),
  };
}

async function readExactly(handle: FileHandle, into: Buffer, position: number): Promise<Buffer> {
  for (let filled = 0; filled < into.length;) {
    const { bytesRead } = await handle.read(into, filled, into.length - filled, position + filled);
    if (bytesRead === 0) {
      throw new FileChangedError(`the file ended at ${position + filled} — it changed during the upload`);
    }
    filled += bytesRead;
  }
  return into;
}

/** Three buffers take turns: one is being read, one is with the consumer, and one may still wait in a socket. */
async function* readRange(handle: FileHandle, start: number, end: number): AsyncGenerator<Uint8Array> {
  const buffers: Buffer[] = [];
  const readAt = (position: number): Promise<Buffer> | undefined => {
    if (position >= end) return undefined;
    const length = Math.min(PIECE_BYTES, end - position);
    const buffer = (buffers[((position - start) / PIECE_BYTES) % 3] ??= Buffer.allocUnsafe(length));
    const reading = readExactly(handle, buffer.subarray(0, length), position);
    // The consumer may stop before it asks for the piece that was read ahead.
    reading.catch(() => {});
    return reading;
  };
  for (let position = start, reading = readAt(start); reading;) {
    const piece: Buffer = await reading;
    position += piece.length;
    reading = readAt(position);
    yield piece;
  }
}

export const nodeDisk: Disk = {
  async stat(location) {
    return factsOf(await userFs.promises.stat(location, { bigint: true }));
  },

  async list(location) {
    const entries = await userFs.promises.readdir(location, { encoding: 'buffer', withFileTypes: true });
    return entries.map((entry) => ({
      name: isUtf8(entry.name) ? entry.name.toString() : entry.name,
      isLink: entry.isSymbolicLink(),
    }));
  },

  async open(location) {
    const handle = await userFs.promises.open(
      location,
      userFs.constants.O_RDONLY | userFs.constants.O_NONBLOCK,
    );
    try {
      const facts = factsOf(await handle.stat({ bigint: true }));
      return {
        facts,
        size: facts.size,
        read: (start, end) => readRange(handle, start, end),
        close: () => handle.close(),
      };
    } catch (error) {
      await handle.close();
      throw error;
    }
  },
};
