import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import type { Keychain } from '../../app/main/service/service-port.ts';
import { faults } from '../support/fault-proxy.ts';
import { tempFile, tempFolder } from '../support/files.ts';
import { startTestServer } from '../support/server.ts';
import { INBOX, test } from './harness.ts';

const TEST = { connectionId: 'test' };
const NEW_TOKEN = `s5w_${'ab'.repeat(32)}`;
const savedText = (directory: string) => readFileSync(join(directory, 'settings.json'), 'utf8');

function fakeKeychain() {
  const state = { locked: false, key: 1 };
  const scramble = (bytes: Uint8Array, key: number) => Buffer.from(bytes.map((byte) => byte ^ key));
  const keychain: Keychain = {
    available: async () => true,
    encrypt: async (text) => Buffer.concat([Buffer.of(state.key), scramble(Buffer.from(text), state.key)]),
    async decrypt(sealed) {
      if (state.locked) throw new Error('locked');
      const result = scramble(sealed.subarray(1), sealed[0]!).toString();
      return { result, shouldReEncrypt: sealed[0] !== state.key };
    },
  };
  return { state, keychain };
}

test('a pasted address and token work, and saving them twice makes one connection', async ({
  start,
  server,
}) => {
  const app = await start();
  const pasted = {
    address: ` ${server.url}/v1/ `,
    token: `Bearer ${server.token}\n`,
    tokenStorage: 'file',
  } as const;
  const saved = await app.ask('connections.save', pasted);
  expect(saved).toMatchObject({
    address: server.url,
    problem: null,
    check: { bucket: { id: server.bucketId } },
  });
  await app.ask('connections.save', pasted);
  await app.ask('connections.save', { id: saved.id, address: server.url, token: '', label: 'Renamed' });
  const { connections, settings } = await app.state();
  expect(connections).toMatchObject([{ id: saved.id, label: 'Renamed', tokenStorage: 'file' }]);
  expect(settings).toMatchObject({ connectionId: saved.id, destination: null });
});

test('each failure has its own cause, and saves nothing', async ({ start, server, proxy }) => {
  const app = await start();
  const good = { address: proxy.url, token: server.token, tokenStorage: 'file' };
  const save = (changes: object = {}) => app.outcome('connections.save', { ...good, ...changes });
  expect(await save({ address: 'not an address' })).toBe('address-invalid');
  expect(await save({ address: server.token, token: proxy.url })).toBe('address-invalid');
  expect(await save({ token: ' ' })).toBe('token-missing');
  expect(await save({ token: NEW_TOKEN })).toBe('token-invalid');
  expect(await save({ tokenStorage: undefined })).toBe('keychain-missing');
  proxy.on(
    'check',
    faults.rewrite((check) => void (check.access = { id: 1, name: 'BASIC' })),
  );
  expect(await save()).toBe('token-read-only');
  proxy.on('check', faults.answer(200, '<html>Sign in</html>'));
  expect(await save()).toBe('not-s5w');
  proxy.offline();
  expect(await save()).toBe('offline');
  expect((await app.state()).connections).toEqual([]);
});

test('plain HTTP beyond the local network is not tried without consent', async ({ start, server }) => {
  const asked: string[] = [];
  const app = await start({
    async resolveProxy(url) {
      asked.push(url);
      throw new Error('the test ends before any request');
    },
  });
  const input = { address: 'http://files.example.com', token: server.token };
  expect(await app.outcome('connections.save', input)).toBe('plain-http');
  expect(asked).toEqual([]);
  await app.outcome('connections.save', { ...input, allowPlainHttp: true });
  expect(asked).toEqual([input.address]);
});

test('a keychain token survives a locked keychain and a new key', async ({ start, server, directory }) => {
  const { keychain, state } = fakeKeychain();
  const first = await start({ keychain });
  await first.ask('connections.save', { id: 'test', address: server.url, token: server.token });
  await first.close();
  const sealed = savedText(directory);
  expect(sealed).not.toContain(server.token);

  state.locked = true;
  const app = await start({ keychain });
  expect((await app.ask('connections.refresh', TEST)).problem?.code).toBe('keychain-locked');
  expect(savedText(directory)).toBe(sealed);
  Object.assign(state, { locked: false, key: 2 });
  expect((await app.ask('connections.refresh', TEST)).problem).toBeNull();
  await expect.poll(() => savedText(directory)).not.toBe(sealed);
});

test('a token kept in memory is asked for again, and then the queue goes on', async ({
  start,
  server,
  directory,
}) => {
  const input = { id: 'test', address: server.url, token: server.token };
  const first = await start();
  await first.ask('connections.save', { ...input, tokenStorage: 'memory' });
  await first.close();

  const app = await start();
  expect((await app.state()).connections[0]?.problem?.code).toBe('token-missing');
  const uploaded = app.upload([(await tempFile('a.bin', 10)).path]);
  await expect
    .poll(async () => (await app.ask('queue.summary', {})).holds[0]?.problem.code)
    .toBe('token-missing');
  await app.ask('connections.save', input);
  expect((await uploaded).done).toBe(1);
  expect(savedText(directory)).not.toContain(server.token);
});

