import type { Clock } from '../pipeline/clock.ts';

/** One answer from the server, shared by all who find it recent enough. A failure is not kept. */
export class Recent<Value> {
  readonly #clock: Clock;
  readonly #ask: () => Promise<Value>;
  #latest: { askedAt: number; answer: Promise<Value> } | undefined;

  constructor(clock: Clock, ask: () => Promise<Value>) {
    this.#clock = clock;
    this.#ask = ask;
  }

  since(notBefore: number): Promise<Value> {
    if (this.#latest && this.#latest.askedAt >= notBefore) return this.#latest.answer;
    const latest = { askedAt: this.#clock.now(), answer: this.#ask() };
    latest.answer.catch(() => this.#latest === latest && this.forget());
    this.#latest = latest;
    return latest.answer;
  }

  forget(): void {
    this.#latest = undefined;
  }
}
