import { readdir, rm, rmdir, stat } from 'node:fs/promises';
import { dirname, join, resolve, sep } from 'node:path';
import type { DatabaseSync } from 'node:sqlite';
import { ProblemError } from '../../shared/problem.ts';
import { systemClock } from '../pipeline/clock.ts';
import { LIMITS } from '../pipeline/limits.ts';
import { nodeDisk, userFs } from '../pipeline/node-disk.ts';
import { createQueue } from './create-queue.ts';
import type { Queue, QueueHost } from './queue-port.ts';
import { flushLog, openDatabaseFile, openDatabaseFileToRead, storageProblem } from './store/database-file.ts';

/** Spooled bytes that never became an upload, because of a crash or a dismissed question, are kept this long. */
const ORPHAN_LIFE_MS = 86_400_000;

async function discard(path: string, spool: string): Promise<void> {
  await userFs.promises.unlink(path);
  for (let folder = dirname(path); folder.startsWith(spool); folder = dirname(folder)) await rmdir(folder);
}

async function discardOrphans(spool: string, isNeeded: (dropFolder: string) => boolean): Promise<void> {
  for (const name of await readdir(spool)) {
    const folder = join(spool, name);
    if (Date.now() - (await stat(folder)).mtimeMs > ORPHAN_LIFE_MS && !isNeeded(folder))
      await rm(folder, { recursive: true });
  }
}

/** The queue on the real clock and disk. The caller holds the directory's lock, unless it runs nothing. */
export function openQueue(directory: string, host: QueueHost): Queue {
  const databasePath = resolve(directory, 'queue.sqlite');
  const spool = resolve(directory, 'spool') + sep;
  const isSpooled = (path: string): boolean => path.startsWith(spool);
  let connection: DatabaseSync;
  try {
    connection =
      host.runs === 'none'
        ? openDatabaseFileToRead(databasePath)
        : openDatabaseFile(databasePath, host.notify);
  } catch (error) {
    throw ProblemError.from(storageProblem(error, databasePath));
  }
  const isNeeded = (folder: string): boolean =>
    connection
      .prepare(
        `SELECT 1 FROM scans UNION ALL SELECT 1 FROM uploads WHERE instr(path, ?) = 1 AND kind NOT IN ('done', 'skipped', 'removed')`,
      )
      .get(folder) !== undefined;
  // Tidying is best effort: a folder that is not empty, or not there, ends it.
  if (host.runs !== 'none') discardOrphans(spool, isNeeded).catch(() => {});
  const discardIfSpooled = async (path: string): Promise<void> =>
    isSpooled(path) ? discard(path, spool).catch(() => {}) : undefined;
  return createQueue(
    {
      clock: systemClock,
      disk: nodeDisk,
      limits: LIMITS,
      connection,
      flush: host.runs === 'none' ? undefined : () => flushLog(databasePath),
      databasePath,
      isSpooled,
      discardIfSpooled,
    },
    host,
  );
}
