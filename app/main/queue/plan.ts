import type { Input, Output, PlannedUpload } from '../../shared/contract.ts';
import { ProblemError } from '../../shared/problem.ts';
import { problemOf } from '../pipeline/classify.ts';
import { effectiveImageOptions, isProcessableImage } from '../pipeline/images.ts';
import { cleanName, namesWithServerSuffix } from '../pipeline/names.ts';
import { hashSource } from '../pipeline/source.ts';
import type { Engine } from './engine.ts';
import { processedCopies } from './journey/already-there.ts';
import { walk, type Found } from './walk.ts';

const MEASURE_MS = 1000;

export async function measure(engine: Engine, paths: string[]): Promise<Output<'queue.measure'>> {
  const { clock } = engine;
  const deadline = clock.now() + MEASURE_MS;
  const total = { files: 0, bytes: 0 };
  for await (const files of walk(engine, { paths })) {
    for (const { facts } of files) {
      if (facts?.kind !== 'file') continue;
      total.files += 1;
      total.bytes += facts.size;
    }
    if (clock.now() > deadline) return { ...total, complete: false };
  }
  return { ...total, complete: true };
}

/** What a drop would send, skip and rename. It changes nothing, here or on the server. */
export async function plan(engine: Engine, drop: Input<'queue.plan'>): Promise<PlannedUpload[]> {
  const { clock, disk, ledger, shutdown } = engine;
  const { folder } = drop.destination;
  const bucket = engine.bucketFor(drop.destination.connectionId);
  const bucketId = (await bucket.check.since(clock.now())).bucket.id;
  const isMissing = (await bucket.folder(folder).visibility.since(clock.now())) === 'missing';
  if (isMissing && !drop.assumeFolder) throw new ProblemError('folder-missing', { folder: folder ?? '' });
  const index = bucket.folder(folder).newIndex();
  const image = effectiveImageOptions(drop.image);
  const claimed = new Set<string>();
  const plannedNames = new Set<string>();
  const isFree = (name: string): boolean => !index.hasName(name) && !plannedNames.has(name);

  async function planFile({ path, location }: Found, name: string, size: number): Promise<PlannedUpload> {
    const file = await disk.open(location);
    try {
      const isProcessed = image !== null && (await isProcessableImage(file));
      const candidates = index.candidates(name, size);
      if (isProcessed || candidates.length > 0) {
        const sha256 = ledger.knownHash(path, file.facts.fingerprint) ?? (await hashSource(file, shutdown));
        const copies = isProcessed
          ? await processedCopies(engine, bucket, { bucketId, folder }, { name, sha256, image })
          : candidates.filter(({ content }) => content.hash === sha256);
        const copy = copies.find(({ id }) => !claimed.has(id));
        if (copy) claimed.add(copy.id);
        if (copy) return { path, size, plan: 'skip', reason: 'already-there', file: copy };
      }
    } finally {
      await file.close();
    }
    const stored = isFree(name) ? name : (namesWithServerSuffix(name).find(isFree) ?? index.ownName(name));
    plannedNames.add(stored);
    return { path, size, plan: 'send', name: stored, renamed: stored !== name };
  }

  const everything = new Map<string, Found>();
  for await (const files of walk(engine, drop))
    for (const found of files) everything.set(`${found.location.toString('latin1')}/${found.name}`, found);
  const planned: PlannedUpload[] = [];
  for (const found of everything.values()) {
    const { path, facts, skip, problem } = found;
    const size = facts?.kind === 'file' ? facts.size : 0;
    const name = drop.name !== undefined && found.root === null ? cleanName(drop.name) : found.name;
    if (skip) planned.push({ path, size, plan: 'skip', reason: skip });
    else if (problem) planned.push({ path, size, plan: 'fail', problem });
    else {
      if (!isMissing) await index.cover(name, () => everything.size - planned.length - 1);
      planned.push(
        await planFile(found, name, size).catch((error: unknown) => ({
          path,
          size,
          plan: 'fail',
          problem: problemOf(error),
        })),
      );
    }
  }
  return planned;
}
