import { createHash } from 'node:crypto';
import type { StoredFile } from '../../../shared/entities.ts';
import { holdLastByte } from '../../pipeline/bandwidth.ts';
import { SERVER_TIME_LIMIT_MS } from '../../pipeline/limits.ts';
import type { NewFile } from '../../s5w/api.ts';
import { PayloadTooLargeError, TransportError } from '../../s5w/errors.ts';
import type { Content } from './content.ts';
import { requireRoom } from './destination.ts';
import { makeFile, type Sending } from './make-file.ts';
import type { Trip } from './trip.ts';

/** A little longer than the server's own limit, so that its 504 is heard. */
export const ANSWER_TIMEOUT_MS = SERVER_TIME_LIMIT_MS + 2000;

/** Hashes the bytes as they leave, so the hash is of what was sent and the file is read once. */
function sendStreamed(
  trip: Trip,
  content: Content,
  file: NewFile,
  { commit, signal }: Sending,
): Promise<StoredFile> {
  const { engine, bucket } = trip;
  const { source } = content;
  const hash = createHash('sha256');
  async function* hashed(): AsyncGenerator<Uint8Array> {
    for await (const piece of source.read(0, source.size)) {
      hash.update(piece);
      yield piece;
    }
  }
  const metering = {
    sliceBytes: bucket.link.sliceBytes,
    signal,
    onSent: (bytes: number) => trip.noteSent(bytes),
  };
  const pieces = holdLastByte(engine.bandwidth.meter(hashed(), metering), source.size, async () => {
    const sha256 = hash.digest('hex');
    content.learnHash(sha256);
    await commit({ request: 'single', sha256, isProcessed: Boolean(file.image) });
  });
  return bucket.api.createFile(
    file,
    { length: source.size, pieces },
    { signal, answerTimeoutMs: ANSWER_TIMEOUT_MS },
  );
}

export async function sendSingle(trip: Trip, content: Content, file: NewFile): Promise<StoredFile> {
  const { engine, bucket, row, work } = trip;
  const { size } = content.source;
  const { bytes } = content;
  const reserved = (): number => engine.sessions.reservedBytes(trip.binding.connectionId, row.key);
  const slot = await bucket.link.acquire(size, trip.signal);
  try {
    // Otherwise the server is asked: its refusal costs nothing here, and content that it knows needs no room.
    if (bucket.isFull || reserved() > 0) await requireRoom(trip, size, reserved);
    bucket.making.set(row.id, size);
    trip.enter('sending');
    const send = async (sending: Sending): Promise<StoredFile> => {
      if (!bytes || engine.bandwidth.limit !== null) return sendStreamed(trip, content, file, sending);
      await sending.commit({
        request: 'single',
        sha256: await content.sha256(),
        isProcessed: Boolean(file.image),
      });
      slot.begin();
      const made = await bucket.api.createFile(file, bytes, {
        signal: sending.signal,
        answerTimeoutMs: ANSWER_TIMEOUT_MS,
      });
      trip.noteSent(size);
      return made;
    };
    const made = await makeFile(trip, content, send, (answer) => answer);
    slot.succeed();
    return made;
  } catch (error) {
    bucket.noteFailure(error);
    const isProxyLimit = error instanceof PayloadTooLargeError && !error.fromS5w;
    // A link that keeps breaking loses less in chunks, and so does a proxy that resets instead of answering 413.
    if (error instanceof TransportError && size > engine.limits.minChunk) work.chunksOnly = true;
    if (!isProxyLimit || size === 0) throw error;
    bucket.link.shrinkBelow(size);
    work.chunksOnly = true;
    throw trip.startOver('smaller-requests');
  } finally {
    bucket.making.delete(row.id);
    slot.release();
  }
}
