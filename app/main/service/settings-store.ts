import { mkdirSync, watch, type FSWatcher } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { OWNER_ONLY_DIRECTORY, stateError } from './disk.ts';
import { waitForLock } from './lock.ts';
import { SETTINGS_FORMAT, type Saved } from './settings-format.ts';
import { Sieve, StoreFile, type StoreHost } from './store-file.ts';

/** Settings, connections and watches, in one file that several processes may change. */
export class SettingsStore {
  saved: Saved = SETTINGS_FORMAT.read({}, new Sieve());
  onChange: (before: Saved) => void = () => {};
  readonly #directory: string;
  readonly #host: StoreHost;
  readonly #file: StoreFile<Saved>;
  readonly #inTurn = pLimit(1);
  #watcher: FSWatcher | undefined;

  constructor(directory: string, host: StoreHost) {
    this.#directory = directory;
    this.#host = host;
    this.#file = new StoreFile(directory, SETTINGS_FORMAT, host);
  }

  async open(): Promise<void> {
    this.saved = await this.#file.read();
    if (!this.#file.isDamaged) return;
    await this.update(() => {}).catch((error) =>
      this.#host.notify(stateError(error, this.#directory).problem),
    );
  }

  /** Applies `change` to what the file holds now, so that another process's changes are kept. */
  update(change: (saved: Saved) => void): Promise<void> {
    return this.#inTurn(async () => {
      const release = await waitForLock(join(this.#directory, 'settings.lock'));
      try {
        const before = await this.#file.read();
        const after = structuredClone(before);
        change(after);
        if (this.#file.isDamaged || !isDeepStrictEqual(before, after)) await this.#file.write(after);
        this.#adopt(after);
      } finally {
        release();
      }
    });
  }

  /** Takes up what others save, such as a new token from `s5w login`. Without it the app only learns that later. */
  follow(): void {
    try {
      mkdirSync(this.#directory, { recursive: true, mode: OWNER_ONLY_DIRECTORY });
      this.#watcher ??= watch(this.#directory, { persistent: false }, (_, name) => {
        if (name === basename(this.#file.path)) this.#reload().catch(() => {});
      }).on('error', () => {});
    } catch {}
  }

  async close(): Promise<void> {
    this.#watcher?.close();
    await this.#inTurn(() => {});
  }

  #reload(): Promise<void> {
    return this.#inTurn(async () => {
      const saved = await this.#file.read();
      // An editor may be halfway through saving it.
      if (!this.#file.isDamaged) this.#adopt(saved);
    });
  }

  #adopt(saved: Saved): void {
    if (isDeepStrictEqual(saved, this.saved)) return;
    const before = this.saved;
    this.saved = saved;
    this.onChange(before);
  }
}
