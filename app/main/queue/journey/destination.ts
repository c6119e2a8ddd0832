import { problem, ProblemError } from '../../../shared/problem.ts';
import { abortable } from '../../pipeline/clock.ts';
import { Detour, type Trip } from './trip.ts';

const USUAL_AGE_MS = 10_000;

/** Refuses to go on unless the token still leads to the bucket that the user chose. */
export async function verifyBucket(trip: Trip, notBefore: number): Promise<void> {
  const { bucket } = await abortable(trip.bucket.check.since(notBefore), trip.signal);
  if (trip.binding.bucketId === null) trip.engine.batches.bind(trip.binding.id, bucket.id, null);
  if (trip.binding.bucketId !== bucket.id) throw new ProblemError('bucket-changed', { bucket: bucket.name });
}

/** The same for the folder: it must exist, and must not have turned public. */
export async function verifyDestination(trip: Trip, maxAgeMs = USUAL_AGE_MS): Promise<void> {
  const now = trip.engine.clock.now();
  const notBefore = Math.max(Math.min(now, trip.row.addedAt), now - maxAgeMs);
  const asking = trip.folder.visibility.since(notBefore);
  await verifyBucket(trip, notBefore);
  const visibility = await abortable(asking, trip.signal);
  const { id, bucketId, isPublic } = trip.binding;
  const folder = trip.binding.folder ?? '';
  if (visibility === 'missing') {
    // A folder that was never seen is a mistake in its name, and waiting would not mend that.
    throw new Detour({
      kind: isPublic === null ? 'failed' : 'held',
      problem: problem('folder-missing', { folder }),
    });
  }
  if (isPublic === null) trip.engine.batches.bind(id, bucketId as string, visibility === 'public');
  else if (!isPublic && visibility === 'public') throw new ProblemError('folder-turned-public', { folder });
}

/**
 * Holds an upload that does not fit. `reservedBytes` belong to our open sessions, which the server does not count
 * and which would lose their data at `complete` if the room were gone by then.
 */
export async function requireRoom(trip: Trip, size: number, reservedBytes: () => number): Promise<void> {
  const { bucket, row } = trip;
  const beingMade = (): number =>
    [...bucket.making].reduce((sum, [id, bytes]) => (id === row.id ? sum : sum + bytes), 0);
  const room = (): number => bucket.freeBytes - reservedBytes() - beingMade();
  if (size <= room()) return;
  await verifyBucket(trip, trip.engine.clock.now() - 1000);
  if (size <= room()) return;
  const cause = problem('quota', { neededBytes: size, freeBytes: Math.max(0, room()) });
  // A file that is being made may be counted twice, by the server and by us, so that shortage proves nothing yet.
  throw new Detour(
    beingMade() > 0 && size <= bucket.freeBytes + beingMade()
      ? trip.waitingFor(cause)
      : { kind: 'held', problem: cause },
  );
}
