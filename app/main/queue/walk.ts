import { basename, dirname, relative, resolve, sep } from 'node:path';
import { problem, type Problem } from '../../shared/problem.ts';
import type { SkipReason } from '../../shared/upload.ts';
import { localFileProblem } from '../pipeline/classify.ts';
import type { Disk, FileFacts, Location } from '../pipeline/disk.ts';
import { cleanName } from '../pipeline/names.ts';
import type { Engine } from './engine.ts';
import { excluder } from './exclude.ts';

export interface Found {
  /** For people and for lookups: bytes that are not UTF-8 show as U+FFFD. */
  path: string;
  location: Location;
  /** The dropped folder that it lies in. */
  root: string | null;
  /** S5W's folders do not nest, so the path below the dropped folder becomes part of the name. */
  name: string;
  facts?: FileFacts;
  skip?: SkipReason;
  problem?: Problem;
}

export interface Drop {
  paths: string[];
  under?: string | null;
  exclude?: string[];
}

type Surroundings = Pick<Engine, 'disk' | 'ownDirectories'>;

const STATS_AT_ONCE = 64;

function child(folder: Location, name: Location): Location {
  if (typeof folder === 'string' && typeof name === 'string')
    return folder.endsWith(sep) ? folder + name : folder + sep + name;
  return Buffer.concat(
    [folder, sep, name].map((part) => (typeof part === 'string' ? Buffer.from(part) : part)),
  );
}

/** Arguments and dropped paths reach us as text, with U+FFFD for bytes that are not UTF-8. This finds the bytes again. */
async function locate(disk: Disk, path: string, known: Map<string, Location[]>): Promise<Location[]> {
  if (!path.includes('\ufffd')) return [path];
  for (const folder of known.has(path) ? [] : await locate(disk, dirname(path), known)) {
    for (const { name } of await disk.list(folder).catch(() => [])) {
      const location = child(folder, name);
      const text = location.toString();
      const others = (known.get(text) ?? []).filter(
        (other) => !Buffer.from(other).equals(Buffer.from(location)),
      );
      known.set(text, [...others, location]);
    }
  }
  return known.get(path) ?? [path];
}

class Walk {
  readonly #disk: Disk;
  readonly #ownDirectories: Set<string>;
  readonly #isExcluded: (relativePath: string) => boolean;

  constructor({ disk, ownDirectories }: Surroundings, exclude: string[] | undefined) {
    this.#ownDirectories = new Set(ownDirectories.map((directory) => resolve(directory)));
    this.#disk = disk;
    this.#isExcluded = excluder(exclude);
  }

  /** `isLink` is unknown, and beside the point, for a path that the user named. */
  async *through(
    entries: { location: Location; isLink?: boolean }[],
    root: string | null,
  ): AsyncGenerator<Found[]> {
    const folders: Found[] = [];
    for (let at = 0; at < entries.length; at += STATS_AT_ONCE) {
      const looked = await Promise.all(
        entries
          .slice(at, at + STATS_AT_ONCE)
          .map(({ location, isLink }) => this.#look(location, root, isLink)),
      );
      const files: Found[] = [];
      for (const found of looked)
        if (found) (found.facts?.kind === 'folder' && !found.skip ? folders : files).push(found);
      if (files.length > 0) yield files;
    }
    for (const folder of folders) yield* this.#into(folder);
  }

  async *#into(folder: Found): AsyncGenerator<Found[]> {
    let entries;
    try {
      entries = await this.#disk.list(folder.location);
    } catch (error) {
      yield [{ ...folder, problem: localFileProblem(error, folder.path) }];
      return;
    }
    const children = entries.map(({ name, isLink }) => ({ location: child(folder.location, name), isLink }));
    yield* this.through(children, folder.root ?? folder.path);
  }

  async #look(
    location: Location,
    root: string | null,
    isLink: boolean | undefined,
  ): Promise<Found | undefined> {
    const path = location.toString();
    const below =
      root === null || root === path
        ? basename(path)
        : path.startsWith(root + sep)
          ? path.slice(root.length + 1)
          : relative(root, path);
    const found: Found = { path, location, root, name: cleanName(below) };
    const isExcluded = path !== root && this.#isExcluded(below);
    if (root !== null && (isExcluded || this.#ownDirectories.has(path))) return undefined;
    try {
      found.facts = await this.#disk.stat(location);
    } catch (error) {
      if (isExcluded) return undefined;
      const isBrokenLink =
        isLink && ['ENOENT', 'ELOOP'].includes((error as NodeJS.ErrnoException).code ?? '');
      return isBrokenLink
        ? { ...found, skip: 'not-a-file' }
        : { ...found, problem: localFileProblem(error, path) };
    }
    // A link can lead in a circle, or out to files that the user never meant to send.
    if (found.facts.kind === 'folder') return isLink ? { ...found, skip: 'folder-link' } : found;
    if (isExcluded) return undefined;
    if (found.facts.kind === 'file') return found;
    return root === null
      ? { ...found, problem: problem('not-a-file', { path }) }
      : { ...found, skip: 'not-a-file' };
  }
}

/** The files of a drop, a few at a time as they are found. */
export async function* walk(
  surroundings: Surroundings,
  { paths, under = null, exclude }: Drop,
): AsyncGenerator<Found[]> {
  const entries: { location: Location }[] = [];
  const known = new Map<string, Location[]>();
  for (const path of paths)
    entries.push(...(await locate(surroundings.disk, path, known)).map((location) => ({ location })));
  yield* new Walk(surroundings, exclude).through(entries, under);
}
