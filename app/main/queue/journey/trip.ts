import { problem, type Problem, type ProblemCode } from '../../../shared/problem.ts';
import type { Phase, UploadState } from '../../../shared/upload.ts';
import { backoffMs } from '../../pipeline/clock.ts';
import { familyOf } from '../../pipeline/names.ts';
import type { Bucket } from '../bucket.ts';
import type { Engine } from '../engine.ts';
import type { RemoteFolder } from '../remote-folder.ts';
import type { Binding } from '../store/batch-table.ts';
import type { UploadRow, Work } from '../store/upload-row.ts';

const LOG_LINES = 40;
const LONGEST_ROW_BACKOFF_MS = 30_000;

/** Ends an attempt early, in a state that is no failure of a request. */
export class Detour extends Error {
  readonly state: UploadState;

  constructor(state: UploadState) {
    super(state.kind);
    this.state = state;
  }
}

export interface TripObserver {
  onPhase(trip: Trip): void;
  onSent(bytes: number): void;
  /** Bytes were hashed, or got further than ever before. */
  onProgress(): void;
  /** The server has taken bytes of this upload. */
  onAccepted(trip: Trip): void;
}

/** One attempt at one upload. */
export class Trip {
  readonly engine: Engine;
  readonly row: UploadRow;
  readonly bucket: Bucket;
  readonly folder: RemoteFolder;
  /** Pause and cancel. A request that can make the file ignores it once it has left, so that its answer is not lost. */
  readonly signal: AbortSignal;
  phase: Phase = 'preparing';
  /** Hashed while hashing, else sent. */
  shownBytes: number;
  /** Sent in this attempt. */
  sentBytes = 0;
  /** Files with this name and hash that the folder holds already, and that answer for other uploads. */
  lookalikeIds: string[] = [];
  readonly #observer: TripObserver;

  constructor(engine: Engine, row: UploadRow, signal: AbortSignal, observer: TripObserver) {
    this.engine = engine;
    this.row = row;
    this.signal = signal;
    this.#observer = observer;
    this.shownBytes = row.confirmed;
    this.bucket = engine.bucketFor(this.binding.connectionId);
    this.folder = this.bucket.folder(this.binding.folder);
  }

  get binding(): Binding {
    return this.engine.batches.binding(this.row.destinationId);
  }

  get work(): Work {
    return this.row.work;
  }

  /** Uploads that share this could take each other's stored file for their own, so they take turns at the critical steps. */
  twinKey(sha256: string): string {
    const { connectionId, folder } = this.binding;
    return `${connectionId}/${folder}/${sha256}/${familyOf(this.row.name)}`;
  }

  enter(phase: Phase): void {
    if (phase === this.phase) return;
    if (this.phase === 'hashing') this.shownBytes = this.row.confirmed;
    this.phase = phase;
    this.#observer.onPhase(this);
  }

  noteHashed(bytes: number): void {
    this.shownBytes = bytes;
    this.#observer.onProgress();
  }

  noteSent(bytes: number): void {
    this.sentBytes += bytes;
    this.shownBytes = Math.min(this.row.size, this.shownBytes + bytes);
    this.#observer.onSent(bytes);
    if (this.shownBytes <= (this.work.furthest ?? 0)) return;
    this.work.furthest = this.shownBytes;
    this.#observer.onProgress();
  }

  noteAccepted(): void {
    this.work.failures = undefined;
    this.bucket.gate.noteProgress();
    this.#observer.onProgress();
    this.#observer.onAccepted(this);
  }

  setExtent(size: number, confirmed: number): void {
    if (size === this.row.size && confirmed === this.row.confirmed) return;
    Object.assign(this.row, { size, confirmed });
    this.engine.uploads.saveExtent(this.row);
  }

  log(message: string, level: 'debug' | 'warn' | 'error' = 'debug'): void {
    this.engine.logger[level](`${this.row.name}: ${message}`);
    this.work.log = [...(this.work.log ?? []).slice(1 - LOG_LINES), { at: this.engine.clock.now(), message }];
  }

  /** Resolves once the work record is on disk. */
  async save(): Promise<void> {
    this.engine.uploads.saveWork(this.row);
    await this.engine.database.durable();
  }

  /** Waits longer each time, until the server takes bytes again. */
  waitingFor(cause: Problem, longestMs = LONGEST_ROW_BACKOFF_MS): UploadState & { kind: 'waiting' } {
    const { clock } = this.engine;
    this.work.failures = (this.work.failures ?? 0) + 1;
    return {
      kind: 'waiting',
      problem: cause,
      retryAt: clock.now() + backoffMs(clock, this.work.failures, longestMs),
    };
  }

  /** Goes back to the first byte, and says why. */
  startOver(code: ProblemCode, detail?: string): Detour {
    this.work.setback = problem(code, {}, detail);
    this.setExtent(this.row.size, 0);
    return new Detour(this.waitingFor(this.work.setback));
  }
}
