import { randomUUID } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Input } from '../../shared/contract.ts';
import type { BucketCheck } from '../../shared/entities.ts';
import { mayPass, problem, ProblemError, type Problem } from '../../shared/problem.ts';
import type { Watch } from '../../shared/settings.ts';
import type { Destination } from '../../shared/upload.ts';
import { problemOf } from '../pipeline/classify.ts';
import { codeOf } from '../worker/system-error.ts';
import { imageOptionsFor, isSameDestination } from './image-presets.ts';
import type { SavedWatch } from './settings-format.ts';
import type { SettingsStore } from './settings-store.ts';
import type { WorkerHost } from './worker-host.ts';

async function assertFolder(path: string): Promise<void> {
  const stats = await stat(path).catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT') throw new ProblemError('drive-missing', { path });
    throw new ProblemError('file-unreadable', { path, reason: codeOf(error) });
  });
  if (!stats.isDirectory()) throw new ProblemError('invalid-input', { reason: `${path} is not a folder.` });
}

/** A watch may be set up while the server is away. */
function unlessPassing(error: unknown): undefined {
  if (mayPass(problemOf(error))) return undefined;
  throw error;
}

/** The list of watched folders. The worker does the watching. */
export class Watches {
  readonly #store: SettingsStore;
  readonly #worker: WorkerHost;
  readonly #runsSaved: boolean;
  readonly #onChange: () => void;
  readonly #problems = new Map<string, Problem | null>();
  #temporary: SavedWatch[] = [];

  constructor(store: SettingsStore, worker: WorkerHost, runsSaved: boolean, onChange: () => void) {
    this.#store = store;
    this.#worker = worker;
    this.#runsSaved = runsSaved;
    this.#onChange = onChange;
  }

  list(): Watch[] {
    return [...this.#store.saved.watches, ...this.#temporary].map((watch) => this.#view(watch));
  }

  /** Watching the same folder for the same destination again replaces its options. */
  async add(input: Input<'watches.add'>): Promise<Watch> {
    const watch = { ...(await this.#prepare(input)), bucketId: this.#bucketOf(input.destination)?.id };
    await this.#store.update((saved) => {
      const isOther = ({ path, destination }: SavedWatch): boolean =>
        path !== watch.path || !isSameDestination(destination, watch.destination);
      saved.watches = [...saved.watches.filter(isOther), watch];
    });
    return this.#view(watch);
  }

  async addTemporary(input: Input<'watches.add'>): Promise<Watch> {
    const asking = this.#worker.call('check', input.destination.connectionId).catch(unlessPassing);
    const [prepared, check] = await Promise.all([this.#prepare(input), asking]);
    const watch = { ...prepared, bucketId: check?.bucket.id };
    this.#setTemporary([...this.#temporary, watch]);
    return this.#view(watch);
  }

  async remove(id: string): Promise<void> {
    this.#setTemporary(this.#temporary.filter((watch) => watch.id !== id));
    await this.#store.update((saved) => {
      saved.watches = saved.watches.filter((watch) => watch.id !== id);
    });
  }

  async acceptPublic(destination: Destination): Promise<void> {
    const accepted = (watch: SavedWatch): SavedWatch =>
      isSameDestination(watch.destination, destination) ? { ...watch, isPublic: true } : watch;
    this.#setTemporary(this.#temporary.map(accepted));
    await this.#store.update((saved) => {
      saved.watches = saved.watches.map(accepted);
    });
  }

  setProblem(id: string, cause: Problem | null): void {
    this.#problems.set(id, cause);
    this.#onChange();
  }

  tellWorker(): void {
    const { watches, settings } = this.#store.saved;
    const saved = watches
      .filter((watch) => !this.#bucketProblem(watch))
      .map((watch) => ({ ...watch, image: imageOptionsFor(watch, settings.imagePresets) }));
    const temporary = this.#temporary.map((watch) => ({ ...watch, image: imageOptionsFor(watch, []) }));
    this.#worker.tell('setWatches', this.#runsSaved ? [...saved, ...temporary] : temporary);
  }

  async #prepare({ path, destination, exclude = [], image }: Input<'watches.add'>): Promise<SavedWatch> {
    await assertFolder(resolve(path));
    const isPublic = await this.#isPublic(destination);
    return { id: randomUUID(), path: resolve(path), destination, isPublic, image: image ?? null, exclude };
  }

  /** Kept with the watch, so that a folder that turns public later holds new files instead of publishing them. */
  async #isPublic({ connectionId, folder }: Destination): Promise<boolean> {
    if (folder === null) return true;
    const found = await this.#worker
      .command('folders.get', { connectionId, name: folder })
      .catch(unlessPassing);
    return found?.public ?? false;
  }

  #setTemporary(watches: SavedWatch[]): void {
    this.#temporary = watches;
    this.tellWorker();
    this.#onChange();
  }

  #bucketOf({ connectionId }: Destination): BucketCheck['bucket'] | undefined {
    return this.#store.saved.connections.find(({ id }) => id === connectionId)?.check?.bucket;
  }

  #bucketProblem({ bucketId, destination }: SavedWatch): Problem | undefined {
    const bucket = this.#bucketOf(destination);
    return bucket && bucketId && bucket.id !== bucketId
      ? problem('bucket-changed', { bucket: bucket.name })
      : undefined;
  }

  #view(watch: SavedWatch): Watch {
    const { id, path, destination, exclude, image } = watch;
    // The environment may have replaced the saved connection for a temporary watch.
    const bucketProblem = this.#temporary.includes(watch) ? undefined : this.#bucketProblem(watch);
    const cause = bucketProblem ?? this.#problems.get(id) ?? null;
    return { id, path, destination, exclude, image, problem: cause };
  }
}
