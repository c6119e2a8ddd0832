import type { Stats } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { problem, type Problem } from '../../shared/problem.ts';
import { localFileProblem, problemOf } from '../pipeline/classify.ts';
import type { Location } from '../pipeline/disk.ts';
import { userFs } from '../pipeline/node-disk.ts';
import { ChangeListener } from './change-listener.ts';
import { locationOf, RAW, rawPathOf, textOf, type RawPath } from './raw-path.ts';
import { codeOf } from './system-error.ts';

const { lstat, readdir, stat } = userFs.promises;

export interface FolderWatcherOptions {
  root: string;
  isIgnored(relativePath: string): boolean;
  /** Gets the absolute paths of files that are quiet, and may be new or changed. */
  onQuiet(paths: string[]): Promise<unknown>;
  onProblem(problem: Problem | null): void;
  quietMs?: number;
}

interface Unsettled {
  dueAt: number;
  renamed: boolean;
  /** Size and times at the last look. They tell quiet where a drive's clock is ahead of ours. */
  version?: string;
}

const QUIET_MS = 3000;
/** While a problem lasts, the whole folder is looked at again after this many quiet periods. */
const RETRY_PERIODS = { missing: 1, other: 20 };
const PARALLEL_STATS = 64;
const MAX_PATHS_PER_REPORT = 10_000;

/** Reports a tree's files once they are quiet: all at first, then those that change. Idle, it has no timer. */
export class FolderWatcher {
  readonly #options: FolderWatcherOptions;
  readonly #root: RawPath;
  readonly #quietMs: number;
  readonly #listener: ChangeListener;
  /** By relative path, the soonest due first. */
  readonly #unsettled = new Map<RawPath, Unsettled>();
  #quiet: string[] = [];
  #rescanAt = 0;
  #device: number | undefined;
  #problem: Problem | null = null;
  #reportedProblem: Problem | null | undefined;
  #timer: { handle: NodeJS.Timeout; at: number } | undefined;
  #working = false;
  #closed = false;

