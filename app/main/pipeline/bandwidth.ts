import { KIB } from '../../shared/format.ts';
import { sleep, type Clock } from './clock.ts';

/** Time lost between requests is made up for, up to this much, so that the average meets the limit. */
const CREDIT_MS = 200;

/** One rate limit for every body that leaves. */
export class Bandwidth {
  readonly #clock: Clock;
  #limit: number | null = null;
  #freeAt = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get limit(): number | null {
    return this.#limit;
  }

  /** Bytes per second, or `null` for none. */
  setLimit(limit: number | null): void {
    if (limit !== this.#limit) this.#freeAt = this.#clock.now();
    this.#limit = limit;
  }

  /** Passes pieces on in slices of at most `sliceBytes`, no faster than the limit, and counts them. */
  async *meter(
    pieces: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
    {
      sliceBytes,
      signal,
      onSent,
    }: { sliceBytes: number; signal: AbortSignal; onSent: (bytes: number) => void },
  ): AsyncGenerator<Uint8Array> {
    for await (const piece of pieces) {
      for (let at = 0; at < piece.length;) {
        const limit = this.#limit;
        const length = limit ? Math.min(sliceBytes, Math.max(KIB, Math.floor(limit / 20))) : sliceBytes;
        const slice = piece.subarray(at, at + length);
        if (limit) await this.#waitFor((slice.length / limit) * 1000, signal);
        at += slice.length;
        yield slice;
        onSent(slice.length);
      }
    }
  }

  async #waitFor(costMs: number, signal: AbortSignal): Promise<void> {
    const now = this.#clock.now();
    this.#freeAt = Math.max(this.#freeAt, now - CREDIT_MS) + costMs;
    if (this.#freeAt > now) await sleep(this.#clock, this.#freeAt - now, signal);
  }
}

/** Holds the last byte back until `gate` resolves. The server acts on a request only once its whole body is there. */
export async function* holdLastByte(
  pieces: AsyncIterable<Uint8Array>,
  length: number,
  gate: () => Promise<void>,
): AsyncGenerator<Uint8Array> {
  let left = length;
  let last: Uint8Array | undefined;
  for await (const piece of pieces) {
    left -= piece.length;
    if (left === 0) last = Uint8Array.from(piece.subarray(-1));
    const early = left === 0 ? piece.subarray(0, -1) : piece;
    if (early.length > 0) yield early;
  }
  await gate();
  if (last) yield last;
}
