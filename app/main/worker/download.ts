import { createHash, randomUUID } from 'node:crypto';
import { extname, join, resolve } from 'node:path';
import { ProblemError } from '../../shared/problem.ts';
import { userFs } from '../pipeline/node-disk.ts';
import type { S5wApi } from '../s5w/api.ts';
import { codeOf } from './system-error.ts';

const { rename, rm, writeFile } = userFs.promises;

const MAX_NAME_BYTES = 255;
const MAX_EXTENSION_LENGTH = 20;

/** A name that is one plain file on every system, Windows-formatted drives included. */
export function localName(serverName: string, copy = 0): string {
  const name =
    serverName
      .toWellFormed()
      .replaceAll(/[\p{Cc}\p{Bidi_Control}/\\:*?"<>|]/gu, '_')
      .replace(/^(?=(con|prn|aux|nul|com\d|lpt\d) *(\.|$))|[. ]$/i, '_') || '_';
  const extension = extname(name).length <= MAX_EXTENSION_LENGTH ? extname(name) : '';
  const ending = copy > 0 ? ` (${copy})${extension}` : extension;
  const stem = name.slice(0, name.length - extension.length);
  const room = new Uint8Array(MAX_NAME_BYTES - Buffer.byteLength(ending));
  return stem.slice(0, new TextEncoder().encodeInto(stem, room).read) + ending;
}

/** Creating the file is the only test for a free name that no other program can overtake. */
async function reserveName(directory: string, serverName: string): Promise<string> {
  for (let copy = 0; ; copy++) {
    const path = join(directory, localName(serverName, copy));
    try {
      await writeFile(path, '', { flag: 'wx' });
      return path;
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
  }
}

export async function download(
  api: S5wApi,
  fileId: string,
  into: string,
  signal: AbortSignal,
): Promise<{ path: string }> {
  const directory = resolve(into);
  const { name, content } = await api.getFile(fileId, { signal });
  const partial = join(directory, `.s5w-${randomUUID()}.part`);

  async function* verifiedBytes(): AsyncIterable<Uint8Array> {
    const hash = createHash('sha256');
    let size = 0;
    for await (const piece of await api.downloadFile(fileId, { signal })) {
      hash.update(piece);
      size += piece.length;
      if (size > content.size) break;
      yield piece;
    }
    if (hash.digest('hex') !== content.hash) throw new ProblemError('download-corrupt', { name });
  }

  try {
    await writeFile(partial, verifiedBytes(), { flag: 'wx', flush: true });
    const path = await reserveName(directory, name);
    await rename(partial, path);
    return { path };
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    if (!['open', 'write', 'fsync', 'rename'].includes((error as NodeJS.ErrnoException).syscall ?? ''))
      throw error;
    throw codeOf(error) === 'ENOENT'
      ? new ProblemError('drive-missing', { path: directory })
      : new ProblemError('cannot-write', { path: directory, reason: codeOf(error) });
  }
}
