import { FULL_ACCESS, type BucketCheck } from '../../shared/entities.ts';
import { ProblemError } from '../../shared/problem.ts';
import { problemOf } from '../pipeline/classify.ts';
import type { Clock } from '../pipeline/clock.ts';
import type { Limits } from '../pipeline/limits.ts';
import { Link } from '../pipeline/link.ts';
import type { S5wApi } from '../s5w/api.ts';
import { concernsConnection, Gate } from './gate.ts';
import { Recent } from './recent.ts';
import { RemoteFolder } from './remote-folder.ts';

/** What is known of the bucket behind one address and token. A new token gets a new one. */
export class Bucket {
  readonly api: S5wApi;
  readonly link: Link;
  readonly check: Recent<BucketCheck>;
  readonly gate: Gate;
  /** The sizes of the files that are being made right now, by upload. */
  readonly making = new Map<number, number>();
  /** By the last check, less what we have stored since. */
  freeBytes = Infinity;
  /** The server has refused for the quota, and no room has come free since. */
  isFull = false;
  hasAnswered = false;
  onGateClosed: () => void = () => {};
  readonly #folders = new Map<string | null, RemoteFolder>();
  readonly #clock: Clock;
  readonly #signal: AbortSignal;
  #storedBytes = 0;

  constructor(api: S5wApi, clock: Clock, limits: Limits, signal: AbortSignal) {
    this.api = api;
    this.#clock = clock;
    this.#signal = signal;
    this.link = new Link(clock, limits, () => api.roundTripMs);
    this.check = new Recent(clock, () => this.#askCheck());
    this.gate = new Gate(clock, () => {
      this.forgetAnswers();
      return this.check.since(clock.now());
    });
  }

  folder(name: string | null): RemoteFolder {
    let folder = this.#folders.get(name);
    if (!folder)
      this.#folders.set(name, (folder = new RemoteFolder(this.api, name, this.#clock, this.#signal)));
    return folder;
  }

  /** To be called before the failed request's slot is released, so that no waiting upload takes it. */
  noteFailure(error: unknown): void {
    if (!concernsConnection(problemOf(error))) return;
    this.gate.close(error);
    this.onGateClosed();
  }

  noteStored(bytes: number): void {
    this.freeBytes -= bytes;
    this.#storedBytes += bytes;
  }

  forgetAnswers(): void {
    this.check.forget();
    for (const folder of this.#folders.values()) folder.visibility.forget();
  }

  forgetListings(): void {
    for (const folder of this.#folders.values()) folder.forgetIndex();
  }

  async #askCheck(): Promise<BucketCheck> {
    const storedBefore = this.#storedBytes;
    const check = await this.api.check({ signal: this.#signal });
    this.hasAnswered = true;
    if (check.access.id < FULL_ACCESS) throw new ProblemError('token-read-only');
    const freeBytes = check.bytes.free - (this.#storedBytes - storedBefore);
    if (freeBytes > this.freeBytes) this.isFull = false;
    this.freeBytes = freeBytes;
    return check;
  }
}
