import { readdir, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { LocalListing } from '../../../shared/contract.ts';
import { ProblemError } from '../../../shared/problem.ts';

const MOST_ENTRIES = 5000;
const byName = new Intl.Collator(undefined, { numeric: true }).compare;

type Entry = LocalListing['entries'][number];

/** Broken links, pipes and devices cannot be uploaded, so they give no entry. */
async function entriesAt(folder: string, name: string): Promise<Entry[]> {
  const path = join(folder, name);
  const facts = await stat(path).catch(() => undefined);
  if (facts?.isDirectory()) return [{ name, path, isFolder: true, size: 0 }];
  return facts?.isFile() ? [{ name, path, isFolder: false, size: facts.size }] : [];
}

export async function browse(typed = ''): Promise<LocalListing> {
  const path = resolve(homedir(), typed.replace(/^~(?=$|[/\\])/, '.'));
  const found = await readdir(path, { withFileTypes: true }).catch(({ code }: NodeJS.ErrnoException) => {
    if (code === 'ENOENT') throw new ProblemError('drive-missing', { path });
    throw new ProblemError('file-unreadable', {
      path,
      reason: code === 'ENOTDIR' ? 'not a folder' : `${code}`,
    });
  });
  const shown = found
    .toSorted((a, b) => Number(b.isDirectory()) - Number(a.isDirectory()) || byName(a.name, b.name))
    .slice(0, MOST_ENTRIES);
  const entries = (await Promise.all(shown.map(({ name }) => entriesAt(path, name)))).flat();
  return {
    path,
    parent: dirname(path) === path ? null : dirname(path),
    // A link to a folder is known to be one only now.
    entries: entries.toSorted((a, b) => Number(b.isFolder) - Number(a.isFolder)),
    truncated: found.length > shown.length,
  };
}
