import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { ProblemError } from '../../shared/problem.ts';
import { userFs } from '../pipeline/node-disk.ts';
import { codeOf } from '../worker/system-error.ts';
import { OWNER_ONLY_DIRECTORY, OWNER_ONLY_FILE, stateError, syncDirectory } from './disk.ts';

const { existsSync } = userFs;
const { mkdir, rename, rm, writeFile } = userFs.promises;

const FORBIDDEN_IN_NAME = process.platform === 'win32' ? /[\0\\:]|[. ]$/ : /\0/;
const NAME_CLASHES = ['EEXIST', 'ENOTDIR', 'ENAMETOOLONG'];

function segmentsOf(dropId: string, relativePath: string): string[] {
  const segments = relativePath.split('/');
  const isPlain = segments.every((name) => !/^\.{0,2}$/.test(name) && !FORBIDDEN_IN_NAME.test(name));
  if (isPlain && z.uuid().safeParse(dropId).success) return segments;
  throw new ProblemError('invalid-input', { reason: `"${relativePath}" is not a path inside a drop.` });
}

async function* reportingCuts(bytes: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  try {
    yield* bytes;
  } catch (error) {
    throw new ProblemError('stream-cut', {}, String(error));
  }
}

/** Our own copies of bytes that have no path, in `spool/<dropId>/`. The queue deletes them. */
export class Spool {
  readonly #drops: string;
  readonly #incoming: string;
  readonly #arriving = new Set<string>();

  constructor(queueDirectory: string) {
    this.#drops = join(queueDirectory, 'spool');
    this.#incoming = join(queueDirectory, 'incoming');
  }

  /** Deletes what was still arriving when an earlier run was killed. */
  async sweep(): Promise<void> {
    await rm(this.#incoming, { recursive: true, force: true });
  }

  async write(
    dropId: string,
    relativePath: string,
    bytes: Uint8Array | AsyncIterable<Uint8Array>,
  ): Promise<{ path: string }> {
    const segments = segmentsOf(dropId, relativePath);
    const drop = join(this.#drops, dropId);
    const path = join(drop, ...segments);
    if (this.#arriving.has(path) || existsSync(path))
      throw new ProblemError('name-taken', { name: relativePath });
    const partial = join(this.#incoming, `${randomUUID()}.part`);
    this.#arriving.add(path);
    try {
      await mkdir(this.#incoming, { recursive: true, mode: OWNER_ONLY_DIRECTORY });
      const content = bytes instanceof Uint8Array ? bytes : reportingCuts(bytes);
      await writeFile(partial, content, { mode: OWNER_ONLY_FILE, flush: true });
      await this.#place(partial, path);
      return { path: join(drop, segments[0]!) };
    } catch (error) {
      await rm(partial, { force: true }).catch(() => {});
      if (!NAME_CLASHES.includes(codeOf(error))) throw stateError(error, this.#drops);
      throw new ProblemError('invalid-input', { reason: `"${relativePath}" cannot be used as a file name.` });
    } finally {
      this.#arriving.delete(path);
    }
  }

  async #place(partial: string, path: string): Promise<void> {
    const firstMade = await mkdir(dirname(path), { recursive: true, mode: OWNER_ONLY_DIRECTORY });
    await rename(partial, path);
    const top = firstMade ?? path;
    for (let made = path; made.length >= top.length; made = dirname(made)) await syncDirectory(dirname(made));
  }
}
