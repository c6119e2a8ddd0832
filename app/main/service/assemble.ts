import type { Worker } from 'node:worker_threads';
import { z } from 'zod';
import {
  COMMANDS,
  HOST_COMMANDS,
  type APP_COMMANDS,
  type Call,
  type CommandName,
  type Handlers,
  type Input,
} from '../../shared/contract.ts';
import { ProblemError, type Result } from '../../shared/problem.ts';
import { destinationSchema, imageOptionsSchema } from '../../shared/settings.ts';
import { resultOf } from '../worker/peer.ts';
import type { WorkerCommand } from '../worker/protocol.ts';
import { AppCore } from './app-core.ts';
import { formatDiagnostics } from './diagnostics.ts';
import { imageOptionsFor } from './image-presets.ts';
import type { Service, ServiceOptions } from './service-port.ts';
import type { Spool } from './spool.ts';

const CHANGE_THE_QUEUE = [
  'queue.add',
  'queue.act',
  'queue.wake',
  'queue.acceptPublic',
  'queue.deleteUnwanted',
];

const streamUploadSchema = z.object({
  name: z.string().min(1),
  size: z.int().nonnegative(),
  destination: destinationSchema,
  image: imageOptionsSchema.optional(),
});

function refusal(reason: string): ProblemError {
  return new ProblemError('invalid-input', { reason });
}

function validated<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  const [{ path, message }] = error.issues as [z.core.$ZodIssue];
  throw refusal(path.length > 0 ? `${path.join('.')}: ${message}` : message);
}

function requireQueueOwner({ spool }: AppCore): Spool {
  if (!spool) throw refusal('This process does not own the queue, so it cannot change it.');
  return spool;
}

function appHandlers(core: AppCore): Handlers<typeof APP_COMMANDS> {
  const { store, connections, watches } = core;
  return {
    'app.state': () => core.state(),
    'app.dismissNotices': () => core.dismissNotices(),
    'settings.update': async (changes) => {
      const given = Object.entries(changes).filter(([, value]) => value !== undefined);
      await store.update(({ settings }) => Object.assign(settings, Object.fromEntries(given)));
      return core.state().settings;
    },
    'connections.save': (input) => connections.save(input),
    'connections.useBuiltIn': () => connections.useBuiltIn(),
    'connections.refresh': ({ connectionId }) => connections.refresh(connectionId),
    'connections.remove': ({ connectionId }) => connections.remove(connectionId),
    'watches.add': (input) => watches.add(input),
    'watches.remove': ({ id }) => watches.remove(id),
    'spool.write': ({ dropId, relativePath, bytes }) =>
      requireQueueOwner(core).write(dropId, relativePath, bytes),
  };
}

/** Fills in the folder's image preset, and the bucket, so that even a drop made offline is bound to it. */
function completed<Drop extends Omit<Input<'queue.add'>, 'paths'>>(core: AppCore, drop: Drop): Drop {
  return {
    ...drop,
    image: imageOptionsFor(drop, core.options.interactive ? core.store.saved.settings.imagePresets : []),
    bucketId: drop.bucketId ?? core.connections.bucketIdOf(drop.destination.connectionId),
  };
}

/** The worker's commands that the service has a part in. The others are passed on as they are. */
function interceptors(core: AppCore): Partial<Handlers<typeof COMMANDS>> {
  const { worker, connections, options } = core;
  return {
    'queue.add': (drop) => worker.command('queue.add', completed(core, drop)),
    'queue.plan': (drop) => worker.command('queue.plan', completed(core, drop)),
    'queue.wake': async () => {
      core.pacer.update();
      if (options.interactive) core.refreshConnections();
      await connections.tellWorkerOfChanges();
      await worker.command('queue.wake', {});
    },
    'queue.acceptPublic': async (input) => {
      await core.watches.acceptPublic(input.destination);
      await worker.command('queue.acceptPublic', input);
    },
    'files.delete': async (input) => {
      await worker.command('files.delete', input);
      if (options.interactive) connections.refreshInBackground(input.connectionId);
    },
    'folders.list': async (input) => {
      const page = await worker.command('folders.list', input);
      if (connections.hasProblem(input.connectionId)) connections.refreshInBackground(input.connectionId);
      return page;
    },
  };
}

export async function assembleService(options: ServiceOptions, firstWorker: Worker): Promise<Service> {
  const core = new AppCore(options, firstWorker);
  try {
    await core.start();
  } catch (error) {
    await core.close();
    throw error;
  }
  const handlers = { ...options.host, ...appHandlers(core), ...interceptors(core) };

  function callUntrusted(name: unknown, input: unknown): Promise<Result<unknown>> {
    return resultOf(() => {
      if (typeof name !== 'string' || !Object.hasOwn(COMMANDS, name))
        throw refusal('There is no such command.');
      const checked = validated<unknown>(COMMANDS[name as CommandName].input, input);
      if (CHANGE_THE_QUEUE.includes(name)) requireQueueOwner(core);
      const handler = handlers[name as CommandName] as ((input: unknown) => unknown) | undefined;
      if (handler) return handler(checked);
      if (name in HOST_COMMANDS) throw refusal(`${name} needs a window.`);
      return core.worker.call('command', name as WorkerCommand, checked);
    });
  }

  return {
    call: callUntrusted as Call,
    callUntrusted,
    subscribe(listener) {
      core.listeners.add(listener);
      return () => core.listeners.delete(listener);
    },
    spool: (dropId, relativePath, bytes) =>
      resultOf(() => requireQueueOwner(core).write(dropId, relativePath, bytes)),
    uploadStandardInput: (input) =>
      resultOf(() => {
        requireQueueOwner(core);
        const upload = validated(streamUploadSchema, input);
        return core.worker.call('uploadStandardInput', completed(core, upload));
      }),
    watchUntilClosed: (input) =>
      resultOf(() => {
        requireQueueOwner(core);
        core.store.follow();
        return core.watches.addTemporary(validated(COMMANDS['watches.add'].input, input));
      }),
    async diagnostics(versions = {}) {
      await core.worker.call('flushLog').catch(() => {});
      const summary = await core.worker.command('queue.summary', {}).catch(() => undefined);
      return formatDiagnostics(versions, core.state(), summary, await core.log.recent());
    },
    logger: core.log.logger,
    close: () => core.close(),
  };
}
