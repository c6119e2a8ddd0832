import { describeProblem, kindOf, mayPass, type Problem, type ProblemCode } from '../../../shared/problem.ts';
import type { UploadState } from '../../../shared/upload.ts';
import { problemOf } from '../../pipeline/classify.ts';
import { FileChangedError } from '../../s5w/errors.ts';
import { concernsConnection } from '../gate.ts';
import { StorageError } from '../store/database.ts';
import { STREAM_PATH } from '../store/upload-row.ts';
import { explainLocalFailure, IsFolder, mayBeReadableAgain, noteChange } from './content.ts';
import { inTurn } from './same-file.ts';
import { abortSession } from './session.ts';
import { Detour, type Trip } from './trip.ts';
import { cancel, upload } from './upload.ts';

/** After these a retry can still use the bytes that the server holds. */
const KEEPS_SESSION = new Set<ProblemCode>(['file-unreadable', 'proxy-limit', 'unexpected']);

function stateAfterProblem(trip: Trip, cause: Problem, error: unknown): UploadState {
  const { bucket } = trip;
  const kind = kindOf(cause);
  if (cause.code === 'quota') {
    bucket.isFull = true;
    bucket.freeBytes = Number(cause.params.freeBytes);
  }
  if (cause.code === 'folder-missing') trip.folder.visibility.forget();
  if (concernsConnection(cause)) {
    if (kind !== 'needs-user') bucket.link.backOff();
    bucket.gate.close(error);
    // The gate's one banner speaks for these rows.
    if (kind !== 'passing') return { kind: 'queued' };
  }
  if (kind === 'passing') return trip.waitingFor(cause);
  return { kind: kind === 'permanent' ? 'failed' : 'held', problem: cause };
}

async function stateAfter(trip: Trip, error: unknown): Promise<UploadState> {
  if (error instanceof StorageError) throw error;
  if (error instanceof Detour) return error.state;
  if (trip.signal.aborted && (error === trip.signal.reason || trip.engine.shutdown.aborted))
    return { kind: 'queued' };
  if (error instanceof FileChangedError) return noteChange(trip, error).state;
  if (!(error instanceof Error && 'syscall' in error))
    return stateAfterProblem(trip, problemOf(error), error);
  const cause = await explainLocalFailure(trip, error);
  return mayBeReadableAgain(trip, cause) ? trip.waitingFor(cause) : stateAfterProblem(trip, cause, error);
}

function logState(trip: Trip, state: UploadState): void {
  if (!('problem' in state)) return;
  const { problem } = state;
  const message = describeProblem(problem) + (problem.detail ? ` (${problem.detail})` : '');
  if (trip.work.log?.at(-1)?.message !== message)
    trip.log(message, state.kind === 'failed' ? 'error' : 'warn');
}

/** Runs one attempt and gives the state that it leads to, or `folder` when the path is to be scanned instead. */
export async function attemptUpload(trip: Trip): Promise<UploadState | 'folder'> {
  let state: UploadState;
  try {
    state = await inTurn(trip, () => upload(trip));
  } catch (error) {
    if (error instanceof IsFolder || (error as NodeJS.ErrnoException).code === 'EISDIR') return 'folder';
    state = await stateAfter(trip, error);
  }
  logState(trip, state);
  if (state.kind !== 'failed') return state;
  // A session that cannot be freed now expires by itself.
  if (!KEEPS_SESSION.has(state.problem.code) || trip.row.path === STREAM_PATH)
    await abortSession(trip).catch(() => {});
  trip.engine.sessions.setDormant(trip.row.key, true);
  return state;
}

/** Gives `cancelled`, or a state that asks for another try. */
export async function attemptCancel(trip: Trip): Promise<UploadState> {
  try {
    return await cancel(trip);
  } catch (error) {
    const state = await stateAfter(trip, error);
    logState(trip, state);
    const cause = 'problem' in state ? state.problem : problemOf(error);
    if (trip.signal.aborted || mayPass(cause))
      return state.kind === 'waiting' ? state : trip.waitingFor(cause);
    // The user wants it gone, and must not have to mend a token for that. The session expires by itself.
    return { kind: 'cancelled', file: trip.work.made, ...(trip.work.doubt && { unsure: true }) };
  }
}
