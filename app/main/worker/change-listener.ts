import { watch, type FSWatcher } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { locationOf, RAW, type RawPath } from './raw-path.ts';

export interface ChangeHandlers {
  /** `renamed` means that the entry came, went or was replaced; otherwise only its content changed. */
  onChange(relativePath: RawPath, renamed: boolean): void;
  /** Changes may have gone unreported. */
  onLost(): void;
}

/** There one handle covers a whole tree. On Linux, Node imitates that with a handle for every file. */
const SYSTEM_WATCHES_TREES = process.platform === 'darwin' || process.platform === 'win32';
/** Linux queues 16,384 events for all of a thread's watches and drops the rest, which Node does not report. */
const SUSPICIOUS_BURST = 8000;

const listeners = new Set<ChangeHandlers>();
let burst = 0;

function countEvent(): void {
  if (burst++ === 0) setImmediate(() => (burst = 0));
  if (burst === SUSPICIOUS_BURST) for (const listener of listeners) listener.onLost();
}

/** The system's change notifications for a tree, with one handle per folder at most. Its root is `.`. */
export class ChangeListener {
  readonly #root: RawPath;
  readonly #handlers: ChangeHandlers;
  readonly #folders = new Map<RawPath, { watcher: FSWatcher; children: Set<RawPath> }>();

  constructor(root: RawPath, handlers: ChangeHandlers) {
    this.#root = root;
    this.#handlers = handlers;
    listeners.add(handlers);
  }

  /** Parents must be added before their children. */
  add(folder: RawPath): void {
    if (SYSTEM_WATCHES_TREES && folder !== '.') return;
    const options = { recursive: SYSTEM_WATCHES_TREES, persistent: false, encoding: RAW } as const;
    const watcher = watch(locationOf(this.#root, folder), options, (type, name) => {
      countEvent();
      // The root's own removal is reported under its name.
      const mayBeRoot = folder === '.' && type === 'rename' && name === basename(this.#root);
      if (name === null || mayBeRoot) this.#handlers.onLost();
      if (name !== null) this.#handlers.onChange(join(folder, name), type === 'rename');
    }).on('error', () => this.#handlers.onLost());
    this.#folders.set(folder, { watcher, children: new Set() });
    if (folder !== '.') this.#folders.get(dirname(folder))?.children.add(folder);
  }

  /** Stops listening to a folder and all below it. */
  remove(folder: RawPath): void {
    const entry = this.#folders.get(folder);
    if (!entry) return;
    entry.watcher.close();
    this.#folders.delete(folder);
    this.#folders.get(dirname(folder))?.children.delete(folder);
    for (const child of entry.children) this.remove(child);
  }

  close(): void {
    listeners.delete(this.#handlers);
    this.remove('.');
  }
}
