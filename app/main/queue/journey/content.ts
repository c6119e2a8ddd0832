import { dirname } from 'node:path';
import { problem, ProblemError, type Problem } from '../../../shared/problem.ts';
import { localFileProblem } from '../../pipeline/classify.ts';
import { abortable, sleep } from '../../pipeline/clock.ts';
import type { OpenFile } from '../../pipeline/disk.ts';
import { bytesSource, hashSource, readBytes, type Source } from '../../pipeline/source.ts';
import type { StreamSource } from '../../pipeline/stream-source.ts';
import { FileChangedError } from '../../s5w/errors.ts';
import { STREAM_PATH } from '../store/upload-row.ts';
import { Detour, type Trip } from './trip.ts';

/** File times move in ticks of up to this long, so a write within one tick of the last leaves no trace. */
const TIMESTAMP_TICK_MS = 20;
/** FAT's tick. Where times are whole seconds, the hash of a file that is newer than this is not remembered. */
const COARSEST_TICK_MS = 2000;
const FIRST_QUIET_MS = 1000;
const LONGEST_QUIET_MS = 60_000;
const MAX_READ_FAILURES = 3;

/** One version of what is being uploaded. */
export interface Content {
  readonly source: Source;
  readonly fingerprint: string;
  /** Set for a small file, which is read once, whole. */
  readonly bytes?: Uint8Array;
  /** A long stream's hash is known only after it has been sent. */
  readonly canHashFirst: boolean;
  sha256(): Promise<string>;
  /** For a hash that was taken while sending. Throws when it contradicts an earlier one. */
  learnHash(sha256: string): void;
  verifyUnchanged(): Promise<void>;
  close(): Promise<void>;
}

/** The path now leads to a folder, which is to be scanned instead. */
export class IsFolder extends Error {}

function streamContent(trip: Trip, stream: StreamSource): Content {
  const { size } = stream;
  const isShort = size <= trip.engine.limits.singleRequest;
  return {
    // A short one is never released, so that it can start over even after it has gone in chunks.
    source: isShort ? { size, read: stream.read.bind(stream), fill: stream.fill.bind(stream) } : stream,
    fingerprint: STREAM_PATH,
    canHashFirst: isShort,
    sha256: () => abortable(stream.sha256(), trip.signal),
    learnHash() {},
    async verifyUnchanged() {},
    async close() {},
  };
}

async function fileContent(trip: Trip, file: OpenFile): Promise<Content> {
  const { engine, row } = trip;
  const { fingerprint, changedAt } = file.facts;
  const ageMs = engine.clock.now() - changedAt;
  if (ageMs >= 0 && ageMs < TIMESTAMP_TICK_MS)
    await sleep(engine.clock, TIMESTAMP_TICK_MS - ageMs, trip.signal);
  const bytes = file.size <= engine.limits.smallFile ? await readBytes(file) : undefined;
  const source = bytes ? bytesSource(bytes) : file;
  let known = bytes ? undefined : engine.ledger.knownHash(row.path, fingerprint);
  let hashing: Promise<string> | undefined;

  const learnHash = (sha256: string): void => {
    if (known !== undefined && known !== sha256)
      throw new FileChangedError('the content changed while it was read');
    if (known === undefined && (changedAt % 1000 !== 0 || Math.abs(ageMs) > COARSEST_TICK_MS))
      engine.ledger.rememberHash(row.path, fingerprint, sha256);
    known = sha256;
  };
  if (bytes) learnHash(await hashSource(source));
  const verifyUnchanged = async (): Promise<void> => {
    const now = await engine.disk.stat(row.location);
    if (now.fingerprint !== fingerprint) throw new FileChangedError('the file changed during the upload');
  };
  const hash = async (): Promise<string> => {
    trip.enter('hashing');
    const sha256 = await hashSource(source, trip.signal, (hashed) => trip.noteHashed(hashed));
    await verifyUnchanged();
    learnHash(sha256);
    trip.enter('preparing');
    return sha256;
  };
  return {
    source,
    bytes,
    fingerprint,
    canHashFirst: true,
    sha256: async () => known ?? (hashing ??= hash()),
    learnHash,
    verifyUnchanged,
    async close() {
      await file.close();
      await hashing?.catch(() => {});
    },
  };
}

/** Only a file that was seen to change has to be quiet, and for longer each time. */
function requireQuiet(trip: Trip, fingerprint: string): void {
  const { work } = trip;
  if (!work.quiet) return;
  const now = trip.engine.clock.now();
  if (work.quiet.fingerprint !== fingerprint) work.quiet = { fingerprint, since: now };
  const retryAt =
    work.quiet.since + Math.min(LONGEST_QUIET_MS, FIRST_QUIET_MS * 2 ** ((work.changes ?? 1) - 1));
  if (now < retryAt) throw new Detour({ kind: 'waiting', problem: problem('file-changing'), retryAt });
  work.quiet = undefined;
}

export function noteChange(trip: Trip, error: FileChangedError): Detour {
  const { work, row, engine } = trip;
  work.changes = (work.changes ?? 0) + 1;
  work.quiet = { fingerprint: '', since: engine.clock.now() };
  engine.ledger.forgetHash(row.path);
  return trip.startOver('file-changing', error.message);
}

export async function openContent(trip: Trip): Promise<Content> {
  const { engine, row } = trip;
  if (row.path === STREAM_PATH) {
    const stream = engine.streams.get(row.id);
    if (!stream) throw new ProblemError('stream-cut');
    return streamContent(trip, stream);
  }
  const file = await engine.disk.open(row.location);
  try {
    if (file.facts.kind === 'folder') throw new IsFolder();
    if (file.facts.kind === 'other') throw new ProblemError('not-a-file', { path: row.path });
    if (file.facts.device !== row.device)
      engine.ledger.rememberDevice(row.id, (row.device = file.facts.device));
    if (file.size !== row.size) trip.setExtent(file.size, 0);
    requireQuiet(trip, file.facts.fingerprint);
    return await fileContent(trip, file);
  } catch (error) {
    await file.close();
    throw error;
  }
}

/** A file whose dropped folder is gone too, or whose place is now on another device, lies on an unplugged drive. */
export async function explainLocalFailure({ engine, row }: Trip, error: unknown): Promise<Problem> {
  const cause = localFileProblem(error, row.path);
  if (cause.params.reason === 'permission denied' || row.device === null) return cause;
  const root = row.root ?? dirname(row.path);
  for (let folder = dirname(row.path); ; folder = dirname(folder)) {
    const facts = await engine.disk.stat(folder).catch(() => undefined);
    if (facts?.device === row.device) return cause;
    if (facts || folder.length <= root.length) return problem('drive-missing', { path: root }, cause.detail);
  }
}

/** A drive that was gone for a moment breaks what was being read from it, and is back by the time we look. */
export function mayBeReadableAgain({ row, work }: Trip, cause: Problem): boolean {
  if (cause.code === 'file-missing' ? row.device === null : cause.params.reason !== 'EIO') return false;
  work.readFailures = (work.readFailures ?? 0) + 1;
  return work.readFailures < MAX_READ_FAILURES;
}

export async function hasChangedSinceArrival({ engine, row, binding }: Trip): Promise<boolean> {
  const facts =
    row.path === STREAM_PATH ? undefined : await engine.disk.stat(row.location).catch(() => undefined);
  return facts !== undefined && !engine.ledger.hasArrived(binding, row.path, facts.fingerprint);
}
