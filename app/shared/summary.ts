import type { Problem } from './problem.ts';
import type { Destination, StateKind } from './upload.ts';

export type Counts = Record<StateKind, number>;

export interface Totals {
  counts: Counts;
  /** Of the uploads that are not failed or cancelled. */
  totalBytes: number;
  /** Sent, or found to be there already. */
  doneBytes: number;
}

/** A dropped folder. */
export interface Group extends Totals {
  id: number;
  name: string;
  path: string;
  destination: Destination;
  scanning: boolean;
}

/** One cause that stops many uploads: shown once, as a banner. */
export interface Hold {
  problem: Problem;
  destination: Destination;
  uploads: number;
  /** When the queue tries again by itself. */
  retryAt: number | null;
}

/**
 * - `working`: something moves, or will go on by itself.
 * - `blocked`: all that is left needs the user, or is unconfirmed.
 * - `paused`: the whole queue is paused with work left.
 * - `idle`: nothing is left but paused rows.
 */
export type Activity = 'working' | 'blocked' | 'paused' | 'idle';

export interface Summary {
  /** Of the uploads that this process runs. */
  activity: Activity;
  scanning: boolean;
  /** The whole queue, history included. */
  counts: Counts;
  /** The batches worked on since the queue was last idle: the overall progress. */
  current: Totals;
  bytesPerSecond: number;
  secondsLeft: number | null;
  /** When bytes were last confirmed or hashed, or an upload last ended. */
  lastProgressAt: number;
  holds: Hold[];
  /** Whether a server that the unfinished uploads go to has answered since this process began. */
  hasAnswered?: boolean;
  /** Changes when uploads are added or removed, or many change at once: rows read earlier are then stale. */
  revision: number;
}

export function emptyCounts(): Counts {
  return {
    queued: 0,
    active: 0,
    waiting: 0,
    held: 0,
    paused: 0,
    unconfirmed: 0,
    cancelling: 0,
    done: 0,
    skipped: 0,
    failed: 0,
    cancelled: 0,
  };
}
