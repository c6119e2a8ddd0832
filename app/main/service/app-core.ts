import { join, resolve } from 'node:path';
import type { Worker } from 'node:worker_threads';
import { isDeepStrictEqual } from 'node:util';
import type { AppEvent, AppState, QueueEvent } from '../../shared/contract.ts';
import { describeProblem, problem, type Problem } from '../../shared/problem.ts';
import type { Summary } from '../../shared/summary.ts';
import { problemOf } from '../pipeline/classify.ts';
import type { ServiceSide } from '../worker/protocol.ts';
import { AccessResolver } from './access.ts';
import { linksOfBatch } from './batch-links.ts';
import { Connections } from './connections.ts';
import { ownQueueDirectory, type Release } from './lock.ts';
import { LogFile } from './log-file.ts';
import { Pacer } from './pace.ts';
import type { QueueOptions, ServiceOptions } from './service-port.ts';
import { SessionFile } from './session-store.ts';
import type { Saved } from './settings-format.ts';
import { SettingsStore } from './settings-store.ts';
import { Spool } from './spool.ts';
import { Watches } from './watches.ts';
import { WorkerHost } from './worker-host.ts';

/** The service's parts, their start and end, and how a change in one reaches the others. */
export class AppCore {
  readonly options: ServiceOptions;
  readonly log: LogFile;
  readonly store: SettingsStore;
  readonly worker: WorkerHost;
  readonly connections: Connections;
  readonly watches: Watches;
  readonly pacer: Pacer;
  readonly listeners = new Set<(event: AppEvent) => void>();
  /** Set while this process owns the queue's directory. */
  spool: Spool | undefined;
  readonly #access: AccessResolver;
  /** The unfinished batches that the user added in this run. */
  readonly #batches = new Set<number>();
  #sessions: SessionFile | undefined;
  #releaseQueue: Release | undefined;
  #notices: Problem[] = [];
  #hasKeychain = false;
  #summary: Summary | undefined;
  #lastState: AppState | undefined;
  #closed: Promise<void> | undefined;

