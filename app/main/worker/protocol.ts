import type { AppState, Input, QUEUE_COMMANDS, QueueEvent, REMOTE_COMMANDS } from '../../shared/contract.ts';
import type { BucketCheck } from '../../shared/entities.ts';
import type { Problem } from '../../shared/problem.ts';
import type { Queue, QueueHost, SavedSession } from '../queue/queue-port.ts';

export type WorkerCommand = keyof typeof QUEUE_COMMANDS | keyof typeof REMOTE_COMMANDS;

/** All that it takes to reach a server. */
export interface Access {
  address: string;
  token: string;
  proxy: string | null;
}

export interface QueueSetup extends Pick<QueueHost, 'runs' | 'savedSessions'> {
  directory: string;
  /** What this process added before its worker crashed. */
  adoptedBatches: number[];
  pace: AppState['pace'];
  /** These hold tokens and change with every upload, so no watch may pick them up. */
  ownDirectories: string[];
}

export interface WatchSetup extends Pick<
  Input<'queue.add'>,
  'destination' | 'image' | 'isPublic' | 'bucketId'
> {
  id: string;
  path: string;
  exclude: string[];
}

export interface WorkerSide {
  openQueue(setup: QueueSetup): void;
  command(name: WorkerCommand, input: unknown): unknown;
  /** Of a saved connection by its id, or of one that is being tried. */
  check(connection: string | Access): Promise<BucketCheck>;
  reconnect(connectionIds: string[]): Promise<void>;
  setPace(pace: AppState['pace']): void;
  setWatches(watches: WatchSetup[]): void;
  uploadStandardInput(upload: Parameters<Queue['addStream']>[0]): Promise<{ batchId: number }>;
  flushLog(): void;
  close(): Promise<void>;
}

export interface ServiceSide {
  access(connectionId: string): Promise<Access>;
  saveSession(session: SavedSession): Promise<void> | undefined;
  removeSession(uploadKey: string): Promise<void> | undefined;
  batchAdded(batchId: number): void;
  queueEvent(event: QueueEvent): void;
  notice(notice: Problem): void;
  watchProblem(watchId: string, problem: Problem | null): void;
  log(lines: string): void;
}