test('a token that another process saves wakes the queue', async ({ connect, start, server, proxy }) => {
  const app = await connect({ interactive: true });
  await server.restart({ token: NEW_TOKEN });
  const uploaded = app.upload([(await tempFile('a.bin', 10)).path]);
  await expect
    .poll(async () => (await app.ask('queue.summary', {})).holds[0]?.problem.code)
    .toBe('token-invalid');
  const login = await start({ queue: undefined });
  await login.ask('connections.save', { id: 'test', address: proxy.url, token: NEW_TOKEN });
  expect((await uploaded).done).toBe(1);
  await expect.poll(async () => (await app.state()).connections[0]?.check?.bytes.used).toBe(10);
});

test('an override is never saved, and gets no token that was saved for another address', async ({
  connect,
  start,
  server,
  directory,
}) => {
  const first = await start({ connectionOverride: { id: 'test', address: server.url, token: server.token } });
  await first.ask('settings.update', { destination: INBOX });
  expect(await first.outcome('folders.list', TEST)).toBe('ok');
  expect(savedText(directory)).not.toContain(server.token);

  await connect({ queue: undefined });
  const elsewhere = await start({
    queue: undefined,
    connectionOverride: { id: 'test', address: server.url },
  });
  expect(await elsewhere.outcome('folders.list', TEST)).toBe('token-missing');
});

test('choices made for one bucket do not carry over to another', async ({ connect }) => {
  const other = await startTestServer();
  onTestFinished(() => other.close());
  const app = await connect({ interactive: true });
  await app.ask('settings.update', { destination: INBOX, approvedPublic: [{ ...INBOX, folder: null }] });
  await app.ask('watches.add', { path: tempFolder(), destination: INBOX });
  await app.ask('settings.update', { paused: true });
  await app.ask('queue.add', { paths: [(await tempFile('a.bin', 10)).path], destination: INBOX });
  await other.createFolder('inbox');
  await app.ask('connections.save', { id: 'test', address: other.url, token: other.token });
  await app.ask('settings.update', { paused: false });
  await expect
    .poll(async () => (await app.ask('queue.summary', {})).holds[0]?.problem.code)
    .toBe('bucket-changed');
  expect(await app.state()).toMatchObject({
    settings: { destination: null, approvedPublic: [] },
    watches: [{ problem: { code: 'bucket-changed' } }],
  });
  await app.ask('connections.remove', TEST);
  expect(await app.state()).toMatchObject({ connections: [], watches: [], settings: { connectionId: null } });
  expect(await app.outcome('folders.list', TEST)).toBe('connection-missing');
});

test('the built-in server keeps its files and its port, or moves when the port is taken', async ({
  start,
}) => {
  const first = await start();
  const { id: connectionId, address } = await first.ask('connections.useBuiltIn', {});
  await first.ask('folders.create', { connectionId, name: 'kept' });
  const guest = await start({ queue: undefined });
  expect(await guest.outcome('folders.get', { connectionId, name: 'kept' })).toBe('ok');
  await first.close();
  expect(await guest.ask('connections.refresh', { connectionId })).toMatchObject({ address, problem: null });
  await guest.close();

  const squatter = createServer().listen(Number(new URL(address).port), '127.0.0.1');
  onTestFinished(() => void squatter.close());
  const app = await start();
  expect(await app.outcome('folders.get', { connectionId, name: 'kept' })).toBe('ok');
  expect((await app.state()).connections[0]?.address).not.toBe(address);
});

test('the token is in no result, event, log or diagnostics', async ({
  connect,
  server,
  proxy,
  directory,
}) => {
  const app = await connect({ interactive: true });
  proxy.on('any', faults.refuse(400, `Bad header: Bearer ${server.token}`));
  const refusal = await app.call('folders.list', TEST);
  await app.upload([(await tempFile('a.bin', 10)).path]);
  app.logger.warn(`typed by mistake: ${server.token}`);
  const diagnostics = await app.diagnostics({ app: '1.2.3' });
  await app.close();
  const logs = readdirSync(join(directory, 'logs')).map((name) =>
    readFileSync(join(directory, 'logs', name), 'utf8'),
  );
  expect(JSON.stringify(refusal)).toContain('Bad header');
  expect(diagnostics).toMatch(/1\.2\.3[^]*POST \/v1\/files/);
  expect(JSON.stringify([refusal, app.events, diagnostics, logs])).not.toContain(server.token.slice(4));
});