  constructor(options: ServiceOptions, firstWorker: Worker) {
    const settingsDirectory = resolve(options.settingsDirectory);
    const queue = options.queue && { ...options.queue, directory: resolve(options.queue.directory) };
    this.options = { ...options, settingsDirectory, queue };
    this.log = new LogFile(join(settingsDirectory, 'logs'));
    this.store = new SettingsStore(settingsDirectory, { ...options, notify: this.#notify });
    this.#access = new AccessResolver(this.store, this.options);
    this.worker = new WorkerHost(firstWorker, {
      path: options.workerPath,
      handlers: this.#workerHandlers(),
      logger: this.log.logger,
      onRestart: () => void this.#openQueue().catch((error) => this.#onEngineLost(problemOf(error))),
      onGiveUp: () => this.#onEngineLost(problem('worker-crashed')),
    });
    this.connections = new Connections(this.store, this.#access, this.worker, this.#publishState);
    this.watches = new Watches(this.store, this.worker, options.interactive === true, this.#publishState);
    const { paceOverride } = options;
    this.pacer = new Pacer(
      () => (paceOverride ? { ...paceOverride, paused: false, timetable: [] } : this.store.saved.settings),
      () => {
        this.worker.tell('setPace', this.pacer.pace);
        this.#publishState();
      },
    );
  }

  async start(): Promise<void> {
    const { queue, signal, interactive } = this.options;
    if (queue && !queue.readOnly) this.#releaseQueue = await ownQueueDirectory(queue, signal);
    await this.store.open();
    this.store.onChange = (before) => this.#onSettingsChange(before);
    this.pacer.update();
    if (queue) await this.#openQueueStores(queue);
    void this.#access.tokens.hasKeychain().then((hasKeychain) => {
      this.#hasKeychain = hasKeychain;
      this.#publishState();
    });
    await this.#openQueue();
    if (!interactive) return;
    this.store.follow();
    this.refreshConnections();
  }

  state(): AppState {
    const { settings } = this.store.saved;
    const connections = this.connections.list();
    const chosen = connections.find(({ id }) => id === settings.connectionId) ?? connections[0];
    return {
      settings: { ...settings, connectionId: chosen?.id ?? null },
      connections,
      watches: this.watches.list(),
      notices: this.#notices,
      hasKeychain: this.#hasKeychain,
      pace: this.pacer.pace,
    };
  }

  dismissNotices(): void {
    this.#notices = [];
    this.#publishState();
  }

  refreshConnections(): void {
    for (const { id } of this.#access.all()) this.connections.refreshInBackground(id);
  }

  close(): Promise<void> {
    return (this.#closed ??= this.#close());
  }

  async #close(): Promise<void> {
    this.store.onChange = () => {};
    this.pacer.stop();
    await this.worker.close();
    await Promise.all([this.#sessions?.close(), this.store.close(), this.#access.builtIn.close()]);
    this.#releaseQueue?.();
    await this.log.close();
  }

  async #openQueueStores(queue: QueueOptions): Promise<void> {
    this.#sessions = new SessionFile(queue.directory, { ...this.options, notify: this.#notify });
    await this.#sessions.open(queue);
    if (queue.readOnly) return;
    this.spool = new Spool(queue.directory);
    await this.spool.sweep().catch((error) => this.log.logger.warn(`spool not swept: ${String(error)}`));
  }

  async #openQueue(): Promise<void> {
    const { queue, settingsDirectory } = this.options;
    if (!queue) return;
    const opened = this.worker.call('openQueue', {
      directory: queue.directory,
      runs: queue.readOnly ? 'none' : queue.runs,
      savedSessions: this.#sessions?.all ?? [],
      adoptedBatches: [...this.#batches],
      pace: this.pacer.pace,
      ownDirectories: [settingsDirectory, queue.directory],
    });
    this.watches.tellWorker();
    await opened;
  }

  #workerHandlers(): ServiceSide {
    const sessions = (): SessionFile | undefined => (this.#releaseQueue ? this.#sessions : undefined);
    return {
      access: (connectionId) => this.#access.give(connectionId),
      saveSession: (session) => sessions()?.save(session),
      removeSession: (uploadKey) => sessions()?.remove(uploadKey),
      batchAdded: (batchId) => void this.#batches.add(batchId),
      queueEvent: (event) => this.#onQueueEvent(event),
      notice: this.#notify,
      watchProblem: (id, watchProblem) => this.watches.setProblem(id, watchProblem),
      log: (lines) => this.log.append(lines),
    };
  }

  #onSettingsChange(before: Saved): void {
    this.pacer.update();
    this.watches.tellWorker();
    // Looking at the connections can make a locked keychain ask for its password again.
    if (!isDeepStrictEqual(before.connections, this.store.saved.connections)) {
      void this.connections.tellWorkerOfChanges();
    }
    this.#publishState();
  }

  #onQueueEvent(event: QueueEvent): void {
    this.#emit(event);
    if (this.#closed) return;
    if (event.type === 'batch-finished') {
      this.#onBatchFinished(event.batchId, event.counts.failed > 0).catch((error) =>
        this.#notify(problemOf(error)),
      );
      return;
    }
    this.pacer.catchUp();
    // The cause may be a changed system proxy, or a built-in server whose process has ended.
    const isOffline = event.summary.holds.some((hold) => hold.problem.code === 'offline');
    if (isOffline && !isDeepStrictEqual(event.summary.holds, this.#summary?.holds)) {
      void this.connections.tellWorkerOfChanges();
    }
    this.#summary = event.summary;
  }

  async #onBatchFinished(batchId: number, mayBeRetried: boolean): Promise<void> {
    const isUsers = mayBeRetried ? this.#batches.has(batchId) : this.#batches.delete(batchId);
    if (!this.options.interactive) return;
    for (const id of this.#access.connectionsInUse()) this.connections.refreshInBackground(id);
    const { settings } = this.store.saved;
    const links =
      isUsers && settings.copyLinkWhenDone && (await linksOfBatch(this.worker, batchId, settings));
    if (links) this.#emit(links);
  }

  /** No more queue events will come, so whoever waits for them is told that nothing moves. */
  #onEngineLost(cause: Problem): void {
    this.#notify(cause);
    if (!this.#summary) return;
    const summary: Summary = { ...this.#summary, activity: 'blocked', bytesPerSecond: 0, secondsLeft: null };
    this.#emit({ type: 'queue', uploads: [], groups: [], summary });
  }

  readonly #notify = (notice: Problem): void => {
    if (this.#closed || this.#notices.some((known) => isDeepStrictEqual(known, notice))) return;
    this.log.logger.warn(`${describeProblem(notice)} ${notice.detail ?? ''}`);
    this.#notices = [...this.#notices, notice];
    this.#publishState();
  };

  readonly #publishState = (): void => {
    const state = this.state();
    if (this.#closed || isDeepStrictEqual(state, this.#lastState)) return;
    this.#lastState = state;
    this.#emit({ type: 'state', state });
  };

  #emit(event: AppEvent): void {
    for (const listener of this.listeners) {
      try {
        listener(event);
      } catch (error) {
        this.log.logger.error(`a listener failed: ${(error as Error).stack}`);
      }
    }
  }
}
