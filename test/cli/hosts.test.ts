import { randomUUID } from 'node:crypto';
import { on, once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import http from 'node:http';
import { describe, expect, test, type TestContext } from 'vitest';
import { CONTENT_SECURITY_POLICY } from '../../app/main/service/content-security-policy.ts';
import { MIB, seededBytes, sha256, writeSeededFile } from '../support/files.ts';
import { eventually, setUp } from './command.ts';

const UPGRADE = {
  connection: 'upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': Buffer.alloc(16).toString('base64'),
};

async function startUi(context: TestContext) {
  const world = await setUp(context);
  const running = world.start(['ui', '--json']);
  const [{ url }] = await running.lineCount(1);
  const { origin, hash } = new URL(url);
  const secret = hash.slice(1);
  const socket = new WebSocket(`${origin}/bridge?secret=${secret}`);
  await once(socket, 'open');
  async function call(name: string, input: object = {}) {
    const id = randomUUID();
    const messages = on(socket, 'message');
    socket.send(JSON.stringify({ id, name, input }));
    for await (const [{ data }] of messages) if (JSON.parse(data).id === id) return JSON.parse(data).result;
  }
  const statusOf = (path: string, options: http.RequestOptions) =>
    new Promise((resolve) => {
      const answered = (response: http.IncomingMessage) => resolve(response.destroy().statusCode);
      http
        .request(origin + path, { ...options, agent: false }, answered)
        .on('upgrade', answered)
        .end();
    });
  return { ...world, running, origin, secret, socket, call, statusOf };
}

describe.concurrent('s5w ui', () => {
  test('serves only its own page, and does nothing without the secret', async (context) => {
    const { origin, secret, statusOf } = await startUi(context);
    expect(origin).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
    const page = await fetch(origin);
    expect(page.headers.get('content-security-policy')).toBe(CONTENT_SECURITY_POLICY);
    expect(await page.text()).toContain('<script');

    const bridge = `/bridge?secret=${secret}`;
    const drop = `/drop?dropId=${randomUUID()}&path=a`;
    const authorization = `Bearer ${secret}`;
    expect(await statusOf(bridge, { headers: { ...UPGRADE, origin } })).toBe(101);
    expect(await statusOf('/bridge', { headers: UPGRADE })).toBe(401);
    expect(await statusOf('/bridge?secret=stale', { headers: UPGRADE })).toBe(401);
    expect(await statusOf(drop, { method: 'PUT' })).toBe(401);
    for (const stranger of [
      { origin: 'http://127.0.0.1:1' },
      { origin: 'null' },
      { host: 'files.example.com' },
    ]) {
      expect(await statusOf(bridge, { headers: { ...UPGRADE, ...stranger } })).toBe(403);
      expect(await statusOf(drop, { method: 'PUT', headers: { authorization, ...stranger } })).toBe(403);
      expect(await statusOf('/', { headers: stranger })).toBe(403);
    }
  });

  test('opens connected, streams a drop to the server, and blocks no command', async (context) => {
    const { at, origin, secret, call, stored, server, upload, running } = await startUi(context);
    const state = await call('app.state');
    expect(state.value.settings.connectionId).toBe('default');
    expect(JSON.stringify(state)).not.toContain(server.token);

    const body = seededBytes(3 * MIB);
    const drop = async (path: string) => {
      const headers = { authorization: `Bearer ${secret}`, 'content-type': 'application/json' };
      const query = new URLSearchParams({ dropId: randomUUID(), path });
      return (await fetch(`${origin}/drop?${query}`, { method: 'PUT', headers, body })).json();
    };
    expect(await drop('../outside.bin')).toMatchObject({ ok: false });
    const { value } = await drop('dropped & kept.bin');
    await call('queue.add', {
      paths: [value.path],
      destination: { connectionId: 'default', folder: 'inbox' },
    });
    await eventually(async () => expect(await stored()).toEqual({ 'dropped & kept.bin': sha256(body) }));

    await writeSeededFile(at('a.bin'), 10);
    expect(await upload(['a.bin'])).toMatchObject({ status: 0, stderr: '' });
    expect((await running.stop()).status).toBe(0);
  });

  test('browses local folders, and refuses what is not a command', async (context) => {
    const { at, call, socket } = await startUi(context);
    for (const name of ['10.bin', '9.bin']) await writeSeededFile(at('photos', name), 7);
    await mkdir(at('photos/zoo'));
    expect((await call('host.browse', { path: '~/photos' })).value).toEqual({
      path: at('photos'),
      parent: at(),
      truncated: false,
      entries: [
        { name: 'zoo', path: at('photos/zoo'), isFolder: true, size: 0 },
        { name: '9.bin', path: at('photos/9.bin'), isFolder: false, size: 7 },
        { name: '10.bin', path: at('photos/10.bin'), isFolder: false, size: 7 },
      ],
    });
    expect(await call('host.browse', { path: at('nowhere') })).toMatchObject({ ok: false });
    expect(await call('queue.add', { paths: [] })).toMatchObject({ problem: { code: 'invalid-input' } });
    socket.send('not JSON');
    expect((await once(socket, 'close'))[0].code).toBe(1007);
  });
});

test('s5w serve tells a script its address and token, and keeps its files across restarts', async (context) => {
  const { at, start, s5w } = await setUp(context);
  const serve = ['serve', '--json', '--dir', 'store', '--quota', '1M', '--port'];
  const first = start([...serve, '0']);
  const [{ url, token }] = await first.lineCount(1);
  const env = { S5W_URL: url, S5W_TOKEN: token };
  const { port } = new URL(url);
  await writeSeededFile(at('a.bin'), 10);
  expect((await s5w(['upload', 'a.bin', '--folder', 'kept', '--create-folder'], { env })).status).toBe(0);
  expect((await s5w(['login', '--json'], { env })).lines[0].bytes.quota).toBe(MIB);
  expect((await s5w(['serve', '--port', port])).stderr).toContain(`Port ${port} is in use`);
  expect((await first.stop()).status).toBe(0);

  expect(await start([...serve, port]).lineCount(1)).toMatchObject([{ url, token }]);
  expect((await s5w(['ls', 'kept', '--json'], { env })).lines).toMatchObject([{ name: 'a.bin' }]);
});
