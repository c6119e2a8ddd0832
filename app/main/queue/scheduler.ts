import type { Bucket } from './bucket.ts';
import type { Engine } from './engine.ts';
import { LONGEST_BACKOFF_MS } from './gate.ts';
import { Job, type JobObserver } from './job.ts';
import { StorageError, unlessUnwritable } from './store/database.ts';
import type { UploadRow } from './store/upload-row.ts';
import { WEIGHTS } from './store/upload-table.ts';

/** Small files that are read and hashed ahead, so that a free slot never waits for the disk. */
const SMALL_AHEAD = 24;
const MAX_LARGE = 4;
/** Cancellations and quiet tries at once. */
const MAX_CHORES = 16;
const DUE_PER_ROUND = 500;

type Kind = (typeof WEIGHTS)[keyof typeof WEIGHTS] | 'chore';

/** Decides which uploads run. It holds no timer while there is nothing to wait for. */
export class Scheduler {
  readonly jobs = new Map<number, Job>();
  onRound: () => void = () => {};
  readonly #engine: Engine;
  readonly #observer: JobObserver;
  readonly #running = new Map<Bucket, Record<Kind, number>>();
  #isPaused = false;
  #isHalted = true;
  #callOffRound: (() => void) | undefined;
  #isRoundNear = false;
  #tryHeldAt: number | undefined;
  #turn = 0;

  constructor(engine: Engine, observer: JobObserver) {
    this.#engine = engine;
    this.#observer = observer;
  }

  get isPaused(): boolean {
    return this.#isPaused;
  }

  start(): void {
    this.#isHalted = false;
    this.poke();
  }

  /** Stops every job, and starts none until `start`. */
  async halt(): Promise<void> {
    this.#isHalted = true;
    this.#callOffRound?.();
    this.#isRoundNear = false;
    const jobs = [...this.jobs.values()];
    for (const job of jobs) job.stop();
    await Promise.allSettled(jobs.map(({ ended }) => ended));
  }

  setPaused(isPaused: boolean): void {
    this.#isPaused = isPaused;
    if (isPaused) for (const job of this.jobs.values()) if (!job.isCancelling) job.stop();
    this.poke();
  }

  tryHeldNow(): void {
    this.#tryHeldAt = 0;
    this.poke();
  }

