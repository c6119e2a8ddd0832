import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { faults } from '../support/fault-proxy.ts';
import { MIB, tempFile } from '../support/files.ts';
import { INBOX, test, WORKER_PATH, type App } from './harness.ts';

const CRASHING_WORKER = join(import.meta.dirname, 'crashing-worker.ts');

async function crashWorker(app: App) {
  const crashes = async () => (await app.diagnostics()).split('the worker stopped with').length;
  const before = await crashes();
  const channel = new BroadcastChannel('crash the worker');
  channel.postMessage(null);
  channel.close();
  await expect.poll(crashes).toBe(before + 1);
}

test('bad names and inputs are refused with their cause', async ({ start }) => {
  const app = await start();
  for (const name of ['nothing', 'constructor', '__proto__', 'host.info']) {
    expect(await app.outcome(name, {})).toBe('invalid-input');
  }
  const withoutFolder = { paths: ['/a'], destination: { connectionId: 'test' } };
  expect(await app.callUntrusted('queue.add', withoutFolder)).toMatchObject({
    problem: { params: { reason: expect.stringContaining('destination.folder') } },
  });
  expect(await app.ask('settings.update', { theme: undefined, limit: 5 })).toMatchObject({
    theme: 'system',
    limit: 5,
  });
  await app.close();
  expect(await app.outcome('queue.summary', {})).toBe('unexpected');
});

test('a second owner waits for the first, even one that is killed, while a reader need not', async ({
  start,
  directory,
}) => {
  const queue = { directory: join(directory, 'queue'), runs: 'all' } as const;
  const script = `require(${JSON.stringify(join(import.meta.dirname, '../../app/main/service/index.ts'))})
    .startService(${JSON.stringify({ settingsDirectory: directory, queue, workerPath: WORKER_PATH })})
    .then(() => console.log('owner'))`;
  const owner = spawn(process.execPath, ['-e', script], { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void owner.kill('SIGKILL'));
  await once(owner.stdout, 'data');

  const reader = await start({ queue: { ...queue, runs: 'none', readOnly: true } });
  expect(await reader.outcome('queue.list', {})).toBe('ok');
  expect(await reader.outcome('queue.act', { action: 'cancel' })).toBe('invalid-input');

  const impatient = new AbortController();
  const givingUp = { ...queue, onWaitingForLock: () => impatient.abort(new Error('gave up')) };
  await expect(start({ queue: givingUp, signal: impatient.signal })).rejects.toThrow('gave up');

  const waitedFor: unknown[] = [];
  function onWaitingForLock({ pid }: { pid: number | null }) {
    waitedFor.push(pid);
    owner.kill('SIGKILL');
  }
  const second = await start({ queue: { ...queue, onWaitingForLock } });
  expect(waitedFor).toEqual([owner.pid]);
  expect(await second.outcome('queue.wake', {})).toBe('ok');
});

test('a refused start frees the folder', async ({ start, directory }) => {
  writeFileSync(join(directory, 'settings.json'), '{"version":99}');
  await expect(start()).rejects.toMatchObject({ problem: { code: 'state-newer' } });
  writeFileSync(join(directory, 'settings.json'), '{"version":1,');
  const app = await start();
  expect((await app.state()).notices).toMatchObject([{ code: 'state-damaged' }]);
  await app.ask('app.dismissNotices', {});
  expect(app.events.at(-1)).toMatchObject({ type: 'state', state: { notices: [] } });
});

test('a session is saved before its first byte, and outlives a crashed worker', async ({
  connect,
  proxy,
  server,
  directory,
}) => {
  const queue = { directory: join(directory, 'queue'), runs: 'added' } as const;
  const app = await connect({ workerPath: CRASHING_WORKER, queue });
  const sessionsPath = join(queue.directory, 'sessions.json');
  const sessions = () =>
    existsSync(sessionsPath) ? JSON.parse(readFileSync(sessionsPath, 'utf8')).sessions : [];
  const file = await tempFile('large.bin', 40 * MIB);
  let savedAtFirstByte: unknown;
  proxy.on(
    ({ offset }) => offset === 0,
    (exchange) => ((savedAtFirstByte = sessions()), faults.pass()(exchange)),
  );
  const mend = proxy.on(({ offset = 0 }) => offset > 0, faults.silence(), { times: Infinity });
  const { batchId } = await app.ask('queue.add', { paths: [file.path], destination: INBOX });
  await proxy.waitFor(({ offset, status }) => offset === 0 && status === 200);
  expect(savedAtFirstByte).toMatchObject([{ path: file.path }]);

  await crashWorker(app);
  mend();
  proxy.resetConnections();
  expect((await app.finished(batchId)).done).toBe(1);
  expect(await server.files()).toMatchObject([{ content: { hash: file.sha256 } }]);
  expect(proxy.requests(({ offset }) => offset === 0)).toHaveLength(1);
  await expect.poll(sessions).toEqual([]);
});

test('a worker that keeps crashing is given up, with a notice', async ({ start }) => {
  const app = await start({ workerPath: CRASHING_WORKER });
  for (let crash = 0; crash < 4; crash++) {
    expect(await app.outcome('queue.summary', {})).toBe('ok');
    await crashWorker(app);
  }
  expect(await app.outcome('queue.summary', {})).toBe('worker-crashed');
  expect((await app.state()).notices).toMatchObject([{ code: 'worker-crashed' }]);
});
