import { closeSync, existsSync, mkdirSync, openSync, renameSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { DatabaseSync, type SQLInputValue } from 'node:sqlite';
import { problem, ProblemError, type Problem } from '../../../shared/problem.ts';
import { isDiskFull } from '../../pipeline/classify.ts';
import { QUEUE_FORMAT_VERSION, SALVAGED_TABLES, SCHEMA } from './schema.ts';

const SQLITE_CORRUPT = 11;
const SQLITE_NOT_A_DATABASE = 26;
const COMPANIONS = ['', '-wal', '-shm'];

export function isDamage(error: unknown): boolean {
  const primaryCode = ((error as { errcode?: number }).errcode ?? 0) & 0xff;
  return primaryCode === SQLITE_CORRUPT || primaryCode === SQLITE_NOT_A_DATABASE;
}

export function storageProblem(error: unknown, path: string): Problem {
  if (error instanceof ProblemError) return error.problem;
  const { message } = error as Error;
  return isDiskFull(error)
    ? problem('local-disk-full', {}, message)
    : problem('state-unwritable', { path, reason: message });
}

function versionOf(connection: DatabaseSync, path: string): number {
  const version = Number(connection.prepare('PRAGMA user_version').get()?.user_version);
  if (version > QUEUE_FORMAT_VERSION) throw new ProblemError('state-newer', { path });
  return version;
}

function openWritable(path: string): DatabaseSync {
  // SQLite gives its companion files the mode of this one. The queue names the user's files.
  closeSync(openSync(path, 'a', 0o600));
  const connection = new DatabaseSync(path, { timeout: 5000 });
  try {
    const isNew = versionOf(connection, path) === 0;
    connection.exec(
      'PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 4000; PRAGMA cache_size = -16000;',
    );
    if (isNew) connection.exec(`BEGIN; ${SCHEMA} COMMIT;`);
    else if (connection.prepare('PRAGMA quick_check(1)').get()?.quick_check !== 'ok') {
      throw Object.assign(new Error('the queue is damaged'), { errcode: SQLITE_CORRUPT });
    }
    return connection;
  } catch (error) {
    connection.close();
    throw error;
  }
}

/**
 * Forces the commits to disk, as `synchronous = FULL` would, but off the thread: a busy disk can take seconds over
 * it, and no transfer should stand still meanwhile. SQLite holds no lock on this file that closing it could drop.
 */
export async function flushLog(path: string): Promise<void> {
  await using log = await open(`${path}-wal`, 'r+');
  await log.datasync();
}

function copyReadableRows(damaged: DatabaseSync, fresh: DatabaseSync, select: string, table: string): void {
  try {
    const rows = damaged.prepare(select);
    const insert = fresh.prepare(
      `INSERT OR IGNORE INTO ${table} VALUES (${rows
        .columns()
        .map(() => '?')
        .join()})`,
    );
    for (const row of rows.iterate()) insert.run(...(Object.values(row) as SQLInputValue[]));
  } catch {
    // The rows up to the damage are in.
  }
}

/** Reads each table from both ends, since a scan stops at the first bad page. */
function salvage(asidePath: string, fresh: DatabaseSync): void {
  using damaged = new DatabaseSync(asidePath, { readOnly: true, defensive: false });
  try {
    // Lets SQLite open a file that is shorter than its header says.
    damaged.exec('PRAGMA writable_schema = ON');
  } catch {
    return;
  }
  fresh.exec('BEGIN');
  for (const table of SALVAGED_TABLES) {
    for (const order of ['ASC', 'DESC'])
      copyReadableRows(damaged, fresh, `SELECT * FROM ${table} ORDER BY 1 ${order}`, table);
  }
  fresh.exec(`
    DELETE FROM batches WHERE destination_id NOT IN (SELECT id FROM destinations);
    DELETE FROM scans WHERE batch_id NOT IN (SELECT id FROM batches);
    DELETE FROM groups WHERE batch_id NOT IN (SELECT id FROM batches);
    DELETE FROM uploads WHERE batch_id NOT IN (SELECT id FROM batches) OR NOT json_valid(state) OR NOT json_valid(work);
    UPDATE uploads SET group_id = 0 WHERE group_id NOT IN (SELECT id FROM groups);
    COMMIT;`);
}

/** Opens the queue's file. A damaged one is set aside, and what can be read from it is carried over. */
export function openDatabaseFile(path: string, notify: (notice: Problem) => void): DatabaseSync {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    return openWritable(path);
  } catch (error) {
    if (!isDamage(error)) throw error;
  }
  const asidePath = `${path}.damaged-${new Date().toISOString().replaceAll(/[:.]/g, '-')}`;
  for (const ending of COMPANIONS)
    if (existsSync(path + ending)) renameSync(path + ending, asidePath + ending);
  const fresh = openWritable(path);
  salvage(asidePath, fresh);
  notify(problem('state-damaged', { path: asidePath }));
  return fresh;
}

/** For looking at a queue that another process may own. */
export function openDatabaseFileToRead(path: string): DatabaseSync {
  if (existsSync(path)) {
    const connection = new DatabaseSync(path, { readOnly: true, timeout: 5000 });
    if (versionOf(connection, path) > 0) return connection;
    connection.close();
  }
  const empty = new DatabaseSync(':memory:');
  empty.exec(SCHEMA);
  return empty;
}
