import pLimit from 'p-limit';
import type { Page, StoredFile } from '../../shared/entities.ts';
import { ProblemError } from '../../shared/problem.ts';
import {
  couldBeStoredAs,
  familiesFor,
  familyOf,
  NAMES_PER_FAMILY,
  namesWithServerSuffix,
  searchesFor,
  withSuffix,
} from '../pipeline/names.ts';

/** Oldest first, so that files added meanwhile do not shift the pages. */
export type ListPage = (query: { page: number; search?: string }) => Promise<Page<StoredFile>>;

const PAGES_AT_ONCE = 16;

async function restOf(list: ListPage, first: Page<StoredFile>, search: string): Promise<StoredFile[]> {
  const files = [...first.data];
  for (let page = 2, { total, pages } = first.meta; page <= pages; page += 1) {
    const { meta, data } = await list({ search, page });
    if (meta.total < total) throw new ProblemError('listing-shifted');
    ({ total, pages } = meta);
    files.push(...data);
  }
  return files;
}

/** Every file in the folder that this name could have been stored as, and some others. */
export async function searchFolder(list: ListPage, name: string): Promise<StoredFile[]> {
  const { broad, narrow } = searchesFor(name);
  const first = await list({ search: broad, page: 1 });
  if (first.meta.pages <= 2 || narrow.length === 1) return restOf(list, first, broad);
  const found = await Promise.all(
    narrow.map(async (search) => restOf(list, await list({ search, page: 1 }), search)),
  );
  return [...new Map(found.flat().map((file) => [file.id, file])).values()];
}

/**
 * What a folder held at one time, and what we have added since. It searches name by name while that takes fewer
 * requests than listing the whole folder would.
 */
export class FolderIndex {
  readonly createdAt: number;
  readonly #list: ListPage;
  /** The files as JSON, newest first: text takes half the memory of objects, and the collector need not walk it. */
  readonly #bySizeAndFamily = new Map<string, string>();
  readonly #names = new Set<string>();
  /** Files that took the server's last suffix, by family. */
  readonly #lastOfFamily = new Map<string, StoredFile>();
  readonly #namesOnTheirWay = new Map<string, number>();
  readonly #nextOwnSuffix = new Map<string, number>();
  readonly #pages = new Map<number, Promise<Page<StoredFile>['meta']>>();
  #everything: Promise<void> | undefined;
  #searches = 0;

  constructor(list: ListPage, createdAt: number) {
    this.#list = list;
    this.createdAt = createdAt;
  }

  /** Makes sure that all files related to this name are known. `backlog` tells how many more names will follow. */
  async cover(name: string, backlog: () => number): Promise<void> {
    const { pages, total } = await this.#page(1);
    if (pages <= 1) return;
    if (!this.#everything && this.#searches + backlog() + 1 < pages) {
      this.#searches += 1;
      for (const file of await searchFolder(this.#list, name)) this.add(file);
      return;
    }
    this.#everything ??= this.#listRest(pages, total).catch((error: unknown) => {
      this.#everything = undefined;
      throw error;
    });
    await this.#everything;
  }

  add(file: StoredFile): void {
    const family = familyOf(file.name);
    const key = `${file.content.size}/${family}`;
    const others = this.#bySizeAndFamily.get(key);
    if (this.#names.has(file.name) && others?.includes(`"id":${JSON.stringify(file.id)}`)) return;
    this.#bySizeAndFamily.set(key, others ? `${JSON.stringify(file)},${others}` : JSON.stringify(file));
    this.#names.add(file.name);
    if (file.name.includes(` (${NAMES_PER_FAMILY - 1})`)) this.#lastOfFamily.set(family, file);
  }

  hasName(name: string): boolean {
    return this.#names.has(name);
  }

  /** Files of this size that the name could have become: the exact name first, then the newest. */
  candidates(name: string, size: number): StoredFile[] {
    return familiesFor(name)
      .flatMap(
        (family) => JSON.parse(`[${this.#bySizeAndFamily.get(`${size}/${family}`) ?? ''}]`) as StoredFile[],
      )
      .filter((file) => couldBeStoredAs(name, file))
      .sort((one, other) => Number(other.name === name) - Number(one.name === name));
  }

  /** The name to send, counted as taken until `release`. It gets our own suffix where the server would have none left. */
  reserveName(name: string): { name: string; release: () => void } {
    const onTheirWay = this.#namesOnTheirWay.get(name) ?? 0;
    if (this.#freeNames(name) <= onTheirWay) return { name: this.ownName(name), release: () => {} };
    this.#namesOnTheirWay.set(name, onTheirWay + 1);
    const release = (): void => {
      const left = (this.#namesOnTheirWay.get(name) ?? 1) - 1;
      if (left > 0) this.#namesOnTheirWay.set(name, left);
      else this.#namesOnTheirWay.delete(name);
    };
    return { name, release };
  }

  ownName(name: string): string {
    let suffix = this.#nextOwnSuffix.get(name) ?? NAMES_PER_FAMILY;
    while (this.#names.has(withSuffix(name, suffix))) suffix += 1;
    this.#nextOwnSuffix.set(name, suffix + 1);
    return withSuffix(name, suffix);
  }

  #freeNames(name: string): number {
    if (this.#names.has(name)) {
      return namesWithServerSuffix(name).filter((one) => !this.#names.has(one)).length;
    }
    // The family may be full under the extension that the server corrects this one to.
    const isFullOnceCorrected = familiesFor(name).some((family) => {
      const last = this.#lastOfFamily.get(family);
      return (
        last !== undefined &&
        last.name !== withSuffix(name, NAMES_PER_FAMILY - 1) &&
        couldBeStoredAs(name, last)
      );
    });
    return isFullOnceCorrected ? 0 : NAMES_PER_FAMILY;
  }

  async #listRest(pages: number, total: number): Promise<void> {
    const numbers = Array.from({ length: pages - 1 }, (_, at) => at + 2);
    let hasFailed = false;
    const metas = await pLimit(PAGES_AT_ONCE).map(numbers, async (page) => {
      if (hasFailed) return { total };
      return this.#page(page).catch((error: unknown) => {
        hasFailed = true;
        throw error;
      });
    });
    if (metas.every((meta) => meta.total >= total)) return;
    this.#pages.clear();
    throw new ProblemError('listing-shifted');
  }

  /** Pages that came are kept through a failure, so that a long listing ends on a bad network too. */
  #page(page: number): Promise<Page<StoredFile>['meta']> {
    let meta = this.#pages.get(page);
    if (!meta) {
      meta = this.#list({ page }).then((answer) => {
        for (const file of answer.data) this.add(file);
        return answer.meta;
      });
      meta.catch(() => this.#pages.delete(page));
      this.#pages.set(page, meta);
    }
    return meta;
  }
}
