import type { StoredFile } from '../../../shared/entities.ts';
import { ProblemError } from '../../../shared/problem.ts';
import type { UploadState } from '../../../shared/upload.ts';
import { problemOf } from '../../pipeline/classify.ts';
import { abortable } from '../../pipeline/clock.ts';
import { isProcessableImage } from '../../pipeline/images.ts';
import { ConflictError, ValidationError } from '../../s5w/errors.ts';
import type { FolderIndex } from '../folder-index.ts';
import { claimExisting, claimUnchanged } from './already-there.ts';
import { openContent, type Content } from './content.ts';
import { verifyBucket, verifyDestination } from './destination.ts';
import { resolveLostAnswer, withSecondCopy } from './lost-answer.ts';
import { deleteWrongFile } from './make-file.ts';
import { followOthers } from './same-file.ts';
import { sendChunked } from './send-chunked.ts';
import { sendSingle } from './send-single.ts';
import { abortSession } from './session.ts';
import { Detour, type Trip } from './trip.ts';

const RECENT_CHECK_MS = 10_000;

/** Finishes what earlier attempts left open on the server. Gives the file if one of them made it. */
async function settleEarlierAttempts(
  trip: Trip,
  wanted: 'current-version' | 'any-version',
): Promise<(UploadState & { kind: 'done' }) | undefined> {
  const { work, engine, row } = trip;
  if (!work.made && !work.asks?.length && work.wrongFileId === undefined) return undefined;
  await verifyBucket(trip, engine.clock.now() - RECENT_CHECK_MS);
  await deleteWrongFile(trip);
  // A crash between the two stores: the session was saved, so that `start` made no file.
  if (work.doubt && work.asks?.at(-1)?.request === 'start' && engine.sessions.get(row.key))
    work.doubt = undefined;
  const made = work.made ? await withSecondCopy(trip, work.made) : await resolveLostAnswer(trip, wanted);
  if (!made) return undefined;
  // The file may be the work of a twin or of an earlier request, and then our session is still open.
  work.made = made.file;
  await abortSession(trip);
  return { kind: 'done', ...made };
}

async function learnDestination(trip: Trip, notBefore: number): Promise<FolderIndex> {
  const { engine, row } = trip;
  const index = trip.folder.indexSince(notBefore);
  const backlog = (): number =>
    engine.uploads.queuedByDestination().find(({ destinationId }) => destinationId === row.destinationId)
      ?.count ?? 0;
  const covering = index.cover(row.name, backlog);
  // The destination's own verdict names the cause better than a failed listing does.
  covering.catch(() => {});
  await verifyDestination(trip);
  await abortable(covering, trip.signal);
  return index;
}

async function send(trip: Trip, content: Content, index: FolderIndex): Promise<StoredFile> {
  const { engine, row, work, bucket } = trip;
  const { source } = content;
  const image = row.image && (await abortable(isProcessableImage(source), trip.signal)) ? row.image : null;
  const skipIfThere = async (): Promise<void> => {
    const file = await claimExisting(trip, content, index, image !== null);
    if (!file) return;
    await abortSession(trip);
    throw new Detour(
      file.id === work.foundFileId
        ? { kind: 'done', file }
        : { kind: 'skipped', reason: 'already-there', file },
    );
  };
  if (content.canHashFirst) await skipIfThere();

  const reserved = work.sentName === undefined ? index.reserveName(row.name) : undefined;
  if (reserved && reserved.name !== row.name) work.sentName = reserved.name;
  const file = { name: work.sentName ?? row.name, folder: trip.binding.folder, image };
  const goesInChunks =
    source.size > 0 &&
    (work.chunksOnly ??
      (source.size > bucket.link.singleRequestLimit || engine.sessions.get(row.key) !== undefined));
  try {
    if (goesInChunks)
      return await sendChunked(trip, content, file, async () =>
        content.canHashFirst ? undefined : skipIfThere(),
      );
    await abortSession(trip);
    if (source.fill) await abortable(source.fill(source.size), trip.signal);
    return await sendSingle(trip, content, file);
  } catch (error) {
    if (error instanceof ConflictError && error.message.startsWith('Could not pick a free name')) {
      work.sentName = index.ownName(row.name);
      throw trip.startOver('names-used-up', error.message);
    }
    const isImageRefused = image && error instanceof ValidationError && problemOf(error).code === 'refused';
    throw isImageRefused ? new ProblemError('image-refused', { reason: error.message }) : error;
  } finally {
    reserved?.release();
  }
}

/** One attempt to bring a file to its folder. It ends in a state, or throws what stopped it. */
export async function upload(trip: Trip): Promise<UploadState> {
  const { engine, row } = trip;
  engine.sessions.setDormant(row.key, false);
  const settled = await settleEarlierAttempts(trip, 'current-version');
  if (settled) return settled;

  const learning = learnDestination(trip, Math.max(row.addedAt, await followOthers(trip)));
  learning.catch(() => {});
  const there = await claimUnchanged(trip, learning);
  if (there) return { kind: 'skipped', reason: 'already-there', file: there };
  const content = await openContent(trip);
  try {
    const willNeedHash =
      content.canHashFirst &&
      content.source.size > engine.limits.singleRequest &&
      !engine.sessions.get(row.key);
    if (willNeedHash) content.sha256().catch(() => {});
    const file = await send(trip, content, await learning);
    return { kind: 'done', ...(await withSecondCopy(trip, file)) };
  } finally {
    await content.close();
  }
}

/** Frees the session, and finds out whether the file was made all the same. */
export async function cancel(trip: Trip): Promise<UploadState> {
  await verifyBucket(trip, trip.engine.clock.now() - RECENT_CHECK_MS);
  const { work, engine, row } = trip;
  if (work.asks?.at(-1)?.request === 'start' && engine.sessions.get(row.key)) work.doubt = undefined;
  await abortSession(trip);
  return { kind: 'cancelled', file: (await settleEarlierAttempts(trip, 'any-version'))?.file };
}