  /** Something changed that may let an upload start. */
  poke(): void {
    if (this.#isHalted || this.#isRoundNear) return;
    this.#isRoundNear = true;
    this.#roundAfter(0);
  }

  #roundAfter(delayMs: number): void {
    this.#callOffRound?.();
    this.#callOffRound = this.#engine.clock.after(delayMs, () => {
      this.#isRoundNear = false;
      unlessUnwritable(() => this.#round());
    });
  }

  #round(): void {
    const { clock, uploads } = this.#engine;
    const now = clock.now();
    for (const bucket of this.#running.keys()) if (!bucket.gate.isOpen) this.#holdBack(bucket);
    const wakeTimes = [
      this.#startDue(now),
      ...(this.#isPaused ? [] : [this.#tryHeld(now), ...this.#startQueued(now)]),
      uploads.nextDueAfter(now),
    ];
    const wakeAt = Math.min(...wakeTimes.map((at) => at ?? Infinity));
    // Timers stand still while the machine sleeps, so a long wait is looked at again from time to time.
    if (wakeAt < Infinity && !this.#isRoundNear && !this.#isHalted)
      this.#roundAfter(Math.min(60_000, Math.max(1, wakeAt - now)));
    this.onRound();
  }

  /** Sends the uploads that have passed a closed gate back to wait. A large file under way stops only if the server asks. */
  #holdBack(bucket: Bucket): void {
    const isThrottled = bucket.gate.hold?.problem.code === 'throttled';
    for (const job of this.jobs.values()) {
      const { phase, row, bucket: itsBucket } = job.trip;
      if (itsBucket !== bucket || job.isQuiet || job.isCancelling) continue;
      const isAboutToSend = phase === 'preparing' && row.size <= this.#engine.limits.singleRequest;
      if (isAboutToSend || (isThrottled && phase === 'sending')) job.stop();
    }
  }

  #startDue(now: number): number | undefined {
    const { uploads } = this.#engine;
    const due = uploads.due(now, DUE_PER_ROUND).filter(({ id }) => !this.jobs.has(id));
    let hasMoved = false;
    for (const row of due) {
      const bucket = this.#bucketOf(row.destinationId);
      if (row.state.kind === 'waiting') uploads.setState(row.id, { kind: 'queued' });
      else if (row.state.kind === 'unconfirmed' && this.#isPaused) uploads.setState(row.id, row.state);
      else if (this.#countsOf(bucket).chore < MAX_CHORES) this.#launch(row, bucket, 'chore');
      else continue;
      hasMoved = true;
    }
    return hasMoved && due.length > DUE_PER_ROUND / 2 ? now : undefined;
  }

  /** One upload per cause finds out whether it is mended, and then releases the others. */
  #tryHeld(now: number): number | undefined {
    const { uploads } = this.#engine;
    if (!uploads.tallies.hasHeld()) return (this.#tryHeldAt = undefined);
    this.#tryHeldAt ??= now + LONGEST_BACKOFF_MS;
    if (now < this.#tryHeldAt) return this.#tryHeldAt;
    for (const { id } of uploads.heldCauses()) {
      const row = uploads.get(id);
      if (row && !this.jobs.has(id)) this.#launch(row, this.#bucketOf(row.destinationId), 'chore');
    }
    return (this.#tryHeldAt = now + LONGEST_BACKOFF_MS);
  }

  #startQueued(now: number): (number | undefined)[] {
    const destinations = this.#engine.uploads.queuedByDestination();
    this.#turn += 1;
    // Each round begins with another destination, so that they share a connection.
    return destinations.map((_, at) => {
      const { destinationId } = destinations[(at + this.#turn) % destinations.length] as {
        destinationId: number;
      };
      const bucket = this.#bucketOf(destinationId);
      const { gate } = bucket;
      if (gate.isOpen) this.#fill(destinationId, bucket);
      else if ((gate.probeAt ?? Infinity) <= now) void gate.probe().then(() => this.poke());
      return gate.probeAt;
    });
  }

  #fill(destinationId: number, bucket: Bucket): void {
    const { small, heavy } = bucket.link.widths;
    const counts = this.#countsOf(bucket);
    // One more than can be sent, so that the next file is hashed meanwhile.
    const wanted = [
      [WEIGHTS.small, small + SMALL_AHEAD],
      [WEIGHTS.medium, heavy + 1],
      [
        WEIGHTS.large,
        Math.min(MAX_LARGE, heavy + 1) + Math.min(MAX_LARGE, heavy - 1, this.#nearlySent(bucket)),
      ],
    ] as const;
    for (const [weight, most] of wanted) {
      if (counts[weight] >= most) continue;
      // A row that was paused and resumed may still have its old job; that job's end brings another round.
      for (const row of this.#engine.uploads.nextQueued(destinationId, weight, most - counts[weight])) {
        if (!this.jobs.has(row.id)) this.#launch(row, bucket, weight);
      }
    }
  }

  /** Large files that share a link end together, so their successors must be hashed and opened before that. */
  #nearlySent(bucket: Bucket): number {
    const { singleRequest, inFlight } = this.#engine.limits;
    return [...this.jobs.values()].filter(
      ({ trip: { row, bucket: itsBucket } }) =>
        itsBucket === bucket &&
        row.size > singleRequest &&
        row.confirmed > 0 &&
        row.size - row.confirmed < inFlight / 2,
    ).length;
  }

  #launch(row: UploadRow, bucket: Bucket, kind: Kind): void {
    const job = new Job(this.#engine, row, this.#observer);
    const counts = this.#countsOf(bucket);
    bucket.onGateClosed = () => this.#holdBack(bucket);
    counts[kind] += 1;
    this.jobs.set(row.id, job);
    // Any other error is a bug, and ends the worker; the service restarts it from what is on disk.
    void job.ended
      .catch((error: unknown) => {
        if (!(error instanceof StorageError)) throw error;
      })
      .then(() => {
        counts[kind] -= 1;
        this.jobs.delete(row.id);
        this.poke();
      });
  }

  #bucketOf(destinationId: number): Bucket {
    return this.#engine.bucketFor(this.#engine.batches.binding(destinationId).connectionId);
  }

  #countsOf(bucket: Bucket): Record<Kind, number> {
    let counts = this.#running.get(bucket);
    if (!counts) this.#running.set(bucket, (counts = { 0: 0, 1: 0, 2: 0, chore: 0 }));
    return counts;
  }
}
