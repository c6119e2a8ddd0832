import { join } from 'node:path';
import { test as base, expect } from 'vitest';
import { startService } from '../../app/main/service/index.ts';
import type { ServiceOptions } from '../../app/main/service/service-port.ts';
import type { AppEvent, CommandName, Input, Output } from '../../app/shared/contract.ts';
import { ProblemError } from '../../app/shared/problem.ts';
import { startFaultProxy, type FaultProxy } from '../support/fault-proxy.ts';
import { tempFolder } from '../support/files.ts';
import { startTestServer, type TestServer } from '../support/server.ts';

export const WORKER_PATH = join(import.meta.dirname, '../../out/worker/worker.cjs');
export const INBOX = { connectionId: 'test', folder: 'inbox' };

async function startApp(directory: string, options: Partial<ServiceOptions>) {
  const service = await startService({
    settingsDirectory: directory,
    queue: { directory: join(directory, 'queue'), runs: 'all' },
    workerPath: WORKER_PATH,
    ...options,
  });
  const events: AppEvent[] = [];
  service.subscribe((event) => events.push(event));

  async function ask<Name extends CommandName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
    const result = await service.call(name, input);
    if (!result.ok) throw ProblemError.from(result.problem);
    return result.value;
  }

  async function finished(batchId: number) {
    const find = () =>
      events.filter((event) => event.type === 'batch-finished').find((e) => e.batchId === batchId);
    await expect.poll(find).toBeDefined();
    return find()!.counts;
  }

  return {
    ...service,
    events,
    ask,
    finished,
    state: () => ask('app.state', {}),
    /** The problem's code, or `ok`. */
    async outcome(name: string, input: object) {
      const result = await service.callUntrusted(name, input);
      return result.ok ? 'ok' : result.problem.code;
    },
    async upload(paths: string[], extra: Partial<Input<'queue.add'>> = {}) {
      return finished((await ask('queue.add', { paths, destination: INBOX, ...extra })).batchId);
    },
  };
}

export type App = Awaited<ReturnType<typeof startApp>>;
type Start = (options?: Partial<ServiceOptions>) => Promise<App>;

/** `start` opens a service on `directory`, and `connect` also saves the connection `test`, through `proxy`. */
export const test = base.extend<{
  directory: string;
  server: TestServer;
  proxy: FaultProxy;
  start: Start;
  connect: Start;
}>({
  directory: ({ task: _ }, provide) => provide(tempFolder()),
  server: async ({ task: _ }, provide) => {
    const server = await startTestServer();
    await server.createFolder('inbox');
    await provide(server);
    await server.close();
  },
  proxy: async ({ server }, provide) => {
    const proxy = await startFaultProxy(server.url);
    await provide(proxy);
    await proxy.close();
  },
  start: async ({ directory }, provide) => {
    const apps: App[] = [];
    await provide(async (options = {}) => {
      const app = await startApp(directory, options);
      apps.push(app);
      return app;
    });
    await Promise.all(apps.map((app) => app.close()));
  },
  connect: ({ start, server, proxy }, provide) =>
    provide(async (options) => {
      const app = await start(options);
      await app.ask('connections.save', {
        id: 'test',
        address: proxy.url,
        token: server.token,
        tokenStorage: 'file',
      });
      return app;
    }),
});
