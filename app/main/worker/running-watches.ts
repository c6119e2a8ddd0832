import { realpathSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Problem } from '../../shared/problem.ts';
import { excluder, LITTER_PATTERNS } from '../queue/exclude.ts';
import type { Queue } from '../queue/queue-port.ts';
import { FolderWatcher } from './folder-watcher.ts';
import type { WatchSetup } from './protocol.ts';

type ProblemListener = (watchId: string, problem: Problem | null) => void;

function realPathOf(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

/** Feeds the queue from watched folders. */
export class RunningWatches {
  readonly #queue: Queue;
  readonly #ownDirectories: string[];
  readonly #onProblem: ProblemListener;
  readonly #running = new Map<WatchSetup, FolderWatcher>();

  constructor(queue: Queue, ownDirectories: string[], onProblem: ProblemListener) {
    this.#queue = queue;
    this.#ownDirectories = ownDirectories;
    this.#onProblem = onProblem;
  }

  set(setups: WatchSetup[]): void {
    for (const [running, watcher] of this.#running) {
      if (setups.some((setup) => isDeepStrictEqual(setup, running))) continue;
      watcher.close();
      this.#running.delete(running);
    }
    const runningIds = new Set([...this.#running.keys()].map(({ id }) => id));
    for (const setup of setups) if (!runningIds.has(setup.id)) this.#running.set(setup, this.#start(setup));
  }

  /** Network drives report no changes made from elsewhere, and none are reported during sleep. */
  rescan(): void {
    for (const watcher of this.#running.values()) watcher.rescan();
  }

  #start({ id, path: root, destination, image, isPublic, bucketId, exclude }: WatchSetup): FolderWatcher {
    const isExcluded = excluder([...LITTER_PATTERNS, ...exclude]);
    const ownPaths = this.#ownDirectories.map((directory) =>
      relative(realPathOf(root), realPathOf(directory)),
    );
    const isOwn = (path: string): boolean =>
      ownPaths.some((own) => own === '' || path === own || path.startsWith(own + sep));
    return new FolderWatcher({
      root,
      isIgnored: (path) => isOwn(path) || isExcluded(path.replaceAll(sep, '/')),
      onQuiet: (paths) =>
        this.#queue.addChanged({ paths, under: root, destination, image, isPublic, bucketId }),
      onProblem: (problem) => this.#onProblem(id, problem),
    });
  }
}
