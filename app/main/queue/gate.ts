import { kindOf, type Problem, type ProblemCode } from '../../shared/problem.ts';
import { problemOf, retryAfterMs } from '../pipeline/classify.ts';
import { backoffMs, type Clock } from '../pipeline/clock.ts';

export const LONGEST_BACKOFF_MS = 15_000;

const CONNECTION_PROBLEMS = new Set<ProblemCode>([
  ...([
    'offline',
    'stalled',
    'server-error',
    'not-s5w',
    'throttled',
    'address-invalid',
    'plain-http',
    'certificate',
  ] as const),
  ...(['proxy-refused', 'connection-missing', 'keychain-locked', 'keychain-missing'] as const),
  ...(['token-missing', 'token-invalid', 'token-expired', 'token-disabled', 'token-read-only'] as const),
]);

/** Whether a problem says something about the whole connection, and not just about one upload. */
export function concernsConnection({ code }: Problem): boolean {
  return CONNECTION_PROBLEMS.has(code);
}

/**
 * Makes a connection's uploads back off as one. A failure closes the gate, and no upload starts until a single
 * probe has succeeded. Uploads that are under way go on.
 */
export class Gate {
  readonly #clock: Clock;
  readonly #probe: () => Promise<unknown>;
  #closed: { problem: Problem; retryAt: number; isProbing: boolean } | undefined;
  /** Closings since an upload last made progress. */
  #streak = 0;

  constructor(clock: Clock, probe: () => Promise<unknown>) {
    this.#clock = clock;
    this.#probe = probe;
  }

  get isOpen(): boolean {
    return !this.#closed;
  }

  /** Nothing for a first blip, which the probe may clear at once. */
  get hold(): { problem: Problem; retryAt: number } | undefined {
    return this.#closed && (this.#streak > 1 || kindOf(this.#closed.problem) !== 'passing')
      ? this.#closed
      : undefined;
  }

  /** When `probe` is next due. */
  get probeAt(): number | undefined {
    return this.#closed && !this.#closed.isProbing ? this.#closed.retryAt : undefined;
  }

  close(error: unknown): void {
    const problem = problemOf(error);
    const kind = kindOf(problem);
    if (this.#closed && kind === 'passing') return;
    if (!this.#closed) this.#streak += 1;
    const now = this.#clock.now();
    const backoff =
      this.#streak === 1 && kind === 'passing'
        ? 0
        : backoffMs(this.#clock, this.#streak + (kind === 'passing' ? 0 : 2), LONGEST_BACKOFF_MS);
    const waitMs =
      kind === 'needs-user'
        ? LONGEST_BACKOFF_MS
        : Math.max(retryAfterMs(error, now) ?? backoff, Math.min(backoff, 250));
    this.#closed = { problem, retryAt: Math.max(now + waitMs, this.#closed?.retryAt ?? 0), isProbing: false };
  }

  async probe(): Promise<void> {
    const closed = this.#closed;
    if (!closed) return;
    closed.isProbing = true;
    const failure = await this.#probe().then(
      () => undefined,
      (error: unknown) => ({ error }),
    );
    if (this.#closed !== closed) return;
    this.#closed = undefined;
    if (failure) this.close(failure.error);
  }

  noteProgress(): void {
    if (!this.#closed) this.#streak = 0;
  }

  /** The network may be back. A pause that the server asked for still stands. */
  wake(): void {
    if (!this.#closed || kindOf(this.#closed.problem) === 'throttled') return;
    this.#closed = { ...this.#closed, retryAt: this.#clock.now(), isProbing: false };
    this.#streak = Math.min(this.#streak, 2);
  }
}
