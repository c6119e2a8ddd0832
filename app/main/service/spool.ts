import { randomUUID } from 'node:crypto';
import { dirname, join, relative, sep } from 'node:path';
import { z } from 'zod';
import { ProblemError } from '../../shared/problem.ts';
import { userFs } from '../pipeline/node-disk.ts';
import { codeOf } from '../worker/system-error.ts';
import { OWNER_ONLY_DIRECTORY, OWNER_ONLY_FILE, stateError, syncDirectory } from './disk.ts';

const { existsSync } = userFs;
const { mkdir, readdir, rename, rm, writeFile } = userFs.promises;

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

/**
 * Our own copies of bytes that have no path, in `spool/<dropId>/`. The queue deletes those that it was given.
 * `incoming/` holds files that are still arriving, and a marker for each drop that the queue has not been given.
 */
export class Spool {
  readonly #drops: string;
  readonly #incoming: string;
  readonly #unclaimed = new Set<string>();
  readonly #arriving = new Set<string>();

  constructor(queueDirectory: string) {
    this.#drops = join(queueDirectory, 'spool');
    this.#incoming = join(queueDirectory, 'incoming');
  }

  /** Deletes what an earlier run received and never queued. */
  async sweep(): Promise<void> {
    if (!existsSync(this.#incoming)) return;
    for (const name of await readdir(this.#incoming)) {
      await rm(join(this.#drops, name), { recursive: true, force: true });
    }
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
      if (!existsSync(drop)) await this.#mark(dropId);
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

  /** Must be done before the queue is given these paths, so that no sweep can delete what the queue has accepted. */
  async claim(paths: string[]): Promise<void> {
    if (this.#unclaimed.size === 0) return;
    for (const path of paths) {
      const [dropId = ''] = relative(this.#drops, path).split(sep);
      if (!this.#unclaimed.has(dropId)) continue;
      await rm(join(this.#incoming, dropId), { force: true });
      await syncDirectory(this.#incoming);
      this.#unclaimed.delete(dropId);
    }
  }

  async #mark(dropId: string): Promise<void> {
    this.#unclaimed.add(dropId);
    await writeFile(join(this.#incoming, dropId), '');
  }

  async #place(partial: string, path: string): Promise<void> {
    const firstMade = await mkdir(dirname(path), { recursive: true, mode: OWNER_ONLY_DIRECTORY });
    await rename(partial, path);
    const top = firstMade ?? path;
    for (let made = path; made.length >= top.length; made = dirname(made)) await syncDirectory(dirname(made));
  }
}
