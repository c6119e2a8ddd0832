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
  #onCommit: (() => void)[] = [];
  #hasFailed = false;
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
    this.#rollBack();
    for (const table of TABLES) prepared(`DELETE FROM ${table}`).run();
  }

  /** Tells when what the process knows now has had its chance to be saved. A crash or a failed write takes that away. */
  onceSaved(callback: () => void): void {
    if (!this.#hasFailed) this.#onCommit.push(callback);
  }

  connect(life: Life): Connection {
    this.#rollBack();
    const write = (what: string): void => {
      life.mayCrash(`before ${what}`);
      if (!life.isAlive || !this.#refuses(what)) return;
      this.#hasFailed = true;
      this.#onCommit = [];
      throw Object.assign(new Error('database or disk is full'), { errcode: 13 });
    };
    return {
      get isTransaction() {
        return sqlite.isTransaction;
      },
      close() {},
      prepare(sql) {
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
      exec: (sql) => {
        if (sql !== 'COMMIT') return void prepared(sql).run();
        write('a commit');
        // A crashed process runs on to its next wait, in a transaction that the next process rolls back.
        if (!life.isAlive) return;
        prepared(sql).run();
        this.#hasFailed = false;
        for (const callback of this.#onCommit.splice(0)) callback();
        life.mayCrash('after a commit');
      },
    };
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

  #rollBack(): void {
    if (sqlite.isTransaction) prepared('ROLLBACK').run();
    this.#onCommit = [];
    this.#hasFailed = false;
  }
}
