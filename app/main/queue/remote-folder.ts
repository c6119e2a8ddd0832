import type { StoredFile } from '../../shared/entities.ts';
import type { Clock } from '../pipeline/clock.ts';
import type { S5wApi } from '../s5w/api.ts';
import { isGone } from '../s5w/errors.ts';
import { FolderIndex, searchFolder, type ListPage } from './folder-index.ts';
import { Recent } from './recent.ts';

/** After this long, a file in the index may have been deleted, and must not make us skip its upload. */
const INDEX_LIFE_MS = 600_000;

/** One folder on the server, or the bucket root. */
export class RemoteFolder {
  readonly visibility: Recent<'private' | 'public' | 'missing'>;
  readonly #clock: Clock;
  readonly #list: ListPage;
  #index: FolderIndex | undefined;

  constructor(api: S5wApi, folder: string | null, clock: Clock, signal: AbortSignal) {
    this.#clock = clock;
    this.#list = (query) =>
      api.listFiles({ ...query, folder, limit: 100, sort: 'created', dir: 'asc' }, { signal });
    this.visibility = new Recent(clock, async () => {
      try {
        return folder === null || (await api.getFolder(folder, { signal })).public ? 'public' : 'private';
      } catch (error) {
        if (isGone(error)) return 'missing';
        throw error;
      }
    });
  }

  /** An index that is no older than the drop that asks for it. */
  indexSince(notBefore: number): FolderIndex {
    const now = this.#clock.now();
    if (!this.#index || this.#index.createdAt < Math.max(Math.min(now, notBefore), now - INDEX_LIFE_MS)) {
      this.#index = this.newIndex();
    }
    return this.#index;
  }

  newIndex(): FolderIndex {
    return new FolderIndex(this.#list, this.#clock.now());
  }

  remember(file: StoredFile): void {
    this.#index?.add(file);
  }

  forgetIndex(): void {
    this.#index = undefined;
  }

  /** Always asks the server. */
  search(name: string): Promise<StoredFile[]> {
    return searchFolder(this.#list, name);
  }
}
