import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite';
import { sleep, type Clock } from '../../pipeline/clock.ts';

export type Connection = Pick<DatabaseSync, 'exec' | 'prepare' | 'close' | 'isTransaction'>;

const LAZY_COMMIT_MS = 250;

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
  readonly #flush: () => Promise<void>;
  readonly #statements = new Map<string, StatementSync>();
  #failure: StorageError | undefined;
  #callOffCommit: (() => void) | undefined;
  #lastFlush: Promise<void> | undefined;
  #nextFlush: Promise<void> | undefined;

  /** `flush` forces what has been committed to disk. */
  constructor(connection: Connection, clock: Clock, flush = async (): Promise<void> => {}) {
    this.#flush = flush;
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
        this.#callOffCommit = this.#clock.after(LAZY_COMMIT_MS, () => unlessUnwritable(() => this.commit()));
      }
      return Number(this.#statement(sql).run(...values).lastInsertRowid);
    });
  }

  /** Resolves once all that was written so far is on disk. Those who ask during one flush share the next. */
  async durable(): Promise<void> {
    if (this.#failure) throw this.#failure;
    this.#nextFlush ??= this.#flushAfter(this.#lastFlush);
    await (this.#lastFlush = this.#nextFlush);
  }

  commit(): void {
    this.#callOffCommit?.();
    this.#guarded(() => this.#connection.isTransaction && this.#connection.exec('COMMIT'));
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

  async #flushAfter(earlier: Promise<void> | undefined): Promise<void> {
    await earlier?.catch(() => {});
    await sleep(this.#clock, 0, undefined);
    this.#nextFlush = undefined;
    this.commit();
    await this.#flush().catch((cause: unknown) => this.#fail(cause));
  }

  #guarded<Value>(change: () => Value): Value {
    if (this.#failure) throw this.#failure;
    try {
      return change();
    } catch (cause) {
      return this.#fail(cause);
    }
  }

  #fail(cause: unknown): never {
    if (this.#failure) throw this.#failure;
    this.#failure = new StorageError((cause as Error).message, { cause });
    this.#callOffCommit?.();
    if (this.#connection.isTransaction) this.#connection.exec('ROLLBACK');
    this.onFailure(this.#failure);
    throw this.#failure;
  }

  #statement(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, (statement = this.#connection.prepare(sql)));
    return statement;
  }
}
