import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { OWNER_ONLY_DIRECTORY, stateError } from './disk.ts';
import type { QueueOptions } from './service-port.ts';

export type Release = () => void;

const SQLITE_BUSY = 5;
const RETRY_MS = 100;

/** SQLite gives portable access to the system's file locks, which end with their process however it dies. */
export function tryLock(path: string): Release | undefined {
  let database: DatabaseSync | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: OWNER_ONLY_DIRECTORY });
    const held = (database = new DatabaseSync(path));
    // Of two rivals exactly one gets an immediate transaction; both could be refused an exclusive one.
    held.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
    return () => held.close();
  } catch (error) {
    database?.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return undefined;
    throw stateError(error, dirname(path));
  }
}

export async function waitForLock(path: string, signal?: AbortSignal): Promise<Release> {
  for (;;) {
    signal?.throwIfAborted();
    const release = tryLock(path);
    if (release) return release;
    await sleep(RETRY_MS);
  }
}

/** The owner's process id only serves the message of whoever waits, so failing to write or read it is harmless. */
export async function ownQueueDirectory(queue: QueueOptions, signal?: AbortSignal): Promise<Release> {
  const lockPath = join(queue.directory, 'queue.lock');
  const pidPath = join(queue.directory, 'queue.pid');
  let release = tryLock(lockPath);
  if (!release) {
    let pid: number | null = null;
    try {
      pid = Number(readFileSync(pidPath, 'utf8')) || null;
    } catch {}
    queue.onWaitingForLock?.({ pid });
    release = await waitForLock(lockPath, signal);
  }
  try {
    writeFileSync(pidPath, String(process.pid));
  } catch {}
  return release;
}
