import type { StoredFile } from '../../../shared/entities.ts';
import { ProblemError } from '../../../shared/problem.ts';
import type { NewFile } from '../../s5w/api.ts';
import { isGone } from '../../s5w/errors.ts';
import type { UploadSession } from '../../s5w/upload-session.ts';
import type { SavedSession } from '../queue-port.ts';
import type { Content } from './content.ts';
import { requireRoom } from './destination.ts';
import { makeFile, type Sending } from './make-file.ts';
import { ANSWER_TIMEOUT_MS } from './send-single.ts';
import type { Trip } from './trip.ts';

const MAX_SESSIONS_LOST_AT_COMPLETE = 2;

/** Frees the upload's session on the server, and then forgets it. */
export async function abortSession({ engine, bucket, row, signal }: Trip): Promise<void> {
  const saved = engine.sessions.get(row.key);
  if (!saved) return;
  await bucket.api.abortUpload(saved.sessionId, { signal }).catch((error: unknown) => {
    if (!isGone(error)) throw error;
  });
  await engine.sessions.remove(row.key);
}

/** The server no longer has the session. */
export async function loseSession(trip: Trip, detail: string): Promise<Error> {
  const { engine, row, work } = trip;
  const last = work.asks?.at(-1);
  if (last?.request === 'complete') {
    work.lostSessions = (work.lostSessions ?? 0) + 1;
    // Still looked for, but not counted again.
    last.request = 'start';
  }
  const detour = trip.startOver('session-lost', detail);
  await engine.sessions.remove(row.key);
  return (work.lostSessions ?? 0) >= MAX_SESSIONS_LOST_AT_COMPLETE
    ? new ProblemError('server-time-limit')
    : detour;
}

/** A file that was only touched, or whose drive came back under another device number, keeps its session. */
async function carriesSameBytes(saved: SavedSession, content: Content): Promise<boolean> {
  if (saved.size !== content.source.size) return false;
  return saved.sha256 === null
    ? saved.fingerprint === content.fingerprint
    : saved.sha256 === (await content.sha256());
}

/** The saved session at the server's offset, if it is for this very content. */
export async function resumeSession(trip: Trip, content: Content): Promise<UploadSession | undefined> {
  const { engine, row, bucket, signal } = trip;
  const saved = engine.sessions.get(row.key);
  if (!saved) return undefined;
  if (saved.sha256 !== null && saved.fingerprint === content.fingerprint && !trip.work.changes)
    content.learnHash(saved.sha256);
  if (!(await carriesSameBytes(saved, content))) {
    await abortSession(trip);
    trip.log('the file has changed, so its session was dropped');
    trip.work.setback = { code: 'file-changing', params: {} };
    trip.setExtent(content.source.size, 0);
    return undefined;
  }
  try {
    const session = await bucket.api.getUpload(saved.sessionId, { signal });
    trip.log(`upload ${session.id} resumed at ${session.offset} of ${session.size} bytes`);
    return session;
  } catch (error) {
    throw isGone(error) ? await loseSession(trip, (error as Error).message) : error;
  }
}

/** Opens a session and saves it, or gives the file when the bucket already held the content. */
export async function startSession(
  trip: Trip,
  content: Content,
  file: NewFile,
): Promise<UploadSession | StoredFile> {
  const { engine, row, bucket } = trip;
  const { size } = content.source;
  const { connectionId, folder } = trip.binding;
  const sha256 = content.canHashFirst && !file.image ? await content.sha256() : undefined;
  const start = (signal: AbortSignal): Promise<UploadSession> =>
    bucket.api.startUpload({ ...file, size, sha256 }, { signal, answerTimeoutMs: ANSWER_TIMEOUT_MS });
  const startWithHash = async ({ commit, signal }: Sending): Promise<UploadSession> => {
    await commit({ request: 'start', sha256: sha256 as string, isProcessed: false });
    return start(signal);
  };
  // A saved session is of no use without its row. With a hash, writing the request down sees to that.
  if (!sha256) await trip.save();
  const session = await (sha256
    ? makeFile(trip, content, startWithHash, (answer) => answer.file)
    : start(trip.signal));
  if (session.file) {
    trip.log(`upload deduplicated: ${file.name} (${size} bytes) → file ${session.file.id}, nothing sent`);
    return session.file;
  }

  // One at a time, or two uploads would each be given the same room.
  const release = await engine.locks.acquire(`room ${connectionId}`, engine.shutdown);
  try {
    await requireRoom(trip, size, () => engine.sessions.reservedBytes(connectionId, row.key));
    await engine.sessions.save({
      sessionId: session.id,
      uploadKey: row.key,
      path: row.path,
      name: row.name,
      size,
      chunkSize: session.chunkSize,
      sha256: sha256 ?? null,
      fingerprint: content.fingerprint,
      destination: { connectionId, folder },
    });
  } catch (error) {
    release();
    await bucket.api.abortUpload(session.id, { signal: engine.shutdown }).catch(() => {});
    throw error;
  }
  release();
  trip.log(`upload ${session.id} started: ${file.name}, ${size} bytes`);
  await trip.save();
  return session;
}
