import type { StoredFile } from '../../../shared/entities.ts';
import { kindOf, problem } from '../../../shared/problem.ts';
import { problemOf } from '../../pipeline/classify.ts';
import { abortable } from '../../pipeline/clock.ts';
import { SERVER_TIME_LIMIT_MS } from '../../pipeline/limits.ts';
import { couldBeStoredAs, sharesStem } from '../../pipeline/names.ts';
import type { Engine } from '../engine.ts';
import { STREAM_PATH, type Ask, type UploadRow, type Work } from '../store/upload-row.ts';
import { verifyBucket } from './destination.ts';
import { recordArrival } from './make-file.ts';
import { Detour, type Trip } from './trip.ts';

const LOOK_EVERY_MS = 5000;
const LISTING_PATIENCE_MS = 20_000;
/** A request that a crash cut off may still have been draining from the system's buffers for this long. */
const LONGEST_DRAIN_MS = 600_000;
const SECOND_COPY_ATTEMPTS = 4;

export interface Made {
  file: StoredFile;
  secondCopy?: StoredFile;
}

/** By the row's own name: a session keeps the suffix that it was opened with, whichever one we would give now. */
function isMadeBy({ name }: UploadRow, ask: Ask, file: StoredFile): boolean {
  return (
    file.content.hash.toLowerCase() === ask.sha256 &&
    file.content.size === ask.size &&
    couldBeStoredAs(name, file) &&
    !ask.before?.includes(file.id)
  );
}

/** Whether another upload's unanswered request could have made this file as well. */
function couldBeTwinsWork({ engine, row }: Trip, { sha256 }: Ask, file: StoredFile): boolean {
  return engine.ledger.namesAskingFor(sha256, row.id).some((name) => couldBeStoredAs(name, file));
}

function secondCopyAmong(
  trip: Trip,
  files: StoredFile[],
  ours: StoredFile,
  ask: Ask,
): StoredFile | undefined {
  const { engine, row } = trip;
  const copy = files.find(
    (file) =>
      file.id !== ours.id && isMadeBy(row, ask, file) && !engine.ledger.isClaimed(file.id, row.id, 'anyone'),
  );
  return copy && !couldBeTwinsWork(trip, ask, copy) ? copy : undefined;
}

async function search(trip: Trip): Promise<StoredFile[]> {
  // Every name that we send for this row begins like its own, so one search covers all its asks.
  return abortable(trip.folder.search(trip.row.name), trip.signal).catch((error: unknown) => {
    if (problemOf(error).code === 'folder-missing') return [];
    throw error;
  });
}

export function settlesAt(engine: Engine, doubt: Work['doubt'] | null): number {
  if (!doubt) return 0;
  return (doubt.settlesAt ??=
    Math.min(engine.recoveredAt, doubt.sentAt + LONGEST_DRAIN_MS) + SERVER_TIME_LIMIT_MS);
}

export function keepLooking(trip: Trip, until: number, detail?: string): Detour {
  const waiting = trip.waitingFor(problem('answer-lost', {}, detail), LOOK_EVERY_MS);
  return new Detour({ ...waiting, retryAt: Math.min(waiting.retryAt, until) });
}

/** An outage is waited out. A server that answers, but not with a listing, leaves the upload unconfirmed. */
async function listingFailure(trip: Trip, error: unknown, lookedAt: number): Promise<unknown> {
  const { work, engine } = trip;
  const cause = problemOf(error);
  if (trip.signal.aborted || kindOf(cause) === 'throttled') return error;
  const since = work.listingFailsSince ?? lookedAt;
  work.listingFailsSince = undefined;
  await verifyBucket(trip, engine.clock.now() - 1000);
  work.listingFailsSince = since;
  const giveUpAt = Math.max(settlesAt(engine, work.doubt), since + LISTING_PATIENCE_MS);
  if (engine.clock.now() < giveUpAt) return keepLooking(trip, giveUpAt, cause.detail);
  return new Detour({ kind: 'unconfirmed', problem: problem('listing-failed', {}, cause.detail) });
}

