import { setMaxListeners } from 'node:events';
import type { Input } from '../../shared/contract.ts';
import { ProblemError } from '../../shared/problem.ts';
import { storedFileOf } from '../../shared/upload.ts';
import { Bandwidth } from '../pipeline/bandwidth.ts';
import { sleep, type Clock } from '../pipeline/clock.ts';
import type { Disk } from '../pipeline/disk.ts';
import type { Limits } from '../pipeline/limits.ts';
import { act, deleteUnwanted } from './actions.ts';
import { Bucket } from './bucket.ts';
import type { Engine } from './engine.ts';
import { failOpenStreams, normalized, reconcileSessions, saveDrop, saveStream } from './intake.ts';
import { Locks } from './locks.ts';
import { Overview } from './overview.ts';
import { measure, plan } from './plan.ts';
import type { Queue, QueueHost } from './queue-port.ts';
import { Reporter } from './reporter.ts';
import { Scanner } from './scanner.ts';
import { Scheduler } from './scheduler.ts';
import { Sessions } from './sessions.ts';
import { BatchTable } from './store/batch-table.ts';
import { storageProblem } from './store/database-file.ts';
import { Database, StorageError, unlessUnwritable, type Connection } from './store/database.ts';
import { Ledger } from './store/ledger.ts';
import { UploadTable } from './store/upload-table.ts';

/** The world outside the queue. The simulation passes its own. */
export interface QueuePorts extends Pick<Engine, 'isSpooled' | 'discardIfSpooled'> {
  clock: Clock;
  disk: Disk;
  limits: Limits;
  /** With the schema in place. */
  connection: Connection;
  /** Forces commits to disk, where the connection does not do so itself. */
  flush?: () => Promise<void>;
  /** For messages. */
  databasePath: string;
}

const STORAGE_RETRY_MS = 10_000;
/** At a quit, requests that can make a file get this long to be answered. */
const CLOSING_GRACE_MS = 1000;

function createEngine(
  ports: QueuePorts,
  host: QueueHost,
  shutdown: AbortSignal,
  buckets: Map<string, Bucket>,
): Engine {
  const { clock, limits } = ports;
  const database = new Database(ports.connection, clock, ports.flush);
  return {
    ...ports,
    database,
    shutdown,
    logger: host.logger,
    ownDirectories: host.ownDirectories ?? [],
    uploads: new UploadTable(database, clock, limits),
    batches: new BatchTable(database),
    ledger: new Ledger(database),
    sessions: new Sessions(host.sessions, host.savedSessions),
    bandwidth: new Bandwidth(clock),
    locks: new Locks(),
    streams: new Map(),
    recoveredAt: clock.now(),
    bucketFor(connectionId) {
      const api = host.apiFor(connectionId);
      let bucket = buckets.get(connectionId);
      if (bucket?.api !== api) buckets.set(connectionId, (bucket = new Bucket(api, clock, limits, shutdown)));
      return bucket;
    },
  };
}

