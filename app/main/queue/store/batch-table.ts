import type { ImageOptions } from '../../../shared/entities.ts';
import type { Destination } from '../../../shared/upload.ts';
import type { Database } from './database.ts';
import { UNFINISHED } from './tallies.ts';

/** A destination with what the user agreed to: this bucket, and this visibility. `null` until the server has told. */
export interface Binding extends Destination {
  id: number;
  bucketId: string | null;
  isPublic: boolean | null;
}

export interface BatchOptions {
  image: ImageOptions | null;
  exclude?: string[];
  name?: string;
  onlyChanged?: boolean;
}

export interface Batch {
  id: number;
  destinationId: number;
  options: BatchOptions;
  addedAt: number;
}

export interface Scan {
  id: number;
  batchId: number;
  paths: string[];
  under: string | null;
}

/** What becomes of the files that a folder's scan has yet to find. */
export type Intake = 'queued' | 'paused' | 'cancelled';

const SAME_PLACE = 'connection_id = ? AND folder IS ?';

function flag(value: boolean | null | undefined): number | null {
  return value === undefined || value === null ? null : Number(value);
}

/** Drops: where they go, the folders in them, and what is still to be scanned. */
export class BatchTable {
  readonly #database: Database;
  readonly #bindings = new Map<number, Binding>();

  constructor(database: Database) {
    this.#database = database;
  }

  binding(id: number): Binding {
    let binding = this.#bindings.get(id);
    if (!binding) {
      const row = this.#database.get<Omit<Binding, 'isPublic'> & { isPublic: number | null }>(
        'SELECT id, connection_id AS connectionId, folder, bucket_id AS bucketId, is_public AS isPublic FROM destinations WHERE id = ?',
        id,
      );
      if (!row) throw new Error(`destination ${id} is not in the queue`);
      this.#bindings.set(
        id,
        (binding = { ...row, isPublic: row.isPublic === null ? null : row.isPublic === 1 }),
      );
    }
    return binding;
  }

  bindingFor(
    { connectionId, folder }: Destination,
    bucketId: string | undefined,
    isPublic: boolean | undefined,
  ): number {
    const values = [connectionId, folder, bucketId ?? null, flag(folder === null || isPublic)];
    return (
      this.#database.get<{ id: number }>(
        `SELECT id FROM destinations WHERE ${SAME_PLACE} AND bucket_id IS ? AND is_public IS ?`,
        ...values,
      )?.id ?? this.#database.write('INSERT INTO destinations VALUES (NULL, ?, ?, ?, ?)', ...values)
    );
  }

  latestBindingOf({ connectionId, folder }: Destination): number | undefined {
    return this.#database.get<{ id: number }>(
      `SELECT id FROM destinations WHERE ${SAME_PLACE} ORDER BY id DESC`,
      connectionId,
      folder,
    )?.id;
  }

  /** Fills in what is still unknown. */
  bind(id: number, bucketId: string, isPublic: boolean | null): void {
    const sql =
      'UPDATE destinations SET bucket_id = coalesce(bucket_id, ?), is_public = coalesce(is_public, ?) WHERE id = ?';
    this.#database.write(sql, bucketId, flag(isPublic), id);
    this.#bindings.delete(id);
  }

  acceptPublic({ connectionId, folder }: Destination): void {
    this.#database.write(`UPDATE destinations SET is_public = 1 WHERE ${SAME_PLACE}`, connectionId, folder);
    this.forgetCached();
  }

  forgetCached(): void {
    this.#bindings.clear();
  }

  addBatch(destinationId: number, options: BatchOptions, addedAt: number): Batch {
    const id = this.#database.write(
      'INSERT INTO batches VALUES (NULL, ?, ?, ?)',
      destinationId,
      JSON.stringify(options),
      addedAt,
    );
    return { id, destinationId, options, addedAt };
  }

  batch(id: number): Batch {
    const row = this.#database.get<Omit<Batch, 'options'> & { options: string }>(
      'SELECT id, destination_id AS destinationId, options, added_at AS addedAt FROM batches WHERE id = ?',
      id,
    );
    if (!row) throw new Error(`batch ${id} is not in the queue`);
    return { ...row, options: JSON.parse(row.options) as BatchOptions };
  }

  groupFor(batchId: number, path: string): number {
    return (
      this.#database.get<{ id: number }>(
        'SELECT id FROM groups WHERE batch_id = ? AND path = ?',
        batchId,
        path,
      )?.id ?? this.#database.write('INSERT INTO groups (batch_id, path) VALUES (?, ?)', batchId, path)
    );
  }

  hasGroup(batchId: number, path: string): boolean {
    return (
      this.#database.get('SELECT 1 FROM groups WHERE batch_id = ? AND path = ?', batchId, path) !== undefined
    );
  }

  group(id: number): { batchId: number; path: string; intake: Intake } | undefined {
    return this.#database.get('SELECT batch_id AS batchId, path, intake FROM groups WHERE id = ?', id);
  }

  setIntake(intake: Intake, { batchId, groupId }: { batchId?: number; groupId?: number }): void {
    const sql = `UPDATE groups SET intake = ? WHERE id = coalesce(?, id) AND batch_id = coalesce(?, batch_id) AND intake != 'cancelled'`;
    this.#database.write(sql, intake, groupId ?? null, batchId ?? null);
  }

  addScan(batchId: number, paths: string[], under: string | null): Scan {
    const id = this.#database.write(
      'INSERT INTO scans VALUES (NULL, ?, ?, ?)',
      batchId,
      JSON.stringify(paths),
      under,
    );
    return { id, batchId, paths, under };
  }

  scans(): Scan[] {
    return this.#database
      .all<Omit<Scan, 'paths'> & { paths: string }>(
        'SELECT id, batch_id AS batchId, paths, under FROM scans ORDER BY id',
      )
      .map((row) => ({ ...row, paths: JSON.parse(row.paths) as string[] }));
  }

  hasScan(id: number): boolean {
    return this.#database.get('SELECT 1 FROM scans WHERE id = ?', id) !== undefined;
  }

  removeScan(id: number): void {
    this.#database.write('DELETE FROM scans WHERE id = ?', id);
  }

  /** Removed rows stay while their batch has work left or any answer is lost, because they still claim their stored files. */
  purge(): void {
    const busy = `SELECT batch_id FROM scans UNION SELECT batch_id FROM tallies
      WHERE count > 0 AND kind NOT IN ('done', 'skipped', 'removed')`;
    const inDoubt = `SELECT 1 FROM uploads WHERE kind IN (${UNFINISHED}) AND instr(work, '"asks"')`;
    const inUse = 'SELECT batch_id FROM scans UNION SELECT batch_id FROM tallies';
    if (this.#database.get(`SELECT 1 FROM tallies WHERE kind = 'removed' AND count > 0`)) {
      this.#database.write(
        `DELETE FROM uploads WHERE kind = 'removed' AND batch_id NOT IN (${busy}) AND NOT EXISTS (${inDoubt})`,
      );
    }
    this.#database.write('DELETE FROM tallies WHERE count = 0');
    this.#database.write(`DELETE FROM groups WHERE batch_id NOT IN (${inUse})`);
    this.#database.write(`DELETE FROM batches WHERE id NOT IN (${inUse})`);
  }
}