async function lookFor(trip: Trip, ask: Ask, isWanted: boolean): Promise<Made | 'undecided' | undefined> {
  const { engine, row, work } = trip;
  const mayStillLand = engine.clock.now() < settlesAt(engine, work.doubt);
  const files = await search(trip);
  const unclaimed = (file: StoredFile): boolean =>
    !engine.ledger.isClaimed(file.id, row.id, 'its-batch-or-maker');
  const file = files.find((one) => isMadeBy(row, ask, one) && !ask.isProcessed && unclaimed(one));
  if (!file)
    return ask.isProcessed && files.some((one) => sharesStem(row.name, one) && unclaimed(one))
      ? 'undecided'
      : undefined;
  // Robbed of its file, a twin would send again, and ours could still land as a third.
  if (mayStillLand && couldBeTwinsWork(trip, ask, file)) return undefined;
  trip.log(`found ${file.name} (${file.id}) in the folder`);
  if (ask === work.asks?.at(-1)) work.doubt = undefined;
  if (isWanted) {
    recordArrival(trip, file, ask, 'made');
    return { file, secondCopy: ask.isRepeat ? secondCopyAmong(trip, files, file, ask) : undefined };
  }
  // That version arrived whole, but the file has been touched since. The usual way decides whether it differs.
  work.asks = work.asks?.filter((other) => other !== ask);
  work.foundFileId = file.id;
  engine.ledger.claim(row.id, file.id, 'made');
  trip.folder.forgetIndex();
  return undefined;
}

/**
 * Looks in the folder for what an unanswered request may have made. Gives nothing only when it is safe to send
 * again: the file is not there, and the server can no longer be at work on it.
 */
export async function resolveLostAnswer(
  trip: Trip,
  wanted: 'current-version' | 'any-version',
): Promise<Made | undefined> {
  const { engine, row, work } = trip;
  if (!work.asks?.length) return undefined;
  trip.enter('checking');
  const lookedAt = engine.clock.now();
  const until = settlesAt(engine, work.doubt);
  const isAnyWanted = wanted === 'any-version' || row.path === STREAM_PATH;
  const current = isAnyWanted ? undefined : await engine.disk.stat(row.location).catch(() => undefined);
  let isUndecided = false;
  for (const ask of work.asks.toReversed()) {
    const isWanted = !current || current.fingerprint === ask.fingerprint;
    const found = await engine.locks
      .holding(trip.twinKey(ask.sha256), trip.signal, () => lookFor(trip, ask, isWanted))
      .catch(async (error: unknown) => Promise.reject(await listingFailure(trip, error, lookedAt)));
    if (typeof found === 'object') return found;
    isUndecided ||= found === 'undecided' && work.doubt !== undefined;
  }
  work.listingFailsSince = undefined;
  if (work.doubt && lookedAt < until) throw keepLooking(trip, until);
  if (isUndecided) throw new Detour({ kind: 'unconfirmed', problem: problem('image-unconfirmed') });
  if (work.doubt) trip.log('the file is not in the folder, and the server is through with the request');
  work.doubt = undefined;
  trip.enter('preparing');
  return undefined;
}

/** A server's owner can raise its time limit, so an earlier request may have made a file after all. */
export async function withSecondCopy(trip: Trip, file: StoredFile): Promise<Made> {
  const { work, engine } = trip;
  const ask = work.asks?.find((one) => one.sha256 === file.content.hash.toLowerCase());
  if (!ask) return { file };
  work.made = file;
  await trip.save();
  trip.enter('checking');
  try {
    const files = await engine.locks.holding(trip.twinKey(ask.sha256), trip.signal, () => search(trip));
    return { file, secondCopy: secondCopyAmong(trip, files, file, ask) };
  } catch (error) {
    if (trip.signal.aborted) throw error;
    if ((work.failures ?? 0) < SECOND_COPY_ATTEMPTS)
      throw keepLooking(trip, Infinity, problemOf(error).detail);
    trip.log('the folder could not be listed to rule out a second copy', 'warn');
    return { file };
  }
}
