import { randomUUID } from 'node:crypto';
import { isFinished, type StateKind, type UploadState } from '../../../shared/upload.ts';
import type { Clock } from '../../pipeline/clock.ts';
import type { Limits } from '../../pipeline/limits.ts';
import type { Database } from './database.ts';
import { Tallies, UNFINISHED, type Tally } from './tallies.ts';
import { listView, type View } from './view.ts';
import { parseRow, ROW_AS_JSON, type UploadRow } from './upload-row.ts';

export type NewRow = Omit<UploadRow, 'id' | 'key' | 'confirmed' | 'work' | 'finishedAt'> & { key?: string };

/** Files of each weight are scheduled apart, so that small ones never wait behind a large one. */
export const WEIGHTS = { small: 0, medium: 1, large: 2 } as const;

const RECHECK_UNCONFIRMED_MS = 30_000;
/** With a bare parameter as its limit, SQLite plans a statement anew on every run. */
const BOUND_LIMIT = 'LIMIT ? + 0';
const REQUEUE = `kind = 'queued', state = '{"kind":"queued"}', retry_at = NULL, hold_key = NULL`;

/** Held uploads that share this are mended together. */
export function holdKeyOf(state: UploadState): string | null {
  return state.kind === 'held' ? `${state.problem.code} ${state.problem.params.path ?? ''}` : null;
}

/** The backlog and the history. */
export class UploadTable {
  /** Told of each row whose state changed, and without an id when rows were added or many changed. */
  onChange: (id?: number) => void = () => {};
  readonly tallies: Tallies;
  readonly #database: Database;
  readonly #clock: Clock;
  readonly #limits: Limits;

  constructor(database: Database, clock: Clock, limits: Limits) {
    this.tallies = new Tallies(database);
    this.#database = database;
    this.#clock = clock;
    this.#limits = limits;
  }

