import { problem, ProblemError, type Problem } from '../../shared/problem.ts';
import { ApiError, FileChangedError, StreamSizeError, TransportError } from '../s5w/errors.ts';
import { StreamCutError } from './stream-source.ts';

const MAX_RETRY_AFTER_MS = 3_600_000;
const SQLITE_FULL = 13;

function transportProblem({ failure, host, message }: TransportError): Problem {
  switch (failure) {
    case 'network':
      return problem('offline', { host }, message);
    case 'stalled':
    case 'not-s5w':
      return problem(failure, { host }, message);
    case 'certificate':
      return problem('certificate', { host, reason: message }, message);
    case 'proxy':
      return problem('proxy-refused', { reason: message }, message);
  }
}

/** S5W has no error codes of its own, so refusals that share a status are told apart by how their text begins. */
function refusalProblem(error: ApiError): Problem {
  const { status, message, fromS5w } = error;
  const detail = `${status} ${message}`;
  const is = (code: Problem['code'], params?: Problem['params']): Problem => problem(code, params, detail);
  if (status === 429 || (status >= 500 && error.retryAfter !== undefined)) return is('throttled');
  if (status === 507) return is('server-disk-full');
  if (status === 501 && fromS5w) return is('image-refused', { reason: message });
  if (status >= 500 || status === 408) return is('server-error', { status });
  if (status === 407) return is('proxy-refused', { reason: message });
  if (!fromS5w) return status === 413 ? is('proxy-limit') : is('not-s5w', { host: error.host });

  if (status === 401) return is('token-invalid');
  if (status === 403 && message.includes('expired')) return is('token-expired');
  if (status === 403 && message.includes('disabled')) return is('token-disabled');
  if (status === 403 && message.includes('access')) return is('token-read-only');
  if (message.startsWith('Bucket quota exceeded')) {
    const [neededBytes = 0, freeBytes = 0] = (message.match(/\d+/g) ?? []).map(Number);
    return is('quota', { neededBytes, freeBytes });
  }
  const folder = /^Folder "(.*)" does not exist/.exec(message)?.[1];
  if (folder !== undefined) return is('folder-missing', { folder });
  const name = /^A file named "(.*)" already exists/.exec(message)?.[1];
  if (name !== undefined) return is('name-taken', { name });
  return status === 404 ? is('not-found') : is('refused', { reason: message });
}

export function localFileProblem(error: unknown, path: string): Problem {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') return problem('file-missing', { path }, message);
  if (code === 'ENXIO') return problem('not-a-file', { path }, message);
  const reason = code === 'EACCES' || code === 'EPERM' ? 'permission denied' : (code ?? message);
  return problem('file-unreadable', { path, reason }, message);
}

export function isDiskFull(error: unknown): boolean {
  const { code, errcode } = error as { code?: string; errcode?: number };
  return code === 'ENOSPC' || code === 'EDQUOT' || errcode === SQLITE_FULL;
}

/** The one place where an error becomes a cause that the user is told and the queue acts on. */
export function problemOf(error: unknown): Problem {
  if (error instanceof ProblemError) return error.problem;
  if (error instanceof TransportError) return transportProblem(error);
  if (error instanceof ApiError) return refusalProblem(error);
  if (error instanceof FileChangedError) return problem('file-changing', {}, error.message);
  if (error instanceof StreamCutError) return problem('stream-cut', {}, error.message);
  if (error instanceof StreamSizeError) {
    const { declared, received } = error;
    return problem(received < declared ? 'stream-short' : 'stream-long', { declared, received });
  }
  if (!(error instanceof Error)) return problem('unexpected', { reason: String(error) });
  if (isDiskFull(error)) return problem('local-disk-full', {}, error.message);
  const { path } = error as NodeJS.ErrnoException;
  return path === undefined
    ? problem('unexpected', { reason: error.message }, error.stack)
    : localFileProblem(error, path);
}

export function retryAfterMs(error: unknown, now: number): number | undefined {
  if (!(error instanceof ApiError) || error.retryAfter === undefined) return undefined;
  const waitMs = /^\d+$/.test(error.retryAfter.trim())
    ? Number(error.retryAfter) * 1000
    : Date.parse(error.retryAfter) - now;
  return Number.isNaN(waitMs) ? undefined : Math.min(MAX_RETRY_AFTER_MS, Math.max(0, waitMs));
}

/**
 * What a failed request that can make a file may have done.
 * - `nothing`: it did not arrive, or was refused.
 * - `ended`: the server is through with it, and may have made the file.
 * - `running`: the server may still be at work on it.
 */
export function aftermathOf(error: unknown): 'nothing' | 'ended' | 'running' {
  if (error instanceof TransportError) {
    if (!error.mayHaveArrived) return 'nothing';
    return error.failure === 'not-s5w' ? 'ended' : 'running';
  }
  if (!(error instanceof ApiError)) return 'running';
  if (error.status < 500 || error.status === 507 || (error.status === 501 && error.fromS5w)) return 'nothing';
  // A 503 with `Retry-After` is a refusal at the door. Other proxy errors can follow a request that was passed on.
  const wasTurnedAway = error.status === 503 && error.retryAfter !== undefined;
  return wasTurnedAway || (error.fromS5w && error.status !== 504 && error.status !== 502)
    ? 'ended'
    : 'running';
}
