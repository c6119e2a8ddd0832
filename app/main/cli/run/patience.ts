import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration } from '../../../shared/format.ts';
import { describeProblem, kindOf, mayPass, type Problem, type Result } from '../../../shared/problem.ts';
import { isUnreachable } from '../causes.ts';
import type { Context } from '../context.ts';
import type { KnownServer } from '../known-servers.ts';

const TICK_MS = 250;
const UNKNOWN_SERVER_MS = 20_000;
const REPEAT_NOTE_MS = 60_000;
const LONGEST_PAUSE_MS = 15_000;

export interface PatienceOptions {
  /** Seconds. Once the user has named a time, even a server that never answered gets all of it. */
  giveUpAfter?: number;
  quiet?: boolean;
}

/** Decides how long a command waits without progress, and says what it waits for. */
export class Patience {
  /** What has stood in the way since the last progress. */
  obstacle: Problem | undefined;
  readonly #context: Context;
  readonly #server: KnownServer;
  readonly #options: PatienceOptions;
  readonly #limitMs: number;
  readonly #notedAt = new Map<string, number>();
  readonly #givingUp = new AbortController();
  #ticker: NodeJS.Timeout | undefined;
  #idleMs = 0;

  constructor(context: Context, server: KnownServer, options: PatienceOptions, usualSeconds: number) {
    this.#context = context;
    this.#server = server;
    this.#options = options;
    this.#limitMs = (options.giveUpAfter ?? usualSeconds) * 1000;
    // Counting ticks, not reading the clock, keeps a laptop's sleep from using up the time.
    this.#ticker = setInterval(() => this.#tick(), TICK_MS).unref();
  }

  get gaveUp(): AbortSignal {
    return this.#givingUp.signal;
  }

  progressed(): void {
    this.#idleMs = 0;
    this.obstacle = undefined;
  }

  serverAnswered(): void {
    this.#server.answered();
  }

  waitsFor(obstacle: Problem, retryAt: number | null): void {
    this.obstacle = obstacle;
    if (kindOf(obstacle) === 'needs-user') return;
    const now = performance.now();
    const isNews = now - (this.#notedAt.get(obstacle.code) ?? -Infinity) > REPEAT_NOTE_MS;
    if (!isNews || this.#options.quiet || retryAt === null) return;
    this.#notedAt.set(obstacle.code, now);
    const pause = formatDuration((retryAt - Date.now()) / 1000);
    const limit = Number.isFinite(this.#allowedMs())
      ? `, and giving up after ${formatDuration(this.#allowedMs() / 1000)} without progress`
      : '';
    // A wrong address gets its one sentence at the end.
    const cause = this.#suspectsAddress()
      ? 'No S5W server has answered at this address yet.'
      : describeProblem(obstacle);
    this.#context.output.note(`${cause} Trying again in ${pause}${limit}.`);
  }

  /** Repeats a request that is safe to repeat, for as long as its problem may pass. */
  async insist<Value>(request: () => Promise<Result<Value>>): Promise<Result<Value>> {
    const signal = AbortSignal.any([this.#context.signal, this.gaveUp]);
    for (let pauseMs = 500; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
      const result = await request();
      if (result.ok) this.serverAnswered();
      if (result.ok || !mayPass(result.problem)) return result;
      this.waitsFor(result.problem, Date.now() + pauseMs);
      if (!(await sleep(pauseMs, true, { signal }).catch(() => false))) return result;
    }
  }

  #suspectsAddress(): boolean {
    if (this.#server.hasAnswered || this.#options.giveUpAfter !== undefined) return false;
    return this.obstacle !== undefined && isUnreachable(this.obstacle);
  }

  #allowedMs(): number {
    return this.#suspectsAddress() ? UNKNOWN_SERVER_MS : this.#limitMs;
  }

  #tick(): void {
    this.#idleMs += TICK_MS;
    if (this.#idleMs >= this.#allowedMs()) this.#givingUp.abort();
    const waitsForEver = this.#limitMs === Infinity && this.#server.hasAnswered;
    if (waitsForEver || this.gaveUp.aborted) clearInterval(this.#ticker);
  }
}
