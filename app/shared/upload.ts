import type { ImageOptions, StoredFile } from './entities.ts';
import type { Problem } from './problem.ts';

export interface Destination {
  connectionId: string;
  /** `null` is the public bucket root, and only ever the user's explicit choice. */
  folder: string | null;
}

export type Phase = 'preparing' | 'hashing' | 'sending' | 'finishing' | 'checking';
export type SkipReason = 'already-there' | 'not-a-file' | 'folder-link';

export type UploadState =
  | { kind: 'queued' }
  | { kind: 'active'; phase: Phase }
  /** Goes on by itself at `retryAt`, in milliseconds since the epoch. */
  | { kind: 'waiting'; problem: Problem; retryAt: number }
  /** Keeps its session, and goes on once the cause is mended. */
  | { kind: 'held'; problem: Problem }
  | { kind: 'paused' }
  | { kind: 'unconfirmed'; problem: Problem }
  | { kind: 'cancelling' }
  /** `file` is missing when the user marked it as done. `secondCopy` is a double that a repeated request left. */
  | { kind: 'done'; file?: StoredFile; secondCopy?: StoredFile }
  | { kind: 'skipped'; reason: SkipReason; file?: StoredFile }
  | { kind: 'failed'; problem: Problem }
  /** `file` is set when the server made it all the same. `unsure` means that this could not be found out. */
  | { kind: 'cancelled'; file?: StoredFile; unsure?: true };

export type StateKind = UploadState['kind'];

export interface Progress {
  /** Bytes hashed while hashing, else bytes sent. */
  bytes: number;
  bytesPerSecond: number;
  secondsLeft: number | null;
}

export interface Upload {
  id: number;
  /** Uploads added together share a batch. */
  batchId: number;
  /** The dropped folder that it came from. */
  groupId: number | null;
  /** Absolute, or `-` for standard input. */
  path: string;
  /** The name asked for; the server's own is in the state's file. */
  name: string;
  size: number;
  destination: Destination;
  image: ImageOptions | null;
  state: UploadState;
  /** Bytes that the server has confirmed. */
  confirmedBytes: number;
  /** Only while active. */
  progress: Progress | null;
  /** Why the progress last went back. */
  setback: Problem | null;
  /** A request that may have made the file has gone unanswered. */
  inDoubt: boolean;
  addedAt: number;
  finishedAt: number | null;
}

export interface UploadDetails {
  upload: Upload;
  sha256: string | null;
  sessionId: string | null;
  log: { at: number; message: string }[];
}

export const ACTIONS = [
  'pause',
  'resume',
  'cancel',
  'retry',
  'send-next',
  'check-again',
  'mark-done',
  'upload-again',
  'send-original',
  'remove',
] as const;
export type Action = (typeof ACTIONS)[number];

/** The one rule for what an action does. `undefined` means that it is not allowed, so buttons derive from it too. */
export function transition(state: UploadState, action: Action): UploadState | 'removed' | undefined {
  const from = (kinds: StateKind[], next: UploadState | 'removed'): UploadState | 'removed' | undefined =>
    kinds.includes(state.kind) ? next : undefined;
  switch (action) {
    case 'pause':
      return from(['queued', 'active', 'waiting', 'held'], { kind: 'paused' });
    case 'resume':
      return from(['paused'], { kind: 'queued' });
    case 'cancel':
      return from(['queued', 'active', 'waiting', 'held', 'paused', 'unconfirmed'], { kind: 'cancelling' });
    case 'retry':
      return from(['waiting', 'held', 'failed', 'cancelled'], { kind: 'queued' });
    case 'send-next':
      return from(['queued', 'paused'], { kind: 'queued' });
    case 'check-again':
    case 'upload-again':
      return from(['unconfirmed'], { kind: 'queued' });
    case 'mark-done':
      return from(['unconfirmed'], { kind: 'done' });
    case 'send-original':
      return state.kind === 'failed' && state.problem.code === 'image-refused'
        ? { kind: 'queued' }
        : undefined;
    case 'remove':
      return from(['done', 'skipped', 'failed', 'cancelled'], 'removed');
  }
}

export function allowedActions(state: UploadState): Action[] {
  return ACTIONS.filter((action) => transition(state, action) !== undefined);
}

export const FILTERS = ['all', 'active', 'attention', 'done'] as const;
export type Filter = (typeof FILTERS)[number];

export const FILTER_OF: Record<StateKind, Exclude<Filter, 'all'>> = {
  queued: 'active',
  active: 'active',
  waiting: 'active',
  paused: 'active',
  cancelling: 'active',
  held: 'attention',
  unconfirmed: 'attention',
  failed: 'attention',
  done: 'done',
  skipped: 'done',
  cancelled: 'done',
};

export function isFinished(kind: StateKind): boolean {
  return kind === 'failed' || FILTER_OF[kind] === 'done';
}

export function storedFileOf(state: UploadState): StoredFile | undefined {
  return 'file' in state ? state.file : undefined;
}
