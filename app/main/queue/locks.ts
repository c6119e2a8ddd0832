import { abortable } from '../pipeline/clock.ts';

/** One holder per key, in order of arrival. */
export class Locks {
  readonly #tails = new Map<string, Promise<void>>();

  /** Gives the function that releases the lock. */
  async acquire(key: string, signal: AbortSignal): Promise<() => void> {
    signal.throwIfAborted();
    const before = this.#tails.get(key);
    const { promise, resolve: release } = Promise.withResolvers<void>();
    const tail = before ? before.then(() => promise) : promise;
    this.#tails.set(key, tail);
    void tail.then(() => this.#tails.get(key) === tail && this.#tails.delete(key));
    try {
      if (before) await abortable(before, signal);
    } catch (error) {
      release();
      throw error;
    }
    return release;
  }

  async holding<Value>(key: string, signal: AbortSignal, work: () => Value | Promise<Value>): Promise<Value> {
    const release = await this.acquire(key, signal);
    try {
      return await work();
    } finally {
      release();
    }
  }
}
