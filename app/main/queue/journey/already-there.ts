import type { StoredFile } from '../../../shared/entities.ts';
import { abortable } from '../../pipeline/clock.ts';
import { FileChangedError, isGone } from '../../s5w/errors.ts';
import type { Bucket } from '../bucket.ts';
import type { Engine } from '../engine.ts';
import type { FolderIndex } from '../folder-index.ts';
import type { Arrival, Place } from '../store/ledger.ts';
import type { Content } from './content.ts';
import { recordArrival } from './make-file.ts';
import type { Trip } from './trip.ts';

/** What became of this image, with these options, in earlier uploads: those files that are still in the folder. */
export async function processedCopies(
  engine: Engine,
  bucket: Bucket,
  binding: Place,
  image: Pick<Arrival, 'name' | 'sha256' | 'image'>,
): Promise<StoredFile[]> {
  const signal = engine.shutdown;
  const ids = engine.ledger.processedCopies(binding, image);
  const files = await Promise.all(
    ids.map((id) =>
      bucket.api.getFile(id, { signal }).catch((error: unknown) => {
        if (isGone(error)) return undefined;
        throw error;
      }),
    ),
  );
  return files.filter((file): file is StoredFile => file?.folder === binding.folder);
}

/** The stored file that already answers for this one, now claimed. The file is hashed only if there is a candidate. */
export async function claimExisting(
  trip: Trip,
  content: Pick<Content, 'fingerprint' | 'sha256' | 'verifyUnchanged'> & { source: { size: number } },
  index: FolderIndex,
  isProcessed: boolean,
): Promise<StoredFile | undefined> {
  const { engine, row } = trip;
  const { size } = content.source;
  if (!isProcessed && index.candidates(row.name, size).length === 0) return undefined;
  const sha256 = await content.sha256();
  return engine.locks.holding(trip.twinKey(sha256), trip.signal, async () => {
    const copies = isProcessed
      ? await abortable(
          processedCopies(engine, trip.bucket, trip.binding, { name: row.name, sha256, image: row.image }),
          trip.signal,
        )
      : index.candidates(row.name, size).filter((file) => file.content.hash.toLowerCase() === sha256);
    const free = copies.filter(({ id }) => !engine.ledger.isClaimed(id, row.id, 'its-batch'));
    // The one that this upload made comes first, or no row would tell of it.
    const file = free.find(({ id }) => id === trip.work.foundFileId) ?? free[0];
    if (!file) {
      trip.lookalikeIds = copies.map(({ id }) => id);
      return undefined;
    }
    await content.verifyUnchanged();
    const how = file.id === trip.work.foundFileId ? 'made' : 'found-there';
    recordArrival(trip, file, { sha256, fingerprint: content.fingerprint, isProcessed }, how);
    return file;
  });
}

/** The same by a remembered hash, so that a file that has not changed is not even opened. */
export async function claimUnchanged(
  trip: Trip,
  learning: Promise<FolderIndex>,
): Promise<StoredFile | undefined> {
  const { engine, row, work } = trip;
  const isPlain = !row.image && !work.asks && !work.foundFileId && !engine.sessions.get(row.key);
  const hashed = isPlain ? engine.ledger.hashedVersion(row.path) : undefined;
  if (!hashed) return undefined;
  const content = {
    source: { size: row.size },
    fingerprint: hashed.fingerprint,
    sha256: async () => hashed.sha256,
    async verifyUnchanged(): Promise<void> {
      const facts = await engine.disk.stat(row.location).catch(() => undefined);
      if (facts?.fingerprint !== hashed.fingerprint)
        throw new FileChangedError('it was hashed in another version');
    },
  };
  return claimExisting(trip, content, await learning, false).catch((error: unknown) => {
    if (error instanceof FileChangedError) return undefined;
    throw error;
  });
}
