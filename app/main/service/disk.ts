import { open } from 'node:fs/promises';
import { ProblemError } from '../../shared/problem.ts';
import { isDiskFull } from '../pipeline/classify.ts';
import { codeOf } from '../worker/system-error.ts';

export const OWNER_ONLY_FILE = 0o600;
export const OWNER_ONLY_DIRECTORY = 0o700;

/** For a failed read or write of our own state. */
export function stateError(error: unknown, path: string): ProblemError {
  if (error instanceof ProblemError) return error;
  const { message, errcode } = error as Error & { errcode?: number };
  return isDiskFull(error)
    ? new ProblemError('local-disk-full', {}, message)
    : new ProblemError('state-unwritable', { path, reason: errcode ? message : codeOf(error) }, message);
}

/** Makes a directory's entries survive a power cut. Windows cannot open a directory, and journals them itself. */
export async function syncDirectory(path: string): Promise<void> {
  if (process.platform === 'win32') return;
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}
