import type { StoredFile } from '../../../shared/entities.ts';
import { problem } from '../../../shared/problem.ts';
import { completeTimeoutMs } from '../../pipeline/limits.ts';
import { sendChunks } from '../../pipeline/send-chunks.ts';
import type { NewFile } from '../../s5w/api.ts';
import { ApiError, ConflictError, isGone, PayloadTooLargeError } from '../../s5w/errors.ts';
import { UploadSession } from '../../s5w/upload-session.ts';
import type { Content } from './content.ts';
import { requireRoom, verifyDestination } from './destination.ts';
import { countMismatch, makeFile, type Sending } from './make-file.ts';
import { ANSWER_TIMEOUT_MS } from './send-single.ts';
import { loseSession, resumeSession, startSession } from './session.ts';
import { Detour, type Trip } from './trip.ts';

/** Before `complete`, the bucket's free space and the folder's visibility are no older than this. */
const FRESH_MS = 1000;

async function sendRest(trip: Trip, content: Content, from: UploadSession): Promise<void> {
  const { engine, bucket, signal } = trip;
  const { api, link } = bucket;
  let session = from;
  let canShrink = true;
  trip.setExtent(session.size, session.offset);
  trip.enter('sending');
  try {
    while (!session.isComplete()) {
      trip.shownBytes = session.offset;
      await sendChunks({
        api,
        link,
        session,
        signal,
        bandwidth: engine.bandwidth,
        clock: engine.clock,
        source: content.source,
        chunkSize: () => link.chunkSize,
        // Under a limit of the user's, more connections would only share the same rate.
        maxInFlight: (engine.bandwidth.limit ?? Infinity) < engine.limits.minChunk ? 1 : Infinity,
        answerTimeoutMs: ANSWER_TIMEOUT_MS,
        onSent: (bytes) => trip.noteSent(bytes),
        onTooLarge: (bytes) => (canShrink = link.shrinkBelow(bytes) && canShrink),
        onConfirmed(confirmed) {
          if (confirmed.offset > session.offset) session = confirmed;
          trip.setExtent(session.size, session.offset);
          trip.noteAccepted();
        },
      });
    }
  } catch (error) {
    if (isGone(error)) throw await loseSession(trip, (error as Error).message);
    // An earlier chunk landed unheard. The next attempt asks the server where it stands.
    if (error instanceof ConflictError)
      throw new Detour(trip.waitingFor(problem('answer-lost', {}, error.message)));
    if (error instanceof PayloadTooLargeError && !error.fromS5w && canShrink)
      throw new Detour(trip.waitingFor(problem('smaller-requests')));
    throw error;
  }
}

/** Every refusal but "not finished" has deleted the upload on the server. */
async function afterRefusedComplete(trip: Trip, error: unknown): Promise<unknown> {
  if (isGone(error)) return loseSession(trip, (error as Error).message);
  if (!(error instanceof ApiError) || !error.fromS5w || ![409, 413, 422, 501].includes(error.status))
    return error;
  if (error.message.startsWith('Upload is not finished'))
    return new Detour(trip.waitingFor(problem('sending-again', {}, error.message)));
  await trip.engine.sessions.remove(trip.row.key);
  trip.setExtent(trip.row.size, 0);
  return /^Upload(ed)? data/.test(error.message) ? countMismatch(trip, error.message) : error;
}

async function complete(
  trip: Trip,
  content: Content,
  file: NewFile,
  { id, size }: UploadSession,
): Promise<StoredFile> {
  const { engine, bucket, row } = trip;
  const sha256 = await content.sha256();
  trip.enter('finishing');
  await verifyDestination(trip, FRESH_MS);
  // A refusal for the quota would lose the data.
  await engine.locks.holding(`room ${trip.binding.connectionId}`, trip.signal, async () => {
    await requireRoom(trip, size, () => 0);
    bucket.making.set(row.id, size);
  });
  let wasAnswered = false;
  const send = async ({ commit, signal }: Sending): Promise<StoredFile> => {
    await commit({ request: 'complete', sha256, isProcessed: Boolean(file.image) });
    const made = await bucket.api.completeUpload(id, { signal, answerTimeoutMs: completeTimeoutMs(size) });
    wasAnswered = true;
    engine.sessions.setDormant(row.key, true);
    return made;
  };
  try {
    const made = await makeFile(trip, content, send, (answer) => answer);
    trip.log(`upload ${id} completed: ${file.name} → file ${made.id}`);
    return made;
  } catch (error) {
    // The server made a file, though a wrong one, and so has closed the session.
    if (wasAnswered) await engine.sessions.remove(row.key);
    throw await afterRefusedComplete(trip, error);
  } finally {
    bucket.making.delete(row.id);
  }
}

/** `beforeComplete` may find that the file is there after all, once a long stream's hash is known. */
export async function sendChunked(
  trip: Trip,
  content: Content,
  file: NewFile,
  beforeComplete: () => Promise<void>,
): Promise<StoredFile> {
  const { engine, signal } = trip;
  // Of two uploads with the same content, the second finds it in the bucket and sends nothing.
  const key =
    content.canHashFirst && !engine.sessions.get(trip.row.key) ? await content.sha256() : trip.row.key;
  return engine.locks.holding(`content ${trip.binding.connectionId} ${key}`, signal, async () => {
    const session = (await resumeSession(trip, content)) ?? (await startSession(trip, content, file));
    if (!(session instanceof UploadSession)) return session;
    await sendRest(trip, content, session);
    await beforeComplete();
    return complete(trip, content, file, session);
  });
}