  insert(row: NewRow): number {
    const { state, location } = row;
    const id = this.#database.write(
      `INSERT INTO uploads (key, batch_id, group_id, destination_id, path, raw_path, root, device, name, image, size, weight,
        kind, state, hold_key, added_at, finished_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      row.key ?? randomUUID(),
      row.batchId,
      row.groupId,
      row.destinationId,
      row.path,

      typeof location === 'string' ? null : location,
      row.root,
      row.device,
      row.name,
      row.image && JSON.stringify(row.image),

      row.size,
      this.#weightOf(row.size),
      state.kind,
      JSON.stringify(state),
      holdKeyOf(state),
      row.addedAt,
      this.#finishedAt(state),
    );
    this.onChange();
    if (state.kind !== 'queued') this.onChange(id);
    return id;
  }

  /** Moves an earlier upload of the same file, with its session and its doubts, into a new drop. */
  adopt(id: number, { batchId, groupId, destinationId, root, device, addedAt }: NewRow): void {
    const sql =
      'UPDATE uploads SET batch_id = ?, group_id = ?, destination_id = ?, root = ?, device = ?, added_at = ?, runs = 1 WHERE id = ?';
    this.#database.write(sql, batchId, groupId, destinationId, root, device, addedAt, id);
    this.onChange();
  }

  /** `retryAt` is when a row that is cancelling is next tried. */
  setState(id: number, state: UploadState, retryAt?: number): void {
    const now = this.#clock.now();
    const dueAt = {
      waiting: state.kind === 'waiting' ? state.retryAt : 0,
      unconfirmed: now + RECHECK_UNCONFIRMED_MS,
      cancelling: retryAt ?? now,
    };
    this.#database.write(
      'UPDATE uploads SET kind = ?, state = ?, retry_at = ?, hold_key = ?, finished_at = ?, runs = 1 WHERE id = ?',

      state.kind,
      JSON.stringify(state),
      state.kind in dueAt ? Math.ceil(dueAt[state.kind as keyof typeof dueAt]) : null,
      holdKeyOf(state),
      this.#finishedAt(state),
      id,
    );
    this.onChange(id);
  }

  saveWork({ id, work }: UploadRow): void {
    this.#database.write('UPDATE uploads SET work = ? WHERE id = ?', JSON.stringify(work), id);
  }

  saveExtent({ id, size, confirmed }: UploadRow): void {
    this.#database.write(
      'UPDATE uploads SET size = ?, weight = ?, confirmed = ? WHERE id = ?',
      size,
      this.#weightOf(size),
      confirmed,
      id,
    );
  }

  dropImageOptions(id: number): void {
    this.#database.write('UPDATE uploads SET image = NULL WHERE id = ?', id);
  }

  putFirst(id: number): void {
    this.#database.write('UPDATE uploads SET priority = ? WHERE id = ?', this.#clock.now(), id);
  }

  remove(id: number): void {
    this.#database.write(`UPDATE uploads SET kind = 'removed', retry_at = NULL WHERE id = ?`, id);
    this.onChange();
  }

  /** For a row that turned out to be a folder. */
  erase(id: number): void {
    this.#database.write('DELETE FROM uploads WHERE id = ?', id);
    this.onChange();
  }

  get(id: number): UploadRow | undefined {
    return this.#rows(`id = ? AND kind != 'removed'`, id)[0];
  }

  /** The row that already stands for this file: one of the same batch, or else an unfinished one for the same place. */
  findSame({ path, location, name, image, batchId, destinationId }: NewRow): UploadRow | undefined {
    // No `IN` and no `ORDER BY`: each builds a temporary table, which costs more than the lookup.
    const rows = this.#rows(
      `path = ? AND raw_path IS ? AND name = ? AND image IS ? AND (batch_id = ? OR (
        (finished_at IS NULL OR kind = 'failed') AND kind != 'cancelling' AND EXISTS (
          SELECT 1 FROM destinations other JOIN destinations own ON own.id = ?
          WHERE other.id = destination_id AND other.connection_id = own.connection_id AND other.folder IS own.folder)))`,
      path,
      typeof location === 'string' ? null : location,
      name,
      image && JSON.stringify(image),
      batchId,
      destinationId,
    );
    return rows.find((row) => row.batchId === batchId) ?? rows[0];
  }

  withKeys(keys: string[]): { id: number; key: string; kind: StateKind | 'removed' }[] {
    return this.#database.all(
      'SELECT id, key, kind FROM uploads WHERE key IN (SELECT value FROM json_each(?))',
      JSON.stringify(keys),
    );
  }

  list(view: View): ReturnType<typeof listView> {
    return listView(this.#database, view);
  }

  queuedByDestination(): Pick<Tally, 'destinationId' | 'count'>[] {
    return this.#database.all(
      `SELECT destination_id AS destinationId, sum(count) AS count FROM tallies WHERE kind = 'queued' AND runs = 1 AND count > 0 GROUP BY 1`,
    );
  }

  nextQueued(destinationId: number, weight: number, count: number): UploadRow[] {
    const condition = `kind = 'queued' AND runs = 1 AND destination_id = ? AND weight = ? ORDER BY priority DESC, id ${BOUND_LIMIT}`;
    return this.#rows(condition, destinationId, weight, count);
  }

  /** Waiting, unconfirmed and cancelling rows whose time has come. */
  due(now: number, count: number): UploadRow[] {
    return this.#rows(
      `retry_at IS NOT NULL AND runs = 1 AND retry_at <= ? ORDER BY retry_at ${BOUND_LIMIT}`,
      now,
      count,
    );
  }

  nextDueAfter(now: number): number | undefined {
    const sql =
      'SELECT min(retry_at) AS at FROM uploads WHERE retry_at IS NOT NULL AND runs = 1 AND retry_at > ?';
    return this.#database.get<{ at: number | null }>(sql, now)?.at ?? undefined;
  }

  /** The smallest held upload for each cause, and how many share that cause. */
  heldCauses(): { id: number; count: number }[] {
    return this.#database.all(
      `SELECT id, min(size), count(*) AS count FROM uploads INDEXED BY uploads_held WHERE kind = 'held' AND runs = 1 GROUP BY destination_id, hold_key`,
    );
  }

  releaseHeld(destinationId: number, holdKey: string): void {
    const sql = `UPDATE uploads SET ${REQUEUE} WHERE kind = 'held' AND runs = 1 AND destination_id = ? AND hold_key = ?`;
    this.#database.write(sql, destinationId, holdKey);
    this.onChange();
  }

  endWaits(): void {
    this.#database.write('UPDATE uploads SET retry_at = 0 WHERE retry_at IS NOT NULL AND runs = 1');
  }

  /** Puts back what was cut off, and chooses the rows that this process runs: all, or those of the given batches. */
  recover(batchIds: number[] | 'all'): void {
    if (this.tallies.open().length === 0) return;
    const chosen = batchIds === 'all' ? '1' : `batch_id IN (${batchIds.join()})`;
    this.#database.write(
      `UPDATE uploads SET runs = ${chosen} WHERE kind IN (${UNFINISHED}) AND runs != (${chosen})`,
    );
    this.#database.write(
      `UPDATE uploads SET ${REQUEUE} WHERE kind = 'active' OR (runs = 1 AND kind IN ('waiting', 'held', 'unconfirmed'))`,
    );
    this.onChange();
  }

  #rows(condition: string, ...values: (string | number | Buffer | null)[]): UploadRow[] {
    return this.#database
      .all<{ json: string }>(`SELECT ${ROW_AS_JSON} FROM uploads WHERE ${condition}`, ...values)
      .map(parseRow);
  }

  #weightOf(size: number): number {
    const { smallFile, singleRequest } = this.#limits;
    return size <= smallFile ? WEIGHTS.small : size <= singleRequest ? WEIGHTS.medium : WEIGHTS.large;
  }

  #finishedAt(state: UploadState): number | null {
    return isFinished(state.kind) ? this.#clock.now() : null;
  }
}
