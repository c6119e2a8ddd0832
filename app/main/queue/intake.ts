import { resolve } from 'node:path';
import type { Input } from '../../shared/contract.ts';
import { problem, ProblemError } from '../../shared/problem.ts';
import { effectiveImageOptions } from '../pipeline/images.ts';
import { cleanName } from '../pipeline/names.ts';
import { StreamSource } from '../pipeline/stream-source.ts';
import type { Engine } from './engine.ts';
import type { Queue, SavedSession } from './queue-port.ts';
import type { Scan } from './store/batch-table.ts';
import { STREAM_PATH } from './store/upload-row.ts';

type Drop = Input<'queue.add'>;

/** The same drop always gets the same paths and folder name, however they were typed. */
export function normalized<Given extends Drop>(drop: Given): Given {
  if (drop.name !== undefined && drop.paths.length > 1)
    throw new ProblemError('invalid-input', { reason: 'A name can be given to one file only.' });
  return {
    ...drop,
    paths: drop.paths.map((path) => resolve(path)),
    under: drop.under && resolve(drop.under),
    destination: { ...drop.destination, folder: drop.destination.folder?.normalize('NFC') ?? null },
  };
}

/** Writes a drop down. Its files become uploads when the scan runs. */
export function saveDrop({ batches, clock }: Engine, input: Drop, onlyChanged: boolean): Scan {
  const { paths, under = null, destination, bucketId, isPublic, exclude, name, image } = normalized(input);
  // A watch that began offline keeps to the bucket that its first files went to.
  const latest = onlyChanged && bucketId === undefined ? batches.latestBindingOf(destination) : undefined;
  const earlier = latest === undefined ? undefined : batches.binding(latest);
  const destinationId = batches.bindingFor(
    destination,
    bucketId ?? earlier?.bucketId ?? undefined,
    isPublic ?? earlier?.isPublic ?? undefined,
  );
  const batch = batches.addBatch(
    destinationId,
    { image: effectiveImageOptions(image), exclude, name, onlyChanged },
    clock.now(),
  );
  for (const scan of onlyChanged ? [] : batches.scans()) {
    const { connectionId, folder } = batches.binding(batches.batch(scan.batchId).destinationId);
    const isRepeated =
      connectionId === destination.connectionId &&
      folder === destination.folder &&
      scan.paths.join('\0') === paths.join('\0');
    if (isRepeated && scan.under === under) batches.removeScan(scan.id);
  }
  return batches.addScan(batch.id, paths, under);
}

function saveSingle(
  engine: Engine,
  file: Pick<SavedSession, 'path' | 'name' | 'size'> & { key?: string },
  drop: Omit<Drop, 'paths'>,
): { id: number; batchId: number } {
  const { batches, uploads, clock } = engine;
  const image = effectiveImageOptions(drop.image);
  const destinationId = batches.bindingFor(drop.destination, drop.bucketId, drop.isPublic);
  const { id: batchId, addedAt } = batches.addBatch(destinationId, { image }, clock.now());
  const place = { batchId, groupId: 0, destinationId, location: file.path, root: null, device: null };
  return { id: uploads.insert({ ...file, ...place, image, addedAt, state: { kind: 'queued' } }), batchId };
}

export function saveStream(engine: Engine, ...[input, pieces]: Parameters<Queue['addStream']>): number {
  const { name, size } = input;
  const { id, batchId } = saveSingle(
    engine,
    { path: STREAM_PATH, name: cleanName(name), size },
    normalized({ ...input, paths: [] }),
  );
  engine.streams.set(id, new StreamSource(pieces, size));
  return batchId;
}

/** A stream ends with the process. One with an unanswered request is left for the next start to look for. */
export function failOpenStreams({ streams, uploads }: Engine): void {
  for (const stream of streams.values()) stream.close();
  for (const id of streams.keys()) {
    const row = uploads.get(id);
    if (row && !row.work.doubt && row.finishedAt === null)
      uploads.setState(id, { kind: 'failed', problem: problem('stream-cut') });
  }
}

/** Mends a crash that fell between the two stores, and brings back what only the session store still knows. */
export function reconcileSessions(engine: Engine): void {
  const { sessions, uploads } = engine;
  const saved = sessions.all();
  if (saved.length === 0) return;
  const kinds = new Map(
    uploads.withKeys(saved.map(({ uploadKey }) => uploadKey)).map(({ key, kind }) => [key, kind]),
  );
  for (const { uploadKey: key, path, name, size, sha256, destination } of saved) {
    const kind = kinds.get(key);
    // The visibility that the user agreed to is lost with the row, so a public folder will ask again.
    if (kind === undefined && sha256 !== null)
      saveSingle(engine, { key, path, name, size }, { destination, isPublic: false });
    else if (kind === 'failed') sessions.setDormant(key, true);
    else if (kind === undefined || ['done', 'skipped', 'cancelled', 'removed'].includes(kind))
      sessions.remove(key).catch(() => {});
  }
}
