import type { Limits } from '../../app/main/pipeline/limits.ts';

/** Files of tens of bytes take every route, with up to six chunks in flight. */
export const LIMITS: Limits = { smallFile: 8, singleRequest: 24, minChunk: 8, maxChunk: 16, inFlight: 80 };

const BEGINNING = Date.UTC(2030, 0, 1);
const EVENTS_PER_TURN = 32;
const MAX_EVENTS = 200_000;

export type Rule =
  | 'whole'
  | 'once'
  | 'confirmed bytes stay'
  | 'nothing is forgotten'
  | 'it never hangs'
  | 'bytes in flight'
  | 'one complete at a time'
  | 'deletes only what is wrong'
  | 'no session left open'
  | 'no timer when idle'
  | 'no uncaught error';

export class Violation extends Error {
  readonly rule: Rule;

  constructor(rule: Rule, message: string) {
    super(message);
    this.rule = rule;
  }
}

interface Timer {
  at: number;
  run: (() => void) | undefined;
}

/** Time and chance. Everything that happens in a run is an event here, so a seed decides all of it. */
export class World {
  now = BEGINNING;
  violation: Violation | undefined;
  /** Called as `log?.(…)`, so that a run without a trace builds no text. */
  readonly log: ((line: string) => void) | undefined;
  /** The next to run is last. */
  readonly #timers: Timer[] = [];
  #state: number;
  #events = 0;

  constructor(seed: number, trace?: (line: string) => void) {
    this.#state = Math.imul(seed, 0x2c1b3c6d);
    this.log =
      trace && ((line) => trace(`${((this.now - BEGINNING) / 1000).toFixed(3).padStart(9)}  ${line}`));
  }

  /** A counter through an integer hash. */
  random(): number {
    let bits = (this.#state = (this.#state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.random() < probability;
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.random() * (most - least + 1));
  }

  /** As likely within 1–10 ms as within 1–10 s, since races are at every scale. */
  span(longestMs: number): number {
    return Math.floor(longestMs ** this.random());
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)] as Item;
  }

  after(delayMs: number, run: () => void): () => void {
    const timer: Timer = { at: this.now + Math.max(0, Math.ceil(delayMs)), run };
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
    return () => (timer.run = undefined);
  }

  fail(rule: Rule, message: string): void {
    this.violation ??= new Violation(rule, message);
  }

  /** Gives true when nothing is left to happen, and false when the time is up first. Throws the first violation. */
  async runFor(durationMs: number): Promise<boolean> {
    const end = this.now + durationMs;
    const { promise, resolve } = Promise.withResolvers<void>();
    let isOver = false;
    const step = (): void => void (isOver ||= !this.#runNext(end));
    // Node settles all promises between two immediates, and reports the rejections that nobody handled.
    const turn = (): void => {
      if (isOver) return resolve();
      for (let count = 0; count < EVENTS_PER_TURN; count += 1) setImmediate(step);
      setImmediate(turn);
    };
    turn();
    await promise;
    if (this.violation) throw this.violation;
    if (this.#timers.length > 0) this.now = end;
    return this.#timers.length === 0;
  }

  #runNext(end: number): boolean {
    while (this.#timers.length > 0 && !this.#timers.at(-1)?.run) this.#timers.pop();
    const timer = this.#timers.at(-1);
    if (!timer || timer.at > end || this.violation) return false;
    this.#timers.pop();
    this.now = timer.at;
    if ((this.#events += 1) > MAX_EVENTS) this.fail('it never hangs', 'the queue spins');
    try {
      timer.run?.();
    } catch (error) {
      this.fail('no uncaught error', String((error as Error).stack));
    }
    return true;
  }
}
