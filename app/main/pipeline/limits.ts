import { KIB, MIB } from '../../shared/format.ts';

/** Passed in, so that the simulation can run the same code on files of a few bytes. */
export interface Limits {
  /** Up to this size a file is read in one go and counts as small. */
  smallFile: number;
  /** Up to this size a file goes in one request. */
  singleRequest: number;
  /** The server refuses a smaller chunk, unless it is the last. */
  minChunk: number;
  maxChunk: number;
  /** Request bodies in flight. The server needs twice this in memory. */
  inFlight: number;
}

export const LIMITS: Limits = {
  smallFile: 256 * KIB,
  singleRequest: 16 * MIB,
  minChunk: 4 * MIB,
  // One chunk is acknowledged per round trip, which favours large ones; six of these fit in flight.
  maxChunk: 10.5 * MIB,
  inFlight: 64 * MIB,
};

/** How long the server may work on a request, by default. */
export const SERVER_TIME_LIMIT_MS = 30_000;

/** `complete` hashes the whole file again. This allows for a disk that reads 20 MB/s. */
export function completeTimeoutMs(size: number): number {
  return SERVER_TIME_LIMIT_MS + 4000 + size / 20_000;
}
