import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite';
import type { Clock } from '../../pipeline/clock.ts';

export type Connection = Pick<DatabaseSync, 'exec' | 'prepare' | 'close' | 'isTransaction'>;

const LAZY_COMMIT_MS = 250;
/** A commit blocks the thread, so the next one waits this many times as long as the last one took. */
const REST_PER_COMMIT = 3;

/** The queue could not be written. What was not committed is gone, as after a crash. */
export class StorageError extends Error {}

/** For work that nobody awaits. A failed write has been reported through `Database.onFailure` already. */
export function unlessUnwritable(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!(error instanceof StorageError)) throw error;
  }
}

/** Writes gather in one open transaction, so that many uploads share each flush to disk. */
export class Database {
  onFailure: (error: StorageError) => void = () => {};
  readonly #connection: Connection;
  readonly #clock: Clock;
  readonly #statements = new Map<string, StatementSync>();
  #failure: StorageError | undefined;
  #callOffCommit: (() => void) | undefined;
  #restUntil = 0;
  #awaited: PromiseWithResolvers<void> | undefined;

  constructor(connection: Connection, clock: Clock) {
    this.#connection = connection;
    this.#clock = clock;
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#statement(sql).all(...values) as Row[];
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.#statement(sql).get(...values) as Row | undefined;
  }

  /** Gives the id of an inserted row. */
  write(sql: string, ...values: SQLInputValue[]): number {
    return this.#guarded(() => {
      if (!this.#connection.isTransaction) {
        this.#connection.exec('BEGIN IMMEDIATE');
        this.#commitAfter(LAZY_COMMIT_MS);
      }
      return Number(this.#statement(sql).run(...values).lastInsertRowid);
    });
  }

  /** Resolves once all that was written so far is on disk. */
  async durable(): Promise<void> {
    if (this.#failure) throw this.#failure;
    if (!this.#connection.isTransaction) return;
    if (!this.#awaited) {
      this.#awaited = Promise.withResolvers();
      this.#commitAfter(Math.min(LAZY_COMMIT_MS, this.#restUntil - this.#clock.now()));
    }
    await this.#awaited.promise;
  }

  commit(): void {
    this.#callOffCommit?.();
    const beganAt = this.#clock.now();
    this.#guarded(() => this.#connection.isTransaction && this.#connection.exec('COMMIT'));
    this.#restUntil = this.#clock.now() + (this.#clock.now() - beganAt) * REST_PER_COMMIT;
    this.#awaited?.resolve();
    this.#awaited = undefined;
  }

  /** Allows writes again. Nothing that ran before the failure may still be running. */
  forgetFailure(): void {
    this.#failure = undefined;
  }

  close(): void {
    unlessUnwritable(() => this.commit());
    this.#failure = new StorageError('the queue is closed');
    this.#connection.close();
  }

  #commitAfter(delayMs: number): void {
    this.#callOffCommit?.();
    this.#callOffCommit = this.#clock.after(delayMs, () => unlessUnwritable(() => this.commit()));
  }

  #guarded<Value>(change: () => Value): Value {
    if (this.#failure) throw this.#failure;
    try {
      return change();
    } catch (cause) {
      this.#failure = new StorageError((cause as Error).message, { cause });
      this.#callOffCommit?.();
      this.#awaited?.reject(this.#failure);
      this.#awaited = undefined;
      if (this.#connection.isTransaction) this.#connection.exec('ROLLBACK');
      this.onFailure(this.#failure);
      throw this.#failure;
    }
  }

  #statement(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, (statement = this.#connection.prepare(sql)));
    return statement;
  }
}
