import { KIB } from '../../shared/format.ts';
import { abortable, type Clock } from './clock.ts';
import type { Limits } from './limits.ts';
import { PIECE_BYTES } from './source.ts';

/** Room for one request. */
export interface Slot {
  /** Restarts the timing, when the request leaves later than the slot was given. */
  begin(): void;
  /** The request was answered well; the time that it took steers the concurrency. */
  succeed(): void;
  release(): void;
}

interface Lane {
  /** How many requests may be in flight. Fractional, so that it can move in small steps. */
  width: number;
  readonly max: number;
  running: number;
  readonly waiting: Set<{ bytes: number; admit: () => void }>;
}

/** A connection that moves less than this per round trip is held back by the link, not by its own window. */
const LEAST_WINDOW_BYTES = 512 * KIB;
/** A heavy request slower than this gains nothing from a second one that hides the pause between them. */
const SLOW_REQUEST_MS = 2000;
const ONE_CONNECTION_MS = 600_000;
/** A lone request says more about the link than one of many, so the step after it is larger. */
const FIRST_STEP_FACTOR = 2;
const MIN_SMALL_WIDTH = 3;
/** Room for the multipart wrapping, as a share of the smallest chunk. */
const MULTIPART_SHARE = 1 / 1024;

/**
 * What is known of the way to one server, and so how many requests it gets at once. Small files and heavy bodies
 * have a lane each, so neither waits for the other. A lane widens while answers come sooner than a target delay,
 * and narrows when the link or the server makes them late.
 */
export class Link {
  readonly #clock: Clock;
  readonly #limits: Limits;
  readonly #roundTripMs: () => number | undefined;
  readonly #small: Lane = { width: 8, max: 96, running: 0, waiting: new Set() };
  readonly #heavy: Lane = { width: 1, max: 24, running: 0, waiting: new Set() };
  #bytesInFlight = 0;
  /** Of one heavy request, in bytes per millisecond. */
  #rate = 0;
  #bodyLimit = Infinity;
  #objections = 0;
  #oneConnectionUntil = 0;

  constructor(clock: Clock, limits: Limits, roundTripMs: () => number | undefined) {
    this.#clock = clock;
    this.#limits = limits;
    this.#roundTripMs = roundTripMs;
  }

  get widths(): { small: number; heavy: number } {
    return { small: Math.floor(this.#small.width), heavy: Math.floor(this.#heavy.width) };
  }

  /** The largest file for one request. */
  get singleRequestLimit(): number {
    return Math.min(this.#limits.singleRequest, this.#bodyLimit - MULTIPART_SHARE * this.#limits.minChunk);
  }

  /** About a second's worth, or eight round trips', so that a pause or a reset loses little. */
  get chunkSize(): number {
    const wanted = Math.round(this.#rate * Math.max(1000, 8 * (this.#roundTripMs() ?? 0)));
    return Math.max(this.#limits.minChunk, Math.min(wanted, this.#limits.maxChunk, this.#bodyLimit));
  }

  /** Small writes on a slow link, where each one is the only sign of movement. */
  get sliceBytes(): number {
    return this.#rate > 2000 ? PIECE_BYTES : 64 * KIB;
  }

  get mayHoldChunks(): boolean {
    return this.#clock.now() >= this.#oneConnectionUntil;
  }

  async acquire(bytes: number, signal: AbortSignal): Promise<Slot> {
    signal.throwIfAborted();
    const lane = bytes <= this.#limits.smallFile ? this.#small : this.#heavy;
    const { promise, resolve } = Promise.withResolvers<void>();
    const waiter = { bytes, admit: resolve };
    lane.waiting.add(waiter);
    this.#admit();
    try {
      if (lane.waiting.has(waiter)) await abortable(promise, signal);
    } catch (error) {
      if (!lane.waiting.delete(waiter)) this.#leave(lane, bytes);
      throw error;
    }
    let beganAt = this.#clock.now();
    return {
      begin: () => void (beganAt = this.#clock.now()),
      succeed: () => this.#learn(lane, bytes, Math.max(1, this.#clock.now() - beganAt)),
      release: () => this.#leave(lane, bytes),
    };
  }

  /** A request failed in a way that load may have caused. */
  backOff(): void {
    this.#small.width = Math.max(MIN_SMALL_WIDTH, this.#small.width * 0.7);
    this.#heavy.width = Math.max(1, this.#heavy.width * 0.7);
    this.#rate /= 2;
  }

  /** A proxy refused a body of this size. Gives false when it was no larger than the smallest chunk. */
  shrinkBelow(refusedBytes: number): boolean {
    const { minChunk } = this.#limits;
    this.#bodyLimit = Math.min(this.#bodyLimit, Math.max(minChunk, Math.floor(refusedBytes / 2)));
    return refusedBytes > minChunk;
  }

  /** Tells how a chunk that was held back fared. Two objections in a row end holding for a while. */
  noteHeldChunk(outcome: 'accepted' | 'refused' | 'held-too-long'): void {
    this.#objections = outcome === 'accepted' ? 0 : this.#objections + (outcome === 'refused' ? 1 : 2);
    if (this.#objections >= 2) this.#oneConnectionUntil = this.#clock.now() + ONE_CONNECTION_MS;
  }

  #learn(lane: Lane, bytes: number, tookMs: number): void {
    const roundTripMs = this.#roundTripMs() ?? 0;
    const targetMs = 100 + roundTripMs * (2.5 + bytes / LEAST_WINDOW_BYTES);
    const step = Math.max(
      -0.5,
      Math.min(5, targetMs / tookMs - 1) * (lane.width === 1 ? FIRST_STEP_FACTOR : 1),
    );
    const isInUse = lane.running + lane.waiting.size >= lane.width / 2;
    const least = lane === this.#small ? MIN_SMALL_WIDTH : tookMs / lane.running < SLOW_REQUEST_MS ? 2 : 1;
    if (step < 0 || isInUse) lane.width = Math.max(least, Math.min(lane.max, lane.width + step));
    if (lane === this.#heavy) this.#rate = bytes / tookMs;
  }

  #leave(lane: Lane, bytes: number): void {
    lane.running -= 1;
    this.#bytesInFlight -= bytes;
    this.#admit();
  }

  #admit(): void {
    const { inFlight, smallFile } = this.#limits;
    for (const lane of [this.#small, this.#heavy]) {
      const room = lane === this.#small ? inFlight : inFlight - 4 * smallFile;
      for (const waiter of lane.waiting) {
        if (lane.running >= Math.floor(lane.width)) break;
        if (this.#bytesInFlight > 0 && this.#bytesInFlight + waiter.bytes > room) break;
        lane.waiting.delete(waiter);
        lane.running += 1;
        this.#bytesInFlight += waiter.bytes;
        waiter.admit();
      }
    }
  }
}
