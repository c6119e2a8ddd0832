import type { StateKind } from '../../../shared/upload.ts';
import type { Database } from './database.ts';

export interface Tally {
  batchId: number;
  groupId: number;
  destinationId: number;
  runs: number;
  kind: StateKind;
  count: number;
  bytes: number;
  confirmed: number;
}

export const UNFINISHED = `'queued', 'active', 'waiting', 'held', 'paused', 'unconfirmed', 'cancelling'`;
const TALLY_COLUMNS =
  'batch_id AS batchId, group_id AS groupId, destination_id AS destinationId, runs, kind, count, bytes, confirmed';

/** Counts and sizes that triggers keep up to date, so that no summary has to read the uploads. */
export class Tallies {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** The tallies of unfinished uploads. */
  open(): Tally[] {
    return this.#database.all(
      `SELECT ${TALLY_COLUMNS} FROM tallies WHERE kind IN (${UNFINISHED}) AND count > 0`,
    );
  }

  ofBatch(batchId: number): Tally[] {
    return this.#database.all(
      `SELECT ${TALLY_COLUMNS} FROM tallies WHERE batch_id = ? AND kind != 'removed'`,
      batchId,
    );
  }

  countsByKind(): Pick<Tally, 'kind' | 'count'>[] {
    return this.#database.all(
      `SELECT kind, sum(count) AS count FROM tallies WHERE kind != 'removed' GROUP BY kind`,
    );
  }

  hasHeld(): boolean {
    return (
      this.#database.get(`SELECT 1 FROM tallies WHERE kind = 'held' AND runs = 1 AND count > 0`) !== undefined
    );
  }
}
