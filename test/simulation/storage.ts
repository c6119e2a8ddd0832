import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';
import type { SavedSession, SessionStore } from '../../app/main/queue/queue-port.ts';
import type { Connection } from '../../app/main/queue/store/database.ts';
import { SCHEMA } from '../../app/main/queue/store/schema.ts';
import { ProblemError } from '../../app/shared/problem.ts';
import type { Life } from './life.ts';
import type { World } from './world.ts';

// One database and its compiled statements serve every run, which makes a run several times cheaper.
const sqlite = new DatabaseSync(':memory:');
sqlite.exec(SCHEMA);
const statements = new Map<string, StatementSync>();
// The tallies go last, since deleting an upload writes one.
const TABLES = sqlite
  .prepare(`SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name = 'tallies'`)
  .all()
  .map(({ name }) => String(name));

function prepared(sql: string): StatementSync {
  let statement = statements.get(sql);
  if (!statement) statements.set(sql, (statement = sqlite.prepare(sql)));
  return statement;
}

function run(...commands: string[]): void {
  for (const sql of commands) prepared(sql).run();
}

/** The app's own two stores, which outlive its processes. */
export class Storage {
  readonly sessions = new Map<string, SavedSession>();
  readonly everSaved = new Set<string>();
  isFull = false;
  /** Of the disk filling up, at each write. */
  fullChance = 0;
  onFull: () => void = () => {};
  /** A session could not be struck off, and stays until the next start. */
  hasSpareSession = false;
  #onFlush: (() => void)[] = [];
  #hasFailed = false;
  #isWriting = false;
  #wasClosed = true;
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
    if (sqlite.isTransaction) run('ROLLBACK');
    run('BEGIN', ...TABLES.map((table) => `DELETE FROM ${table}`));
  }

  /** Tells when what the process knows now has had its chance to be saved. A crash or a failed write takes that away. */
  onceSaved(callback: () => void): void {
    if (!this.#hasFailed) this.#onFlush.push(callback);
  }

  /**
   * A real transaction holds what is not flushed yet, and a savepoint in it what is not committed. A crash loses
   * the second, and one with a power cut both.
   */
  open(life: Life): { connection: Connection; flush: () => Promise<void> } {
    this.#recover(!this.#wasClosed && this.#world.chance(0.5));
    const write = (what: string): void => {
      life.mayCrash(`before ${what}`);
      if (!life.isAlive || !this.#refuses(what)) return;
      this.#hasFailed = true;
      this.#onFlush = [];
      throw Object.assign(new Error('database or disk is full'), { errcode: 13 });
    };
    const connection = {
      isTransaction: false,
      close: () => {
        this.#wasClosed = life.isAlive;
      },
      prepare(sql: string) {
        const statement = prepared(sql);
        return {
          all: (...values: SQLInputValue[]) => statement.all(...values),
          get: (...values: SQLInputValue[]) => statement.get(...values),
          run(...values: SQLInputValue[]) {
            write('a write');
            return statement.run(...values);
          },
        } as StatementSync;
      },
      exec: (sql: string) => {
        if (sql === 'COMMIT') write('a commit');
        // A crashed process runs on to its next wait, in a transaction that the next process rolls back.
        if (sql === 'COMMIT' && !life.isAlive) return;
        connection.isTransaction = this.#isWriting = sql.startsWith('BEGIN');
        if (sql === 'ROLLBACK') run('ROLLBACK TO uncommitted');
        run(this.#isWriting ? 'SAVEPOINT uncommitted' : 'RELEASE uncommitted');
        if (sql !== 'COMMIT') return;
        this.#hasFailed = false;
        life.mayCrash('after a commit');
      },
    };
    const flush = async (): Promise<void> => {
      write('a flush');
      if (life.isAlive) {
        run('COMMIT', 'BEGIN');
        for (const callback of this.#onFlush.splice(0)) callback();
      }
      await life.wait(this.#world.span(20));
    };
    return { connection, flush };
  }

  sessionStore(life: Life): SessionStore {
    let previous: Promise<unknown> = Promise.resolve();
    const change = (what: string, apply: () => void): Promise<void> => {
      const changing = previous.then(async () => {
        life.mayCrash(`before ${what}`);
        await life.wait(this.#world.span(20));
        if (this.#refuses(what)) throw new ProblemError('local-disk-full');
        apply();
        life.mayCrash(`after ${what}`);
        await life.wait(0);
      });
      previous = changing.catch(() => {});
      return changing;
    };
    return {
      save: (session) =>
        change('saving a session', () => {
          this.sessions.set(session.uploadKey, structuredClone(session));
          this.everSaved.add(session.sessionId);
        }),
      remove: (key) =>
        change('removing a session', () => this.sessions.delete(key)).catch((error: unknown) => {
          this.hasSpareSession = true;
          throw error;
        }),
    };
  }

  #refuses(what: string): boolean {
    if (!this.isFull && this.#world.chance(this.fullChance)) this.onFull();
    if (this.isFull) this.#world.log?.(`DISK FULL at ${what}`);
    return this.isFull;
  }

  #recover(wasPowerCut: boolean): void {
    if (wasPowerCut) this.#world.log?.('  what was not flushed is lost');
    if (this.#isWriting) run('ROLLBACK TO uncommitted');
    run(wasPowerCut ? 'ROLLBACK' : 'COMMIT', 'BEGIN');
    this.#onFlush = [];
    this.#hasFailed = this.#isWriting = this.#wasClosed = false;
  }
}
