import { parentPort } from 'node:worker_threads';
import type { AppState } from '../../shared/contract.ts';
import { ProblemError } from '../../shared/problem.ts';
import { openQueue } from '../queue/open-queue.ts';
import type { Queue } from '../queue/queue-port.ts';
import { BatchedLogger } from './batched-logger.ts';
import { Clients } from './clients.ts';
import { Peer } from './peer.ts';
import type { ServiceSide, WorkerCommand, WorkerSide } from './protocol.ts';
import { remoteCommands } from './remote-commands.ts';
import { RunningWatches } from './running-watches.ts';
import { openStandardInput } from './standard-input.ts';

const closing = new AbortController();
const logger = new BatchedLogger((lines) => service.tell('log', lines));
const clients = new Clients((connectionId) => service.call('access', connectionId), logger);
const remote = remoteCommands(clients.apiFor, closing.signal);
const downloads = new Set<unknown>();
let queue: Queue | undefined;
let watches: RunningWatches | undefined;

function requireQueue(): Queue {
  if (!queue) throw new ProblemError('invalid-input', { reason: 'No queue is open.' });
  return queue;
}

function setPace({ limit, pausedBy }: AppState['pace']): void {
  queue?.setPace({ limit, paused: pausedBy !== null });
}

async function command(name: WorkerCommand, input: unknown): Promise<unknown> {
  const commands: object = name in remote ? remote : requireQueue().commands;
  const answer = (commands as Record<string, (input: unknown) => unknown>)[name]!(input);
  if (name === 'files.download') downloads.add(answer);
  if (name === 'queue.wake') watches?.rescan();
  const output = await Promise.resolve(answer).finally(() => downloads.delete(answer));
  if (name === 'queue.add') service.tell('batchAdded', (output as { batchId: number }).batchId);
  return output;
}

const handlers: WorkerSide = {
  openQueue({ directory, pace, ...setup }) {
    queue = openQueue(directory, {
      ...setup,
      sessions: {
        save: (session) => service.call('saveSession', session),
        remove: (uploadKey) => service.call('removeSession', uploadKey),
      },
      apiFor: clients.apiFor,
      emit: (event) => service.tell('queueEvent', event),
      notify: (notice) => service.tell('notice', notice),
      logger,
    });
    setPace(pace);
    if (setup.runs === 'none') return;
    watches = new RunningWatches(queue, setup.ownDirectories, (id, problem) =>
      service.tell('watchProblem', id, problem),
    );
  },
  command,
  check: (connection) =>
    typeof connection === 'string'
      ? clients.apiFor(connection).check()
      : clients.once(connection, (api) => api.check()),
  async reconnect(connectionIds) {
    for (const id of connectionIds) clients.forget(id);
    await queue?.commands['queue.wake']({});
  },
  setPace,
  setWatches: (setups) => watches?.set(setups),
  uploadStandardInput: (upload) => requireQueue().addStream(upload, openStandardInput()),
  flushLog: () => logger.flush(),
  async close() {
    closing.abort();
    watches?.set([]);
    // An aborted download deletes its partial file.
    await Promise.allSettled([queue?.close(), ...downloads]);
    logger.flush();
  },
};

const service: Peer<ServiceSide> = new Peer(parentPort!, handlers);
process.on('uncaughtExceptionMonitor', () => logger.flush());
