import type { StoredFile } from '../../../shared/entities.ts';
import { ProblemError } from '../../../shared/problem.ts';
import { aftermathOf } from '../../pipeline/classify.ts';
import { SERVER_TIME_LIMIT_MS } from '../../pipeline/limits.ts';
import { isGone } from '../../s5w/errors.ts';
import type { Ask } from '../store/upload-row.ts';
import type { Content } from './content.ts';
import { verifyDestination } from './destination.ts';
import type { Trip } from './trip.ts';

const MAX_MISMATCHES = 3;
const MAX_REMEMBERED_ASKS = 8;
const ENDED = new Error('the request has ended');

export type AskFor = Pick<Ask, 'request' | 'sha256' | 'isProcessed'>;

export interface Sending {
  /** To be awaited before the request's last byte leaves. */
  commit: (ask: AskFor) => Promise<void>;
  signal: AbortSignal;
}

export function countMismatch(trip: Trip, detail: string): Error {
  trip.work.mismatches = (trip.work.mismatches ?? 0) + 1;
  trip.engine.ledger.forgetHash(trip.row.path);
  const detour = trip.startOver('sending-again', detail);
  return trip.work.mismatches >= MAX_MISMATCHES ? new ProblemError('hash-mismatch', {}, detail) : detour;
}

/** The only file that the queue ever deletes by itself: one that the answer to its own request showed to be wrong. */
export async function deleteWrongFile(trip: Trip): Promise<void> {
  const { wrongFileId } = trip.work;
  if (wrongFileId === undefined) return;
  await trip.bucket.api.deleteFile(wrongFileId, { signal: trip.signal }).catch((error: unknown) => {
    if (!isGone(error)) throw error;
  });
  trip.work.wrongFileId = undefined;
}

export function recordArrival(
  trip: Trip,
  file: StoredFile,
  ask: Pick<Ask, 'sha256' | 'fingerprint' | 'isProcessed'>,
  how: 'made' | 'found-there',
): void {
  const { engine, row } = trip;
  const arrival = {
    path: row.path,
    name: row.name,
    fingerprint: ask.fingerprint,
    sha256: ask.sha256,
    image: ask.isProcessed ? row.image : null,
  };
  engine.ledger.claim(row.id, file.id, how);
  engine.ledger.rememberArrival(trip.binding, arrival, file.id);
  trip.folder.remember(file);
}

async function accept(trip: Trip, file: StoredFile, ask: Ask): Promise<void> {
  if (!file.deduplicated) trip.bucket.noteStored(file.content.size);
  if (file.content.hash.toLowerCase() === ask.sha256 || (ask.isProcessed && file.processed?.applied)) {
    recordArrival(trip, file, ask, 'made');
    trip.noteAccepted();
    return;
  }
  trip.work.wrongFileId = file.id;
  const outcome = countMismatch(trip, `The server stored ${file.content.hash}, not ${ask.sha256}.`);
  await trip.save();
  await deleteWrongFile(trip);
  throw outcome;
}

/**
 * Sends a request that can make the file. The request is on disk before its last byte leaves, and is struck off
 * only by an answer that tells what happened. So after any failure or crash the next attempt knows to look first.
 */
export async function makeFile<Answer>(
  trip: Trip,
  content: Content,
  send: (sending: Sending) => Promise<Answer>,
  fileOf: (answer: Answer) => StoredFile | null,
): Promise<Answer> {
  const { engine, work, bucket, row } = trip;
  const earlierAsks = work.asks;
  const stop = new AbortController();
  let ask: Ask | undefined;
  let committing: Promise<void> | undefined;
  let unlock: (() => void) | undefined;
  let hasLeft = false;

  const commit = async (askFor: AskFor): Promise<void> => {
    unlock = await engine.locks.acquire(trip.twinKey(askFor.sha256), stop.signal);
    await verifyDestination(trip);
    await content.verifyUnchanged();
    stop.signal.throwIfAborted();
    const repeated = earlierAsks?.find(({ sha256 }) => sha256 === askFor.sha256);
    const latest: Ask = {
      ...askFor,
      size: content.source.size,
      fingerprint: content.fingerprint,
      before: [...new Set([...(repeated?.before ?? []), ...trip.lookalikeIds])],
      isRepeat: repeated !== undefined,
    };
    const others = (earlierAsks ?? []).filter((other) => other !== repeated);
    work.asks = [...others.slice(1 - MAX_REMEMBERED_ASKS), latest];
    work.doubt = { sentAt: engine.clock.now() };
    ask = latest;
    await trip.save();
    stop.signal.throwIfAborted();
    hasLeft = true;
  };
  const onStop = (): void => {
    if (!hasLeft) stop.abort(trip.signal.reason);
  };
  const onShutdown = (): void => stop.abort(engine.shutdown.reason);
  const strikeOff = (): void => void Object.assign(work, { asks: earlierAsks, doubt: undefined });

  trip.signal.throwIfAborted();
  trip.signal.addEventListener('abort', onStop);
  engine.shutdown.addEventListener('abort', onShutdown);
  try {
    let answer: Answer;
    try {
      answer = await send({ commit: (askFor) => (committing = commit(askFor)), signal: stop.signal });
    } catch (error) {
      stop.abort(error);
      await committing?.catch(() => {});
      const aftermath = hasLeft ? aftermathOf(error) : 'nothing';
      if (aftermath === 'nothing') strikeOff();
      else if (work.doubt)
        work.doubt.settlesAt = engine.clock.now() + (aftermath === 'running' ? SERVER_TIME_LIMIT_MS : 0);
      throw error;
    }
    if (!ask || !hasLeft)
      throw new ProblemError(
        'not-s5w',
        { host: bucket.api.host },
        'It answered before the request had ended.',
      );
    strikeOff();
    const file = fileOf(answer);
    if (file) await accept(trip, file, ask);
    return answer;
  } finally {
    stop.abort(ENDED);
    trip.signal.removeEventListener('abort', onStop);
    engine.shutdown.removeEventListener('abort', onShutdown);
    if (!hasLeft) await committing?.catch(() => {}).then(strikeOff);
    bucket.making.delete(row.id);
    unlock?.();
  }
}
