import type { Handlers, Input, QUEUE_COMMANDS, QueueEvent } from '../../shared/contract.ts';
import type { Problem } from '../../shared/problem.ts';
import type { Destination } from '../../shared/upload.ts';
import type { Location } from '../pipeline/disk.ts';
import type { S5wApi } from '../s5w/api.ts';
import type { Logger } from '../s5w/logger.ts';

/** An upload that is open on the server. The server knows its offset, so that is not kept. */
export interface SavedSession {
  sessionId: string;
  /** The queue's key for the upload. Unlike a row id, it means the same after the queue is rebuilt. */
  uploadKey: string;
  path: string;
  name: string;
  size: number;
  chunkSize: number;
  /** `null` for a stream, whose hash is known only at its end. */
  sha256: string | null;
  /** The version of the file that was hashed. */
  fingerprint: string;
  destination: Destination;
}

/** Both resolve once the change is on disk. */
export interface SessionStore {
  save(session: SavedSession): Promise<void>;
  remove(uploadKey: string): Promise<void>;
}

export interface QueueHost {
  /** `all` runs the whole backlog, `added` only what is added or acted on from now on, `none` nothing. */
  runs: 'all' | 'added' | 'none';
  /** With `added`: the batches that this process added before its worker was restarted. */
  adoptedBatches?: number[];
  /** Left out of dropped folders: they hold the token, and change with every upload. */
  ownDirectories?: string[];
  savedSessions: SavedSession[];
  sessions: SessionStore;
  /** The same client for as long as the connection is unchanged. Without one, its requests reject with the cause. */
  apiFor: (connectionId: string) => S5wApi;
  emit: (event: QueueEvent) => void;
  notify: (notice: Problem) => void;
  logger: Logger;
}

export interface Queue {
  commands: Handlers<typeof QUEUE_COMMANDS>;
  /** Uploads a stream of known size, such as standard input. */
  addStream(
    input: Pick<Input<'queue.add'>, 'destination' | 'image' | 'bucketId'> & { name: string; size: number },
    pieces: AsyncIterable<Uint8Array>,
  ): Promise<{ batchId: number }>;
  /** Like `queue.add`, but leaves out the files that were uploaded there before and have not changed since. */
  addChanged(input: Omit<Input<'queue.add'>, 'paths'> & { paths: Location[] }): Promise<{ batchId: number }>;
  setPace(pace: { limit: number | null; paused: boolean }): void;
  /** Stops the transfers, keeps their sessions and sends the last events. */
  close(): Promise<void>;
}
