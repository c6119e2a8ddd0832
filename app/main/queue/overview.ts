import { basename } from 'node:path';
import { kindOf, type Problem } from '../../shared/problem.ts';
import {
  emptyCounts,
  type Activity,
  type Group,
  type Hold,
  type Summary,
  type Totals,
} from '../../shared/summary.ts';
import type { Destination, Upload } from '../../shared/upload.ts';
import type { Bucket } from './bucket.ts';
import type { Engine } from './engine.ts';
import type { Job } from './job.ts';
import type { Scanner } from './scanner.ts';
import type { Scheduler } from './scheduler.ts';
import { Speed } from './speed.ts';
import type { UploadRow } from './store/upload-row.ts';
import type { Tally } from './store/tallies.ts';

/** The queue as the window and the command line see it: stored rows, with the progress of running jobs laid over them. */
export class Overview {
  revision = 0;
  lastProgressAt: number;
  sentBytes = 0;
  /** Set while the queue cannot be saved. */
  storageHold: { problem: Problem; retryAt: number } | undefined;
  /** The batches worked on since the queue was last idle. */
  readonly currentBatches = new Set<number>();
  readonly #engine: Engine;
  readonly #scheduler: Scheduler;
  readonly #scanner: Scanner;
  readonly #speedOfJob = new WeakMap<Job, Speed>();
  #speed: Speed;

  constructor(engine: Engine, scheduler: Scheduler, scanner: Scanner) {
    this.#engine = engine;
    this.#scheduler = scheduler;
    this.#scanner = scanner;
    this.lastProgressAt = engine.clock.now();
    this.#speed = new Speed(this.lastProgressAt);
  }

  sampleSpeeds(): void {
    const now = this.#engine.clock.now();
    if (this.#scheduler.jobs.size === 0) {
      this.sentBytes = 0;
      this.#speed = new Speed(now);
    }
    this.#speed.sample(this.sentBytes, now);
    for (const job of this.#scheduler.jobs.values()) {
      const speed = this.#speedOfJob.get(job) ?? new Speed(now);
      this.#speedOfJob.set(job, speed);
      speed.sample(job.trip.sentBytes, now);
    }
  }

  upload(row: UploadRow): Upload {
    const { id, batchId, groupId, path, name, size, image, addedAt, finishedAt } = row;
    const job = row.state.kind === 'active' ? this.#scheduler.jobs.get(id) : undefined;
    const speed = job && this.#speedOfJob.get(job);
    const { work } = job?.trip.row ?? row;
    const bytes = job?.trip.shownBytes ?? 0;
    const isSending = job?.trip.phase === 'sending';
    return {
      id,
      batchId,
      groupId: groupId || null,
      path,
      name,
      size,
      image,
      addedAt,
      finishedAt,
      destination: this.#destination(row.destinationId),
      state: job ? { kind: 'active', phase: job.trip.phase } : row.state,
      confirmedBytes: row.state.kind === 'done' ? size : row.confirmed,
      progress: job
        ? {
            bytes,
            bytesPerSecond: (isSending && speed?.bytesPerSecond) || 0,
            secondsLeft: (isSending && speed?.secondsFor(size - bytes)) || null,
          }
        : null,
      setback: work.setback ?? null,
      inDoubt: work.doubt !== undefined,
    };
  }

  group(id: number): Group | undefined {
    const { batches, uploads } = this.#engine;
    const group = batches.group(id);
    if (!group) return undefined;
    const tallies = uploads.tallies.ofBatch(group.batchId).filter(({ groupId }) => groupId === id);
    return {
      ...this.#totals(tallies, ({ groupId }) => groupId === id),
      id,
      name: basename(group.path) || group.path,
      path: group.path,
      destination: this.#destination(batches.batch(group.batchId).destinationId),
      scanning: this.#scanner.batchIds.includes(group.batchId),
    };
  }

