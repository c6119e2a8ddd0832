import type { StoredFile } from '../../shared/entities.ts';
import { isFinished, storedFileOf, type UploadState } from '../../shared/upload.ts';
import type { Engine } from './engine.ts';
import { hasChangedSinceArrival } from './journey/content.ts';
import { attemptCancel, attemptUpload } from './journey/outcome.ts';
import { Trip, type TripObserver } from './journey/trip.ts';
import type { UploadRow } from './store/upload-row.ts';
import { holdKeyOf } from './store/upload-table.ts';

export interface JobObserver extends Pick<TripObserver, 'onSent' | 'onProgress'> {
  onPhase(id: number): void;
  onAccepted(): void;
  onFolder(row: UploadRow): void;
}

const STOPPED = new Error('stopped');

/**
 * Runs one attempt and writes its outcome. A held or unconfirmed row is tried quietly: it keeps its state until
 * the attempt gets somewhere. The user may change the row meanwhile, and then only a stored file overrides that.
 */
export class Job {
  readonly trip: Trip;
  readonly ended: Promise<void>;
  /** The state that the row has while this job owns it. */
  #kind: UploadState['kind'];
  #holdKey: string | null;
  readonly #engine: Engine;
  readonly #observer: JobObserver;
  readonly #stop = new AbortController();

  constructor(engine: Engine, row: UploadRow, observer: JobObserver) {
    this.#engine = engine;
    this.#observer = observer;
    this.#kind = row.state.kind;
    this.#holdKey = holdKeyOf(row.state);
    this.trip = new Trip(engine, row, this.#stop.signal, {
      onSent: (bytes) => observer.onSent(bytes),
      onProgress: () => observer.onProgress(),
      onPhase: ({ phase }) => {
        if (phase === 'sending' || phase === 'finishing') this.#becomeActive();
        observer.onPhase(row.id);
      },
      onAccepted: () => {
        this.#releaseOthersHeld();
        observer.onAccepted();
      },
    });
    if (this.#kind === 'queued') this.#becomeActive();
    this.ended = this.#run();
  }

  get isQuiet(): boolean {
    return this.#kind === 'held' || this.#kind === 'unconfirmed';
  }

  get isCancelling(): boolean {
    return this.#kind === 'cancelling';
  }

  stop(): void {
    this.#stop.abort(STOPPED);
  }

  #becomeActive(): void {
    if (this.#kind === 'active' || this.#stop.signal.aborted) return;
    this.#kind = 'active';
    this.#engine.uploads.setState(this.trip.row.id, { kind: 'active', phase: 'preparing' });
  }

  #releaseOthersHeld(): void {
    if (this.#holdKey !== null) this.#engine.uploads.releaseHeld(this.trip.row.destinationId, this.#holdKey);
    this.#holdKey = null;
  }

  async #run(): Promise<void> {
    const { trip } = this;
    const { uploads } = this.#engine;
    const wasMadeBefore = trip.work.made !== undefined;
    const outcome = await (this.isCancelling ? attemptCancel(trip) : attemptUpload(trip));
    const wasStopped = this.#stop.signal.aborted;
    // Ends what the attempt had begun ahead of need, such as a hash.
    this.stop();
    let current = uploads.get(trip.row.id);
    const arrived = outcome === 'folder' ? undefined : storedFileOf(outcome);
    // The file may have been changed and dropped again since the attempt last looked at it.
    if (arrived && (wasMadeBefore || current?.batchId !== trip.row.batchId)) {
      const isOutdated = await hasChangedSinceArrival(trip);
      current = uploads.get(trip.row.id);
      if (isOutdated && current && current.state.kind !== 'cancelling')
        return this.#goAgain(current, arrived);
    }
    if (!current) return;
    if (outcome === 'folder') {
      this.#observer.onFolder(current);
      return this.#releaseOthersHeld();
    }

    const state = this.#stateToWrite(outcome, current.state, wasStopped);
    if (state && isFinished(state.kind) && state.kind !== 'failed') return this.#finish(state);
    uploads.saveWork(trip.row);
    if (state) uploads.setState(current.id, state, outcome.kind === 'waiting' ? outcome.retryAt : undefined);
    if (state?.kind === 'failed') this.#closeStream();
    if (state && holdKeyOf(state) !== this.#holdKey && state.kind !== 'queued' && state.kind !== 'waiting')
      this.#releaseOthersHeld();
  }

  #goAgain({ state }: UploadRow, earlierVersion: StoredFile): void {
    const { row, work } = this.trip;
    this.#engine.uploads.saveWork({ ...row, work: { foundFileId: earlierVersion.id, log: work.log } });
    if (state.kind !== 'paused') this.#engine.uploads.setState(row.id, { kind: 'queued' });
  }

  #stateToWrite(outcome: UploadState, current: UploadState, wasStopped: boolean): UploadState | undefined {
    if (this.isCancelling) return outcome.kind === 'cancelled' ? outcome : current;
    const isCancelled = current.kind === 'cancelling';
    if (outcome.kind === 'done') return isCancelled ? { kind: 'cancelled', file: outcome.file } : outcome;
    if (outcome.kind === 'skipped') return outcome;
    if (current.kind !== this.#kind) return undefined;
    // An outage during a quiet try says nothing about the cause that the row shows.
    const isInconclusive =
      outcome.kind === 'queued' || (outcome.kind === 'waiting' && current.kind === 'unconfirmed');
    return this.isQuiet && (wasStopped || isInconclusive) ? current : outcome;
  }

  async #finish(state: UploadState): Promise<void> {
    const { uploads, sessions, streams, database } = this.#engine;
    const { row } = this.trip;
    const isOpenToRetry = state.kind === 'cancelled' && !state.file;
    row.work = isOpenToRetry ? row.work : { log: row.work.log };
    uploads.saveWork(row);
    if (state.kind === 'cancelled') this.trip.setExtent(row.size, 0);
    uploads.setState(row.id, state);
    this.#releaseOthersHeld();
    this.#observer.onProgress();
    if (!sessions.get(row.key) && !streams.has(row.id) && !this.#engine.isSpooled(row.path)) return;
    // In this order, so that a crash in between leaves a spare session and not a forgotten upload.
    await database.durable();
    this.#closeStream();
    await sessions.remove(row.key).catch(() => {});
    if (!isOpenToRetry) await this.#engine.discardIfSpooled(row.path);
  }

  #closeStream(): void {
    const { streams } = this.#engine;
    streams.get(this.trip.row.id)?.close();
    streams.delete(this.trip.row.id);
  }
}
