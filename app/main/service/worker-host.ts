import { setTimeout as sleep } from 'node:timers/promises';
import type { Worker } from 'node:worker_threads';
import type { Input, Output } from '../../shared/contract.ts';
import { ProblemError } from '../../shared/problem.ts';
import type { Logger } from '../s5w/logger.ts';
import { Peer } from '../worker/peer.ts';
import type { ServiceSide, WorkerCommand, WorkerSide } from '../worker/protocol.ts';
import { spawnWorker } from './spawn-worker.ts';

const MAX_RESTARTS = 3;
const RESTART_WINDOW_MS = 60_000;
const CLOSE_TIMEOUT_MS = 3000;

export interface WorkerHostOptions {
  path: string | URL;
  handlers: ServiceSide;
  logger: Logger;
  /** Must make its calls before its first `await`, so that they reach the new worker ahead of any other. */
  onRestart: () => void;
  onGiveUp: () => void;
}

/** Runs the worker, and replaces it when it crashes. */
export class WorkerHost {
  readonly #options: WorkerHostOptions;
  #worker: Worker;
  #peer: Peer<WorkerSide>;
  #crashTimes: number[] = [];
  #closing = false;

  constructor(first: Worker, options: WorkerHostOptions) {
    this.#options = options;
    // A worker that died before anyone listened has the thread id -1.
    this.#worker = first.threadId === -1 ? spawnWorker(options.path) : first;
    this.#peer = this.#connect();
  }

  readonly call: Peer<WorkerSide>['call'] = (method, ...parameters) => this.#peer.call(method, ...parameters);

  readonly tell: Peer<WorkerSide>['tell'] = (method, ...parameters) => this.#peer.tell(method, ...parameters);

  command<Name extends WorkerCommand>(name: Name, input: Input<Name>): Promise<Output<Name>> {
    return this.call('command', name, input) as Promise<Output<Name>>;
  }

  async close(): Promise<void> {
    this.#closing = true;
    const closed = this.call('close').catch(() => {});
    const timeout = new AbortController();
    await Promise.race([closed, sleep(CLOSE_TIMEOUT_MS, undefined, timeout)]);
    timeout.abort();
    await this.#worker.terminate();
  }

  #connect(): Peer<WorkerSide> {
    this.#worker.on('error', (error: Error) => this.#options.logger.error(`worker: ${error.stack}`));
    this.#worker.once('exit', (code) => this.#onExit(code));
    return new Peer(this.#worker, this.#options.handlers);
  }

  #onExit(code: number): void {
    const ended = (reason: string): void => this.#peer.end(new ProblemError('unexpected', { reason }));
    if (this.#closing) return ended('the app is closing.');
    this.#options.logger.error(`the worker stopped with exit code ${code}`);
    const now = Date.now();
    this.#crashTimes = [...this.#crashTimes.filter((time) => now - time < RESTART_WINDOW_MS), now];
    if (this.#crashTimes.length > MAX_RESTARTS) {
      this.#peer.end(new ProblemError('worker-crashed'));
      return this.#options.onGiveUp();
    }
    ended('the upload engine stopped and was started again.');
    this.#worker = spawnWorker(this.#options.path);
    this.#peer = this.#connect();
    this.#options.onRestart();
  }
}
