import type { ImageOptions } from '../../shared/entities.ts';
import { KIB, MIB } from '../../shared/format.ts';
import { LIMITS } from '../pipeline/limits.ts';
import { S5wError } from '../s5w/errors.ts';
import type { Logger } from '../s5w/logger.ts';
import type { UploadSession } from '../s5w/upload-session.ts';

/** The server takes 32 MiB per request, of which the multipart wrapping needs a little. */
export const SINGLE_REQUEST_LIMIT = 32 * MIB - 64 * KIB;

export interface S5wConfig {
  url: string;
  token: string;
  /** Files up to this many bytes go in one request. 16 MiB by default, `SINGLE_REQUEST_LIMIT` at most. */
  chunkThreshold?: number;
  /** Milliseconds that a request with a file's bytes, or `complete`, may take in all. By default only silence ends one. */
  transferTimeout?: number;
  /** Attempts at a request that is safe to repeat (`check`, `status`, `abort`). 1 by default. */
  retries?: number;
  /** Whether to hash a large file first, so that known content is not sent. On by default. */
  deduplicate?: boolean;
  /** The most connections for one file. They are used only where the round trip is long. 8 by default. */
  connections?: number;
  /** Consent to plain HTTP beyond the local network. */
  allowPlainHttp?: boolean;
  logger?: Logger;
}

export interface Abortable {
  signal?: AbortSignal;
}

/** The bucket root is public, so it is never a default. */
export type Place = { folder: string; publicRoot?: false } | { publicRoot: true; folder?: undefined };

export interface ProgressOptions extends Abortable {
  /** Called with the server's offset whenever that has grown. */
  onProgress?: (offset: number, size: number) => void;
}

export type UploadOptions = Place &
  ProgressOptions & {
    name?: string;
    imageOptions?: ImageOptions;
    deduplicate?: boolean;
    /** Called, and awaited, before the first byte of an upload in chunks: the moment to save `session.id`. */
    onStart?: (session: UploadSession) => unknown;
  };

export type StartOptions = Place &
  Abortable & { name: string; size: number; sha256?: string; imageOptions?: ImageOptions };

export function folderOf({ folder, publicRoot }: { folder?: string; publicRoot?: boolean } = {}):
  string | null {
  if (publicRoot === true && folder === undefined) return null;
  if (publicRoot !== true && typeof folder === 'string' && folder.trim() !== '') return folder;
  throw new S5wError(
    'name either a `folder` or `publicRoot: true`; the bucket root is public, so it is never a default',
  );
}

export function requireWholeNumber(
  name: string,
  value: number,
  least: number,
  most = Number.MAX_SAFE_INTEGER,
): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
  throw new S5wError(`${name} must be a whole number ${range}, not ${value}`);
}

export type Tuning = Required<Pick<S5wConfig, 'chunkThreshold' | 'retries' | 'deduplicate' | 'connections'>> &
  Pick<S5wConfig, 'transferTimeout'>;

export function tuningOf(config: S5wConfig): Tuning {
  const {
    chunkThreshold = LIMITS.singleRequest,
    retries = 1,
    deduplicate = true,
    connections = 8,
    transferTimeout,
  } = config;
  return {
    chunkThreshold: requireWholeNumber('chunkThreshold', chunkThreshold, 0, SINGLE_REQUEST_LIMIT),
    retries: Math.max(1, requireWholeNumber('retries', retries, 0)),
    connections: requireWholeNumber('connections', connections, 1),
    transferTimeout:
      transferTimeout === undefined ? undefined : requireWholeNumber('transferTimeout', transferTimeout, 1),
    deduplicate,
  };
}
