import type { S5wApi } from '../s5w/api.ts';
import { ApiError, PayloadTooLargeError, S5wError, TransportError } from '../s5w/errors.ts';
import type { UploadSession } from '../s5w/upload-session.ts';
import { holdLastByte, type Bandwidth } from './bandwidth.ts';
import { abortable, type Clock } from './clock.ts';
import type { Link, Slot } from './link.ts';
import type { Source } from './source.ts';

/** Far below the minute after which proxies commonly drop a request that stands still. */
const MAX_HOLD_MS = 10_000;

export interface ChunkPass {
  api: S5wApi;
  link: Link;
  bandwidth: Bandwidth;
  clock: Clock;
  source: Source;
  session: UploadSession;
  signal: AbortSignal;
  chunkSize: () => number;
  /** The most chunks of this file in flight; the link may allow fewer. */
  maxInFlight: number;
  answerTimeoutMs?: number;
  onConfirmed: (session: UploadSession) => void;
  onSent?: (bytes: number) => void;
  /** A proxy refused a chunk of this size. */
  onTooLarge?: (bytes: number) => void;
}

interface Chunk {
  start: number;
  end: number;
  stop: AbortController;
  /** Resolves once this chunk and all before it are acknowledged. */
  acknowledged: Promise<void>;
}

/** A chunk was given up, or turned away by a proxy, while it waited for its turn. Nothing is wrong with its bytes. */
class HeldChunkDropped extends S5wError {
  readonly why: 'refused' | 'held-too-long';

  constructor(why: HeldChunkDropped['why']) {
    super(why);
    this.why = why;
  }
}

function isProxyObjection(error: unknown): boolean {
  if (error instanceof ApiError)
    return !error.fromS5w && error.status !== 413 && error.retryAfter === undefined;
  return error instanceof TransportError;
}

async function sendChunk(
  pass: ChunkPass,
  { start, end, stop }: Omit<Chunk, 'acknowledged'>,
  slot: Slot,
  turn?: Promise<void>,
): Promise<void> {
  const { api, link, clock, source } = pass;
  const { signal } = stop;
  const length = end - start;
  let isAhead = turn !== undefined;
  const waitForTurn = async (): Promise<void> => {
    const callOff = clock.after(MAX_HOLD_MS, () => stop.abort(new HeldChunkDropped('held-too-long')));
    await abortable(turn ?? Promise.resolve(), signal).finally(callOff);
    isAhead = false;
  };
  try {
    const metering = { sliceBytes: link.sliceBytes, signal, onSent: (bytes: number) => pass.onSent?.(bytes) };
    const metered = pass.bandwidth.meter(source.read(start, end), metering);
    const pieces = turn ? holdLastByte(metered, length, waitForTurn) : metered;
    const options = { signal, answerTimeoutMs: pass.answerTimeoutMs };
    const session = await api.appendChunk(pass.session.id, start, { length, pieces }, options);
    if (session.offset <= start)
      throw new S5wError(`the server accepted a chunk at ${start} but did not move on`);
    slot.succeed();
    if (turn) link.noteHeldChunk('accepted');
    source.release?.(session.offset);
    pass.onConfirmed(session);
  } catch (error) {
    // A chunk that was dropped carries the error of the one before it.
    if (!signal.aborted && error instanceof PayloadTooLargeError && !error.fromS5w) pass.onTooLarge?.(length);
    throw isAhead && isProxyObjection(error) ? new HeldChunkDropped('refused') : error;
  } finally {
    slot.release();
  }
}

/**
 * Sends a file from the server's offset, over as many connections as the link allows. The server handles chunks
 * only in order, so each one travels early and keeps its last byte back until the one before is acknowledged.
 *
 * A failure drops the chunks after it and lets those before it finish. The pass can also end early without an
 * error; either way the caller goes on from the server's offset.
 */
export async function sendChunks(pass: ChunkPass): Promise<void> {
  const { link, source, signal } = pass;
  const inFlight: Chunk[] = [];
  const launching = new AbortController();
  const dropFrom = (start: number, reason: unknown): void => {
    launching.abort(reason);
    for (const chunk of inFlight) if (chunk.start >= start) chunk.stop.abort(reason);
  };
  const onAbort = (): void => dropFrom(0, signal.reason);
  signal.throwIfAborted();
  signal.addEventListener('abort', onAbort);

  let last: Promise<void> = Promise.resolve();
  try {
    for (let start = pass.session.offset; start < source.size;) {
      while (inFlight.length >= (link.mayHoldChunks ? pass.maxInFlight : 1)) await inFlight[0]?.acknowledged;
      const end = Math.min(source.size, start + pass.chunkSize());
      if (source.fill) await abortable(source.fill(end), launching.signal);
      const slot = await link.acquire(end - start, launching.signal);
      const chunk = { start, end, stop: new AbortController() };
      if (launching.signal.aborted) chunk.stop.abort(launching.signal.reason);
      const before = last;
      const sending = sendChunk(pass, chunk, slot, inFlight.length > 0 ? before : undefined);
      sending.catch((error: unknown) => dropFrom(end, error));
      last = Promise.allSettled([before, sending]).then(async () => {
        await before;
        await sending;
        inFlight.shift();
      });
      last.catch(() => {});
      inFlight.push({ ...chunk, acknowledged: last });
      start = end;
    }
    await last;
  } catch (launchError) {
    // The earliest chunk's failure is the cause of all the others.
    const error = await last.then(
      () => launchError,
      (earliest: unknown) => earliest,
    );
    if (!(error instanceof HeldChunkDropped)) throw error;
    link.noteHeldChunk(error.why);
  } finally {
    signal.removeEventListener('abort', onAbort);
  }
}