  constructor(options: FolderWatcherOptions) {
    this.#options = options;
    this.#root = rawPathOf(options.root);
    this.#quietMs = options.quietMs ?? QUIET_MS;
    this.#listener = new ChangeListener(this.#root, {
      onChange: (path, renamed) => {
        if (options.isIgnored(textOf(path))) return;
        this.#postpone(path, { renamed: renamed || this.#unsettled.get(path)?.renamed === true });
      },
      onLost: () => this.rescan(),
    });
    void this.#work();
  }

  rescan(): void {
    this.#rescanIn(1);
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#timer?.handle);
    this.#listener.close();
  }

  #rescanIn(periods: number): void {
    this.#rescanAt = Math.min(this.#rescanAt, performance.now() + periods * this.#quietMs);
    this.#schedule();
  }

  #postpone(path: RawPath, facts: Omit<Unsettled, 'dueAt'>): void {
    this.#unsettled.delete(path);
    this.#unsettled.set(path, { ...facts, dueAt: performance.now() + this.#quietMs });
    if (this.#unsettled.size === 1) this.#schedule();
  }

  #schedule(): void {
    if (this.#working || this.#closed) return;
    const [first] = this.#unsettled.values();
    // Waiting a little longer lets files that came together go together.
    const at = Math.min(this.#rescanAt, (first?.dueAt ?? Infinity) + this.#quietMs / 3);
    if (at >= (this.#timer?.at ?? Infinity)) return;
    clearTimeout(this.#timer?.handle);
    this.#timer = {
      at,
      handle: setTimeout(() => void this.#work(), Math.max(1, at - performance.now() + 1)),
    };
  }

  async #work(): Promise<void> {
    this.#timer = undefined;
    this.#working = true;
    try {
      if (performance.now() >= this.#rescanAt) await this.#scanRoot();
      await this.#lookAtAll(this.#takeDue());
      await this.#report();
    } catch (error) {
      this.#fail(problemOf(error));
    }
    this.#working = false;
    if (!this.#closed && !isDeepStrictEqual(this.#problem, this.#reportedProblem)) {
      this.#options.onProblem((this.#reportedProblem = this.#problem));
    }
    this.#schedule();
  }

  #takeDue(): RawPath[] {
    const now = performance.now();
    const due: RawPath[] = [];
    for (const [path, { dueAt }] of this.#unsettled) {
      if (dueAt > now) break;
      due.push(path);
    }
    return due;
  }

  #fail(cause: Problem): void {
    this.#problem ??= cause;
    this.#rescanIn(cause.code === 'drive-missing' ? RETRY_PERIODS.missing : RETRY_PERIODS.other);
  }

  async #scanRoot(): Promise<void> {
    const { root } = this.#options;
    this.#rescanAt = Infinity;
    this.#problem = null;
    this.#listener.remove('.');
    const stats = await stat(root).catch(() => undefined);
    // An unplugged drive can leave an empty mount point, in which its return would cause no event.
    const isMountPoint =
      stats && stats.dev !== (this.#device ?? stats.dev) && (await readdir(root)).length === 0;
    if (!stats?.isDirectory() || isMountPoint) return this.#fail(problem('drive-missing', { path: root }));
    this.#device = stats.dev;
    await this.#scan('.');
  }

  /** Listens first and lists afterwards, so that nothing falls between the two. */
  async #scan(folder: RawPath): Promise<void> {
    if (this.#closed) return;
    const path = locationOf(this.#root, folder);
    try {
      this.#listener.add(folder);
    } catch (error) {
      if (['ENOSPC', 'EMFILE'].includes(codeOf(error)))
        this.#fail(problem('watch-limit', { path: this.#options.root }));
      else this.#failToRead(path, error);
    }
    const names = await readdir(path, RAW).catch((error: unknown) => this.#failToRead(path, error));
    const entries = (names ?? []).map((name) => join(folder, name));
    await this.#lookAtAll(
      entries.filter((entry) => !this.#options.isIgnored(textOf(entry))),
      true,
    );
  }

  #failToRead(path: Location, error: unknown): undefined {
    const cause = localFileProblem(error, path.toString());
    if (cause.code !== 'file-missing') this.#fail(cause);
  }

  async #lookAtAll(paths: RawPath[], listed = false): Promise<void> {
    for (let start = 0; start < paths.length && !this.#closed; start += PARALLEL_STATS) {
      const some = paths.slice(start, start + PARALLEL_STATS);
      const allStats = await Promise.all(some.map((path) => this.#stat(path)));
      const folders = some.filter((path, index) => this.#sortOut(path, allStats[index], listed));
      if (this.#quiet.length >= MAX_PATHS_PER_REPORT) await this.#report();
      for (const folder of folders) {
        this.#listener.remove(folder);
        await this.#scan(folder);
      }
    }
  }

  /** Takes a file as quiet or postpones it. Gives true for a folder that has to be scanned. */
  #sortOut(path: RawPath, stats: Stats | undefined, listed: boolean): boolean {
    const earlier = this.#unsettled.get(path);
    const isDue = !earlier || earlier.dueAt <= performance.now();
    if (isDue) this.#unsettled.delete(path);
    if (stats?.isDirectory()) return listed || (isDue && earlier?.renamed === true);
    this.#listener.remove(path);
    if (!stats?.isFile() || !isDue) return false;
    const version = `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
    const isQuiet = Date.now() - Math.max(stats.mtimeMs, stats.ctimeMs) >= this.#quietMs;
    if (isQuiet || version === earlier?.version) this.#quiet.push(join(this.#options.root, textOf(path)));
    else this.#postpone(path, { renamed: false, version });
    return false;
  }

  /** A link counts as the file that it leads to. Links to folders are not followed. */
  async #stat(relativePath: RawPath): Promise<Stats | undefined> {
    const path = locationOf(this.#root, relativePath);
    const stats = await lstat(path).catch((error: unknown) => this.#failToRead(path, error));
    if (!stats?.isSymbolicLink()) return stats;
    const target = await stat(path).catch(() => undefined);
    return target?.isFile() ? target : undefined;
  }

  async #report(): Promise<void> {
    const paths = this.#quiet;
    this.#quiet = [];
    if (paths.length > 0 && !this.#closed) await this.#options.onQuiet(paths);
  }
}
