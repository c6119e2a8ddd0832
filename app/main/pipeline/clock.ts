export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Gives a function that calls it off. A delay of 0 runs after the I/O that is ready now. */
  after(delayMs: number, callback: () => void): () => void;
  random(): number;
}

export const systemClock: Clock = {
  now: Date.now,
  after(delayMs, callback) {
    if (delayMs <= 0) {
      const immediate = setImmediate(callback);
      return () => clearImmediate(immediate);
    }
    const timer = setTimeout(callback, delayMs);
    return () => clearTimeout(timer);
  },
  random: Math.random,
};

/** Stops waiting when the signal aborts; what is waited for goes on. */
export function abortable<Value>(promise: Promise<Value>, signal: AbortSignal | undefined): Promise<Value> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal.reason as Error);
    if (signal.aborted) onAbort();
    else signal.addEventListener('abort', onAbort);
    void promise.then(resolve, reject).then(() => signal.removeEventListener('abort', onAbort));
  });
}

export async function sleep(clock: Clock, delayMs: number, signal: AbortSignal | undefined): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const callOff = clock.after(delayMs, resolve);
  await abortable(promise, signal).finally(callOff);
}

/** Doubles from a quarter of a second up to `maxMs`, with jitter. */
export function backoffMs(clock: Clock, failures: number, maxMs: number): number {
  return Math.min(maxMs, 250 * 2 ** (failures - 1)) * (0.6 + 0.4 * clock.random());
}
