import { createQueue } from '../../app/main/queue/create-queue.ts';
import type { Queue } from '../../app/main/queue/queue-port.ts';
import { S5wApi } from '../../app/main/s5w/api.ts';
import { silentLogger } from '../../app/main/s5w/logger.ts';
import type { QueueEvent } from '../../app/shared/contract.ts';
import { ProblemError } from '../../app/shared/problem.ts';
import type { Upload } from '../../app/shared/upload.ts';
import { LocalFiles } from './disk.ts';
import { Life } from './life.ts';
import { Network } from './network.ts';
import { Server } from './server.ts';
import { Storage } from './storage.ts';
import { SimulatedTransport } from './transport.ts';
import { LIMITS, type World } from './world.ts';

/** The longest that a row may say it waits: a file that keeps changing is given a minute. */
const LONGEST_WAIT_MS = 60_000;

export interface Process {
  life: Life;
  queue: Queue;
  runs: 'all' | 'added';
  api: S5wApi;
  isQuitting: boolean;
}

export function describeUpload({ id, batchId, path, name, state }: Upload): string {
  const cause = 'problem' in state ? ` (${state.problem.code})` : '';
  const file = 'file' in state && state.file ? ` ${state.file.id}` : '';
  return `#${id} of drop ${batchId}, ${path === '-' ? `stream ${name}` : path}: ${state.kind}${cause}${file}`;
}

/** The real queue and API client in their simulated surroundings, from one process to the next. */
export class App {
  readonly world: World;
  readonly files: LocalFiles;
  readonly storage: Storage;
  readonly server: Server;
  readonly network: Network;
  crashChance = 0;
  /** When each process ended. */
  readonly endedAt: number[] = [];
  onEnd: () => void = () => {};
  process: Process | undefined;
  readonly #traced = new Map<number, string>();

  constructor(world: World) {
    this.world = world;
    this.files = new LocalFiles(world);
    this.storage = new Storage(world);
    this.server = new Server(world);
    this.network = new Network(world);
  }

  start(runs: Process['runs']): void {
    const { world, storage } = this;
    world.log?.(`START, running ${runs}`);
    const life = new Life(world, () => this.crashChance);
    life.onEnd = () => {
      this.process = undefined;
      this.endedAt.push(world.now);
      this.onEnd();
    };
    const client = { api: this.#newApi(life) };
    const log = (message: string): void => {
      if (life.isAlive) world.log?.(`    log: ${message}`);
    };
    const queue = createQueue(
      {
        clock: life,
        disk: this.files.diskOf(life),
        limits: LIMITS,
        ...storage.open(life),
        databasePath: '/state/queue.sqlite',
        isSpooled: () => false,
        discardIfSpooled: async () => {},
      },
      {
        runs,
        savedSessions: structuredClone([...storage.sessions.values()]),
        sessions: storage.sessionStore(life),
        apiFor: () => client.api,
        emit: (event) => life.isAlive && this.#watch(event),
        notify() {},
        logger: world.log ? { debug: log, warn: log, error: log } : silentLogger,
      },
    );
    if (life.isAlive) this.process = Object.assign(client, { life, queue, runs, isQuitting: false });
  }

  /** Gives a command to the running app. `onAccepted` is called only if the user sees it succeed. */
  command(give: (queue: Queue, life: Life) => unknown, onAccepted?: () => void): void {
    if (!this.process || this.process.isQuitting) return;
    const { queue, life } = this.process;
    Promise.try(give, queue, life).then(
      () => life.isAlive && onAccepted?.(),
      (error: unknown) => {
        if (error instanceof ProblemError && error.problem.code === 'local-disk-full') return;
        if (life.isAlive) throw error;
      },
    );
  }

  /** A new token brings a new client, while requests of the old one are still under way. */
  replaceToken(): void {
    if (this.process) this.process.api = this.#newApi(this.process.life);
    this.command((queue) => queue.commands['queue.wake']({}));
  }

  quit(): void {
    const { process } = this;
    this.command(
      (queue) => queue.close(),
      () => process?.life.end('QUIT'),
    );
    if (process) process.isQuitting = true;
  }

  uploads(): Upload[] {
    const commands = this.process?.queue.commands;
    if (!commands) return [];
    const { ids } = commands['queue.list']({}) as { ids: number[] };
    return commands['queue.get']({ ids }) as Upload[];
  }

  #newApi(life: Life): S5wApi {
    return new S5wApi(new SimulatedTransport(life, this));
  }

  #watch(event: QueueEvent): void {
    const { world } = this;
    for (const upload of event.type === 'queue' ? event.uploads : []) {
      const { id, state } = upload;
      if (state.kind === 'waiting' && !(state.retryAt <= world.now + LONGEST_WAIT_MS))
        world.fail('it never hangs', `${describeUpload(upload)} names no near time to try again`);
      if (!world.log || this.#traced.get(id) === describeUpload(upload)) continue;
      this.#traced.set(id, describeUpload(upload));
      world.log(`    shown: ${describeUpload(upload)}`);
    }
  }
}
