import type { Input } from '../../shared/contract.ts';
import { ProblemError } from '../../shared/problem.ts';
import { transition, type Action, type UploadState } from '../../shared/upload.ts';
import { sleep } from '../pipeline/clock.ts';
import { isGone } from '../s5w/errors.ts';
import type { Engine } from './engine.ts';
import type { Scheduler } from './scheduler.ts';
import type { Intake } from './store/batch-table.ts';
import { withoutCounters, type UploadRow } from './store/upload-row.ts';

/** An action on a long queue lets transfers and other commands run after this many rows. */
const ROWS_PER_TURN = 500;

const INTAKE_AFTER: Partial<Record<Action, Intake>> = {
  pause: 'paused',
  resume: 'queued',
  cancel: 'cancelled',
};

function hasTraceOnServer({ sessions }: Engine, { key, work }: UploadRow): boolean {
  return Boolean(sessions.get(key) ?? work.doubt ?? work.made ?? work.wrongFileId);
}

/** For a row that leaves the queue with its session still open. If this fails, the session expires by itself. */
async function dropSession(engine: Engine, { key, destinationId }: UploadRow): Promise<void> {
  const saved = engine.sessions.get(key);
  if (!saved) return;
  const { api } = engine.bucketFor(engine.batches.binding(destinationId).connectionId);
  await Promise.allSettled([
    api.abortUpload(saved.sessionId, { signal: engine.shutdown }),
    engine.sessions.remove(key),
  ]);
}

function prepare(engine: Engine, row: UploadRow, action: Action): void {
  const { uploads } = engine;
  if (action === 'send-next') uploads.putFirst(row.id);
  if (action === 'send-original') uploads.dropImageOptions(row.id);
  if (action === 'retry' || action === 'send-original')
    uploads.saveWork({ ...row, work: withoutCounters(row.work) });
  if (action === 'upload-again' || action === 'mark-done')
    uploads.saveWork({ ...row, work: { log: row.work.log } });
}

/** Applies the user's action to every chosen row that allows it. */
export async function act(
  engine: Engine,
  scheduler: Scheduler,
  input: Input<'queue.act'>,
): Promise<{ changed: number }> {
  const { uploads, batches, database } = engine;
  const { action } = input;
  const { ids } = uploads.list(input);
  // A quiet try would write its own record over the one that the action leaves.
  const quietJobs = ids.flatMap((id) => scheduler.jobs.get(id) ?? []).filter((job) => job.isQuiet);
  for (const job of quietJobs) job.stop();
  await Promise.allSettled(quietJobs.map(({ ended }) => ended));

  const intake = INTAKE_AFTER[action];
  const isWholeView =
    !input.ids && !input.search && !input.states && ['all', 'active'].includes(input.filter ?? 'all');
  if (intake && isWholeView) batches.setIntake(intake, input);

  if (action === 'cancel' && isWholeView && input.groupId === undefined) {
    for (const { id, batchId } of batches.scans())
      if ((input.batchId ?? batchId) === batchId) batches.removeScan(id);
  }

  const leaving: UploadRow[] = [];
  let changed = 0;
  for (const [at, id] of ids.entries()) {
    if (at % ROWS_PER_TURN === ROWS_PER_TURN - 1) await sleep(engine.clock, 0, undefined);
    const row = uploads.get(id);
    const next = row && transition(row.state, action);
    if (!row || !next) continue;
    changed += 1;
    if (next === 'removed' || next.kind === 'done') leaving.push(row);
    if (next === 'removed') {
      uploads.remove(id);
      continue;
    }
    const job = scheduler.jobs.get(id);
    const isQuickCancel = next.kind === 'cancelling' && !job && !hasTraceOnServer(engine, row);
    prepare(engine, row, action);
    uploads.setState(id, isQuickCancel ? { kind: 'cancelled' } : next);
    if (action === 'pause' || action === 'cancel') job?.stop();
  }
  if (action === 'remove') batches.purge();
  await database.durable();
  for (const row of leaving) {
    void dropSession(engine, row);
    if (engine.isSpooled(row.path)) await engine.discardIfSpooled(row.path);
  }
  return { changed };
}

function unwantedOf(state: UploadState): { fileId: string; without: UploadState } | undefined {
  if (state.kind === 'cancelled' && state.file)
    return { fileId: state.file.id, without: { kind: 'cancelled' } };
  if (state.kind === 'done' && state.secondCopy)
    return { fileId: state.secondCopy.id, without: { kind: 'done', file: state.file } };
  return undefined;
}

export async function deleteUnwanted(engine: Engine, id: number): Promise<void> {
  const row = engine.uploads.get(id);
  const unwanted = row && unwantedOf(row.state);
  if (!unwanted) throw new ProblemError('not-found');
  const bucket = engine.bucketFor(engine.batches.binding(row.destinationId).connectionId);
  await bucket.api.deleteFile(unwanted.fileId, { signal: engine.shutdown }).catch((error: unknown) => {
    if (!isGone(error)) throw error;
  });
  bucket.forgetListings();
  if (engine.uploads.get(id)?.state.kind === row.state.kind) engine.uploads.setState(id, unwanted.without);
}
