import pLimit from 'p-limit';
import { create } from 'zustand';
import { ProblemError, unwrap } from '../../shared/problem.ts';
import { transport } from '../bridge/bridge.ts';
import { toast } from '../kit/toasts.tsx';
import { problemText, t } from '../texts/texts.ts';

/** A file whose bytes the window holds, but whose path it does not know. */
export interface LooseFile {
  /** Shared by the files of one dropped folder, so that two dropped things of one name stay apart. */
  dropId: string;
  relativePath: string;
  file: File;
}

export interface Drop {
  paths: string[];
  loose: LooseFile[];
}

/** As many as a browser opens connections to one host. */
const SPOOLED_AT_ONCE = 6;

/** How far the handing over of loose files has come. */
export const useSpooling = create(() => ({ files: 0, done: 0 }));

function unreadable(path: string, error: unknown): ProblemError {
  if (error instanceof ProblemError) return error;
  return new ProblemError('file-unreadable', {
    path,
    reason: error instanceof Error ? error.message : String(error),
  });
}

async function readEntry(entry: FileSystemEntry, dropId: string, into: LooseFile[]): Promise<void> {
  const relativePath = entry.fullPath.slice(1);
  try {
    if (entry.isFile) {
      const file = await new Promise<File>((resolve, reject) =>
        (entry as FileSystemFileEntry).file(resolve, reject),
      );
      into.push({ dropId, relativePath, file });
      return;
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    // A reader gives about a hundred entries a call, and none at the end.
    for (;;) {
      const entries = await new Promise<FileSystemEntry[]>((resolve, reject) =>
        reader.readEntries(resolve, reject),
      );
      if (entries.length === 0) return;
      await Promise.all(entries.map((child) => readEntry(child, dropId, into)));
    }
  } catch (error) {
    toast({ text: problemText(unreadable(relativePath, error).problem), tone: 'danger' });
  }
}

/** Browsers call every pasted picture `image.png`. */
function pastedName({ name }: File): string {
  const moment = new Date().toLocaleString('sv').replaceAll(':', '.');
  return name.replace(/^image(?=\.\w+$)/, `Pasted ${moment}`);
}

/** Must be called while the event is handled: the browser empties its data afterwards. */
export async function readTransfer({ items }: DataTransfer, how: 'drop' | 'paste'): Promise<Drop> {
  const drop: Drop = { paths: [], loose: [] };
  const folders: Promise<void>[] = [];
  for (const item of items) {
    const file = item.getAsFile();
    if (!file) continue;
    const path = transport.pathOf(file);
    const entry = item.webkitGetAsEntry();
    const dropId = crypto.randomUUID();
    if (path) drop.paths.push(path);
    else if (entry?.isDirectory) folders.push(readEntry(entry, dropId, drop.loose));
    else drop.loose.push({ dropId, relativePath: how === 'paste' ? pastedName(file) : file.name, file });
  }
  await Promise.all(folders);
  return drop;
}

/** Has the host keep the files on disk, and gives the paths to queue. One that fails does not stop the others. */
export async function spool(loose: LooseFile[]): Promise<string[]> {
  let failure: ProblemError | undefined;
  useSpooling.setState(({ files }) => ({ files: files + loose.length }));
  const paths = await pLimit(SPOOLED_AT_ONCE).map(loose, async ({ dropId, relativePath, file }) => {
    try {
      return [unwrap(await transport.spool(dropId, relativePath, file)).path];
    } catch (error) {
      failure ??= unreadable(relativePath, error);
      return [];
    } finally {
      useSpooling.setState(({ files, done }) =>
        done + 1 === files ? { files: 0, done: 0 } : { done: done + 1 },
      );
    }
  });
  const failed = paths.filter((each) => each.length === 0).length;
  if (failure)
    toast({ text: `${t('notAdded', { count: failed })} ${problemText(failure.problem)}`, tone: 'danger' });
  return [...new Set(paths.flat())];
}
