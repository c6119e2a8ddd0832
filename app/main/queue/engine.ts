import type { Bandwidth } from '../pipeline/bandwidth.ts';
import type { Clock } from '../pipeline/clock.ts';
import type { Disk } from '../pipeline/disk.ts';
import type { Limits } from '../pipeline/limits.ts';
import type { StreamSource } from '../pipeline/stream-source.ts';
import type { Logger } from '../s5w/logger.ts';
import type { Bucket } from './bucket.ts';
import type { Locks } from './locks.ts';
import type { Sessions } from './sessions.ts';
import type { BatchTable } from './store/batch-table.ts';
import type { Database } from './store/database.ts';
import type { Ledger } from './store/ledger.ts';
import type { UploadTable } from './store/upload-table.ts';

/** The parts that the whole queue shares. */
export interface Engine {
  readonly clock: Clock;
  readonly disk: Disk;
  readonly limits: Limits;
  readonly logger: Logger;
  readonly ownDirectories: string[];
  readonly database: Database;
  readonly uploads: UploadTable;
  readonly batches: BatchTable;
  readonly ledger: Ledger;
  readonly sessions: Sessions;
  readonly bandwidth: Bandwidth;
  readonly locks: Locks;
  /** The streams being uploaded, by upload id. They die with the process. */
  readonly streams: Map<number, StreamSource>;
  /** Aborts when the queue closes. */
  readonly shutdown: AbortSignal;
  /** When this process took the queue over. No request of an earlier one left after that. */
  recoveredAt: number;
  bucketFor(connectionId: string): Bucket;
  /** Whether a file is the queue's own copy of pasted or streamed bytes. */
  isSpooled(path: string): boolean;
  discardIfSpooled(path: string): Promise<void>;
}
