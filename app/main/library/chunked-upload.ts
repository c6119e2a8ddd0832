import type { StoredFile } from '../../shared/entities.ts';
import { Bandwidth } from '../pipeline/bandwidth.ts';
import { aftermathOf } from '../pipeline/classify.ts';
import { sleep, systemClock as clock } from '../pipeline/clock.ts';
import { completeTimeoutMs, SERVER_TIME_LIMIT_MS } from '../pipeline/limits.ts';
import type { Link } from '../pipeline/link.ts';
import { sendChunks } from '../pipeline/send-chunks.ts';
import type { Source } from '../pipeline/source.ts';
import type { S5wApi } from '../s5w/api.ts';
import {
  ApiError,
  ConflictError,
  isGone,
  NotFoundError,
  TransportError,
  UploadInterruptedError,
  UploadUnconfirmedError,
} from '../s5w/errors.ts';
import type { Logger } from '../s5w/logger.ts';
import type { UploadSession } from '../s5w/upload-session.ts';
import type { ProgressOptions } from './options.ts';

export const ATTEMPTS = 3;
/** Below this round trip one connection fills the link. */
const LONG_ROUND_TRIP_MS = 20;

export interface ChunkedContext {
  api: S5wApi;
  link: Link;
  logger: Logger;
  connections: number;
  /** When an unanswered `complete` can no longer be running, by upload id. It outlasts a call, for `resume`. */
  completeSettlesAt: Map<string, number>;
}

export function isPassing(error: unknown): error is Error {
  return (
    error instanceof TransportError ||
    (error instanceof ApiError && (error.status === 429 || (error.status >= 500 && error.status !== 501)))
  );
}

export function pauseAfter(failures: number): number {
  return 1000 * 2 ** (failures - 1);
}

/** The specification's way through one session: the chunk loop, recovery by asking the server, and `complete`. */
export class ChunkedUpload {
  readonly #context: ChunkedContext;
  readonly #options: ProgressOptions;
  readonly #signal: AbortSignal;
  #session: UploadSession;
  #failures = 0;

  constructor(context: ChunkedContext, session: UploadSession, options: ProgressOptions) {
    this.#context = context;
    this.#session = session;
    this.#options = options;
    this.#signal = options.signal ?? new AbortController().signal;
  }

  async send(source: Source): Promise<StoredFile> {
    const { api, link, connections } = this.#context;
    const { chunkSize, offset, size } = this.#session;
    this.#options.onProgress?.(offset, size);
    while (!this.#session.isComplete()) {
      try {
        await sendChunks({
          api,
          link,
          clock,
          source,
          bandwidth: new Bandwidth(clock),
          session: this.#session,
          signal: this.#signal,
          chunkSize: () => chunkSize,
          maxInFlight: (api.roundTripMs ?? 0) < LONG_ROUND_TRIP_MS ? 1 : connections,
          onConfirmed: (session) => this.#advance(session),
        });
      } catch (error) {
        this.#signal.throwIfAborted();
        if (isPassing(error) || error instanceof ConflictError) await this.#recover(error);
        else await this.#giveUp(error);
      }
    }
    return this.#finish();
  }

  #advance(session: UploadSession): void {
    const hasGrown = session.offset > this.#session.offset;
    this.#session = session;
    if (!hasGrown) return;
    this.#failures = 0;
    this.#options.onProgress?.(session.offset, session.size);
  }

  async #recover(error: Error): Promise<void> {
    const { logger } = this.#context;
    const { id, offset, size } = this.#session;
    this.#failures += 1;
    if (this.#failures >= ATTEMPTS) throw this.#interrupted(error);
    const pauseMs = pauseAfter(this.#failures);
    logger.warn(
      `upload ${id}: chunk at ${offset} failed (attempt ${this.#failures}/${ATTEMPTS}), retry in ${pauseMs} ms: ${error.message}`,
    );
    await sleep(clock, pauseMs, this.#signal);
    const session = await this.#askServer();
    if (typeof session === 'string') return;
    logger.debug(`upload ${id}: the server holds ${session.offset} of ${size} bytes, continuing`);
    this.#advance(session);
  }

  async #finish(): Promise<StoredFile> {
    const { api, logger, completeSettlesAt } = this.#context;
    const { id, name, size } = this.#session;
    await this.#waitOutEarlierComplete(new Error('the answer to an earlier complete was lost'), 0);
    for (let attempt = 1; ; attempt += 1) {
      this.#signal.throwIfAborted();
      try {
        const file = await api.completeUpload(id, {
          signal: this.#signal,
          answerTimeoutMs: completeTimeoutMs(size),
        });
        logger.debug(`upload ${id} completed: ${name} → file ${file.id}`);
        return file;
      } catch (error) {
        if (aftermathOf(error) === 'running') completeSettlesAt.set(id, clock.now() + SERVER_TIME_LIMIT_MS);
        this.#signal.throwIfAborted();
        // An earlier attempt ended late, and closed the session.
        if (attempt > 1 && error instanceof NotFoundError) throw this.#unconfirmed(error);
        if (!isPassing(error)) return this.#giveUp(error);
        if ((await this.#askServer()) === 'gone') throw this.#unconfirmed(error);
        if (attempt === ATTEMPTS) throw this.#interrupted(error);
        const pauseMs = Math.max(pauseAfter(attempt), (completeSettlesAt.get(id) ?? 0) - clock.now());
        logger.warn(
          `upload ${id}: completing failed (attempt ${attempt}/${ATTEMPTS}), retry in ${pauseMs} ms: ${error.message}`,
        );
        await this.#waitOutEarlierComplete(error, pauseMs);
      }
    }
  }

  /** Two `complete` calls at once make two files, and a live session does not prove that the first has stopped. */
  async #waitOutEarlierComplete(error: Error, pauseMs: number): Promise<void> {
    const { completeSettlesAt } = this.#context;
    const settlesAt = completeSettlesAt.get(this.#session.id);
    if (settlesAt === undefined) return sleep(clock, pauseMs, this.#signal);
    do {
      await sleep(clock, Math.min(3000, settlesAt - clock.now()), this.#signal);
      if ((await this.#askServer()) === 'gone') throw this.#unconfirmed(error);
    } while (clock.now() < settlesAt);
    completeSettlesAt.delete(this.#session.id);
  }

  async #askServer(): Promise<UploadSession | 'gone' | 'unknown'> {
    try {
      return await this.#context.api.getUpload(this.#session.id, { signal: this.#signal });
    } catch (error) {
      this.#signal.throwIfAborted();
      return isGone(error) ? 'gone' : 'unknown';
    }
  }

  /** The same bytes would meet the same refusal, so the session is freed. */
  async #giveUp(error: unknown): Promise<never> {
    const { api, logger } = this.#context;
    const { id, offset } = this.#session;
    logger.error(`upload ${id} refused at ${offset}: ${(error as Error).message}`);
    await api.abortUpload(id, { signal: this.#signal }).catch(() => {});
    throw error;
  }

  #interrupted(error: Error): UploadInterruptedError {
    const { id, offset, size } = this.#session;
    this.#context.logger.error(
      `upload ${id} interrupted at ${offset} of ${size} after ${ATTEMPTS} attempts: ${error.message}`,
    );
    return new UploadInterruptedError(this.#session, error);
  }

  #unconfirmed(error: Error): UploadUnconfirmedError {
    this.#context.completeSettlesAt.delete(this.#session.id);
    this.#context.logger.error(`upload ${this.#session.id} completed but not confirmed: ${error.message}`);
    return new UploadUnconfirmedError(this.#session, error);
  }
}