  summary(): Summary {
    const { uploads } = this.#engine;
    const open = uploads.tallies.open().filter(({ runs }) => runs === 1);
    for (const { batchId, kind } of open) if (kind !== 'paused') this.currentBatches.add(batchId);
    const current = this.#totals(
      [...this.currentBatches].flatMap((id) => uploads.tallies.ofBatch(id)),
      () => true,
    );
    const counts = emptyCounts();
    for (const { kind, count } of uploads.tallies.countsByKind()) counts[kind] = count;
    const toSend = open.filter(({ kind }) => ['queued', 'active', 'waiting'].includes(kind));
    const bytesLeft =
      toSend.reduce((sum, { bytes, confirmed }) => sum + bytes - confirmed, 0) -
      this.#unconfirmedBytes(() => true);
    const scanning = this.#scanner.batchIds.length > 0;
    return {
      activity: this.#activity(open, toSend, scanning),
      scanning,
      counts,
      current,
      bytesPerSecond: this.#speed.bytesPerSecond,
      secondsLeft: scanning ? null : this.#speed.secondsFor(bytesLeft),
      lastProgressAt: this.lastProgressAt,
      holds: this.#holds(toSend, open),
      hasAnswered: open.some(({ destinationId }) => this.#bucketOf(destinationId).hasAnswered),
      revision: this.revision,
    };
  }

  #activity(open: Tally[], toSend: Tally[], scanning: boolean): Activity {
    if (this.storageHold) return 'blocked';
    if (this.#scheduler.isPaused && (scanning || toSend.length > 0)) return 'paused';
    const canGoOn = ({ kind, destinationId }: Tally): boolean => {
      const hold = this.#gateHold(destinationId);
      return kind === 'active' || !hold || kindOf(hold.problem) !== 'needs-user';
    };
    const isTidying = [...this.#scheduler.jobs.values()].some((job) => !job.isQuiet);
    if (scanning || isTidying || toSend.some(canGoOn) || open.some(({ kind }) => kind === 'cancelling'))
      return 'working';
    return open.some(({ kind }) => kind !== 'paused') ? 'blocked' : 'idle';
  }

  #holds(toSend: Tally[], open: Tally[]): Hold[] {
    const { uploads } = this.#engine;
    const holds = new Map<string, Hold>();
    const add = (
      destinationId: number,
      count: number,
      { problem, retryAt }: Pick<Hold, 'problem' | 'retryAt'>,
    ): void => {
      const destination = this.#destination(destinationId);
      const key = JSON.stringify([destination, problem.code, problem.params.path]);
      holds.set(key, { problem, retryAt, destination, uploads: count + (holds.get(key)?.uploads ?? 0) });
    };
    for (const { destinationId, count, kind } of toSend) {
      const hold = this.storageHold ?? (kind === 'active' ? undefined : this.#gateHold(destinationId));
      if (hold) add(destinationId, count, hold);
    }
    for (const { id, count } of open.some(({ kind }) => kind === 'held') ? uploads.heldCauses() : []) {
      const row = uploads.get(id);
      if (row?.state.kind === 'held')
        add(row.destinationId, count, { problem: row.state.problem, retryAt: null });
    }
    return [...holds.values()];
  }

  #gateHold(destinationId: number): { problem: Problem; retryAt: number } | undefined {
    return this.#bucketOf(destinationId).gate.hold;
  }

  #bucketOf(destinationId: number): Bucket {
    return this.#engine.bucketFor(this.#destination(destinationId).connectionId);
  }

  #totals(tallies: Tally[], includes: (row: UploadRow) => boolean): Totals {
    const totals = { counts: emptyCounts(), totalBytes: 0, doneBytes: this.#unconfirmedBytes(includes) };
    for (const { kind, count, bytes, confirmed } of tallies) {
      totals.counts[kind] += count;
      if (kind === 'failed' || kind === 'cancelled') continue;
      totals.totalBytes += bytes;
      totals.doneBytes += kind === 'done' || kind === 'skipped' ? bytes : confirmed;
    }
    return { ...totals, doneBytes: Math.min(totals.doneBytes, totals.totalBytes) };
  }

  /** Sent by running jobs, and not yet acknowledged. */
  #unconfirmedBytes(includes: (row: UploadRow) => boolean): number {
    let bytes = 0;
    for (const { trip } of this.#scheduler.jobs.values()) {
      if (trip.phase === 'sending' && !trip.signal.aborted && includes(trip.row))
        bytes += Math.max(0, trip.shownBytes - trip.row.confirmed);
    }
    return bytes;
  }

  #destination(id: number): Destination {
    const { connectionId, folder } = this.#engine.batches.binding(id);
    return { connectionId, folder };
  }
}
