import { hash } from 'node:crypto';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MIB, seededBytes, sha256, sha256OfFile, writeSeededFile } from '../support/files.ts';

export const INPUT_CACHE = join(tmpdir(), 's5w-bench-inputs');

/** `count` files whose sizes are spread evenly from `size` to `upTo`. */
export interface Group {
  count: number;
  size: number;
  upTo?: number;
}

export interface Input {
  directory: string;
  paths: string[];
  bytes: number;
  hashes: string[];
}

/** A lone file changes its size, and any other group its count. */
export function scaled(group: Group, scale: number): Group {
  const times = (value: number): number => Math.ceil(value * scale);
  return group.count === 1 ? { count: 1, size: times(group.size) } : { ...group, count: times(group.count) };
}

export function filesBelow(directory: string): string[] {
  return fs
    .readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

export async function hashesOf(paths: string[]): Promise<string[]> {
  const hashes: string[] = [];
  for (const path of paths) {
    hashes.push(fs.statSync(path).size <= MIB ? sha256(fs.readFileSync(path)) : await sha256OfFile(path));
  }
  return hashes;
}

async function generate(groups: Group[], directory: string): Promise<void> {
  fs.mkdirSync(INPUT_CACHE, { recursive: true });
  const draft = fs.mkdtempSync(`${directory}.draft-`);
  const discard = (): void => fs.rmSync(draft, { recursive: true, force: true });
  process.once('exit', discard);
  for (const [groupIndex, { count, size: least, upTo = least }] of groups.entries()) {
    for (let index = 0; index < count; index++) {
      const name = `${groupIndex}-${String(index).padStart(6, '0')}.bin`;
      const size = least + (hash('sha256', name, 'buffer').readUInt32BE() % (upTo - least + 1));
      if (size <= MIB) fs.writeFileSync(join(draft, name), seededBytes(size, name));
      else await writeSeededFile(join(draft, name), size, name);
    }
  }
  fs.renameSync(draft, directory);
  process.off('exit', discard);
}

/** One flat folder of seeded noise, kept between runs. Hashing it also brings it into the page cache. */
export async function prepareInput(groups: Group[]): Promise<Input> {
  const key = groups.map(({ count, size, upTo = size }) => `${count}x${size}-${upTo}`).join('+');
  const directory = join(INPUT_CACHE, key);
  if (!fs.existsSync(directory)) await generate(groups, directory);
  const paths = filesBelow(directory);
  if (paths.length !== groups.reduce((sum, { count }) => sum + count, 0)) {
    throw new Error(`The cached input has lost or gained files. Remove ${directory} and run again.`);
  }
  const bytes = paths.reduce((sum, path) => sum + fs.statSync(path).size, 0);
  return { directory, paths, bytes, hashes: await hashesOf(paths) };
}

/** Throws unless each file of the input has arrived once, and nothing else has. */
export function requireArrival(sent: string[], arrived: string[]): void {
  const stored = new Set(arrived);
  const missing = sent.filter((digest) => !stored.has(digest)).length;
  if (missing > 0 || arrived.length !== sent.length) {
    throw new Error(
      `${missing} of ${sent.length} files are missing or damaged; the server has ${arrived.length}.`,
    );
  }
}
