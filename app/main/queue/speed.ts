const SHOWN_SECONDS = 2;
const STEADY_SECONDS = 12;

/** A rate for display, and a steadier one for the time left. */
export class Speed {
  #bytes = 0;
  #sampledAt: number;
  #seconds = 0;
  #shown = 0;
  #steady = 0;

  constructor(now: number) {
    this.#sampledAt = now;
  }

  get bytesPerSecond(): number {
    return Math.round(this.#shown);
  }

  /** `totalBytes` is all that was sent since this began. */
  sample(totalBytes: number, now: number): void {
    const seconds = (now - this.#sampledAt) / 1000;
    if (seconds < 0.05) return;
    const rate = (totalBytes - this.#bytes) / seconds;
    this.#bytes = totalBytes;
    this.#sampledAt = now;
    // The time before the first byte, spent hashing or connecting, is no part of the rate.
    if (totalBytes === 0) return;
    this.#seconds += seconds;
    const weight = (memory: number): number => Math.min(1, seconds / Math.min(this.#seconds, memory));
    this.#shown += (rate - this.#shown) * weight(SHOWN_SECONDS);
    this.#steady += (rate - this.#steady) * weight(STEADY_SECONDS);
  }

  secondsFor(bytes: number): number | null {
    return this.#seconds >= 1 && this.#steady >= 1 ? Math.max(0, bytes) / this.#steady : null;
  }
}