export function createQueue(ports: QueuePorts, host: QueueHost): Queue {
  const { clock } = ports;
  const shutdown = new AbortController();
  setMaxListeners(0, shutdown.signal);
  const buckets = new Map<string, Bucket>();
  const engine = createEngine(ports, host, shutdown.signal, buckets);
  const { database, uploads, batches } = engine;
  const ownBatches = [...(host.adoptedBatches ?? [])];
  let isClosing = false;

  const scheduler: Scheduler = new Scheduler(engine, {
    onSent: (bytes) => (overview.sentBytes += bytes),
    onProgress: () => (overview.lastProgressAt = clock.now()),
    onPhase: (id) => reporter.noteChange(id),
    onAccepted: () => scheduler.poke(),
    onFolder: (row) => scanner.scanInstead(row),
  });
  const scanner: Scanner = new Scanner(
    engine,
    (id) => scheduler.jobs.has(id),
    () => scheduler.poke(),
  );
  const overview: Overview = new Overview(engine, scheduler, scanner);
  const reporter: Reporter = new Reporter(engine, { overview, scheduler, scanner }, host.emit);
  uploads.onChange = (id) => reporter.noteChange(id);
  scheduler.onRound = () => reporter.schedule(scheduler.jobs.size === 0 && scanner.batchIds.length === 0);
  reporter.onIdle = () => buckets.forEach((bucket) => bucket.forgetListings());

  function recover(): void {
    engine.recoveredAt = clock.now();
    batches.forgetCached();
    // The id of a row that was rolled back will be given to another.
    for (const [id, stream] of engine.streams) {
      if (uploads.get(id)) continue;
      stream.close();
      engine.streams.delete(id);
    }
    reconcileSessions(engine);
    uploads.recover(host.runs === 'all' ? 'all' : ownBatches);
    batches.purge();
    scanner.resume(
      batches.scans().filter(({ batchId }) => host.runs === 'all' || ownBatches.includes(batchId)),
    );
    scheduler.start();
  }

  /** A write failed, so what ran is ahead of what is saved. As after a crash, all starts again from the disk. */
  async function outlastStorageFailure(error: StorageError): Promise<void> {
    const cause = storageProblem(error.cause, ports.databasePath);
    host.logger.error(`the queue cannot be saved: ${error.message}`);
    if (!overview.storageHold) host.notify(cause);
    overview.storageHold = { problem: cause, retryAt: clock.now() + STORAGE_RETRY_MS };
    await Promise.all([scheduler.halt(), scanner.halt()]);
    reporter.noteChange();
    await sleep(clock, STORAGE_RETRY_MS, shutdown.signal);
    if (isClosing) return;
    database.forgetFailure();
    recover();
    database.commit();
    overview.storageHold = undefined;
    reporter.noteChange();
  }
  // It rejects when the queue closes, or when the next write fails and has begun another wait.
  database.onFailure = (error) => void (isClosing || outlastStorageFailure(error).catch(() => {}));

  function wake(): void {
    for (const bucket of buckets.values()) bucket.gate.wake();
    overview.lastProgressAt = clock.now();
    scheduler.poke();
    reporter.schedule(true);
  }

  async function changing<Value>(change: () => Value | Promise<Value>): Promise<Value> {
    try {
      const value = await change();
      await database.durable();
      return value;
    } catch (error) {
      throw error instanceof StorageError
        ? ProblemError.from(storageProblem(error.cause ?? error, ports.databasePath))
        : error;
    } finally {
      wake();
    }
  }

  function accept(batchId: number): { batchId: number } {
    ownBatches.push(batchId);
    reporter.noteBatch(batchId);
    return { batchId };
  }

  const add = (input: Input<'queue.add'>, onlyChanged: boolean): Promise<{ batchId: number }> =>
    changing(() => {
      const scan = saveDrop(engine, input, onlyChanged);
      scanner.start(scan);
      return accept(scan.batchId);
    });

  function lookAgain(): void {
    for (const bucket of buckets.values()) bucket.forgetAnswers();
    if (uploads.nextDueAfter(clock.now()) !== undefined) uploads.endWaits();
    scheduler.tryHeldNow();
  }

  if (host.runs !== 'none') unlessUnwritable(recover);

  return {
    commands: {
      'queue.add': (input) => add(input, false),
      'queue.plan': (input) => plan(engine, normalized(input)),
      'queue.measure': ({ paths }) => measure(engine, paths),
      'queue.summary': () => overview.summary(),
      'queue.list': (view) => uploads.list(view),
      'queue.get': ({ ids }) => ids.flatMap((id) => uploads.get(id) ?? []).map((row) => overview.upload(row)),
      'queue.groups': ({ ids }) => ids.flatMap((id) => overview.group(id) ?? []),
      'queue.details'({ id }) {
        const row = uploads.get(id);
        if (!row)
          throw new ProblemError('invalid-input', { reason: `There is no upload ${id} in the queue.` });
        const { work } = scheduler.jobs.get(id)?.trip.row ?? row;
        const session = engine.sessions.get(row.key);
        const sha256 =
          storedFileOf(row.state)?.content.hash ?? session?.sha256 ?? work.asks?.at(-1)?.sha256 ?? null;
        return {
          upload: overview.upload(row),
          sha256,
          sessionId: session?.sessionId ?? null,
          log: work.log ?? [],
        };
      },
      'queue.act': (input) =>
        changing(() => {
          for (const bucket of buckets.values()) bucket.forgetAnswers();
          return act(engine, scheduler, input);
        }),
      'queue.wake': () => changing(lookAgain),
      'queue.acceptPublic': ({ destination }) =>
        changing(() => {
          batches.acceptPublic(destination);
          lookAgain();
        }),
      'queue.deleteUnwanted': ({ id }) => changing(() => deleteUnwanted(engine, id)),
    },
    addChanged: (input) => add({ ...input, paths: [...new Set(input.paths.map(String))] }, true),
    addStream: (input, pieces) => changing(() => accept(saveStream(engine, input, pieces))),
    setPace({ limit, paused }) {
      engine.bandwidth.setLimit(limit);
      scheduler.setPaused(paused);
    },
    async close() {
      isClosing = true;
      const callOff = clock.after(CLOSING_GRACE_MS, () => shutdown.abort(new Error('the queue is closing')));
      await Promise.all([scheduler.halt(), scanner.halt()]);
      callOff();
      shutdown.abort(new Error('the queue is closed'));
      unlessUnwritable(() => failOpenStreams(engine));
      reporter.close();
      database.close();
    },
  };
}
