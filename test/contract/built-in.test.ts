// What must not be tried on someone's real bucket, and what only the built-in server promises.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startLocalServer } from '../../app/main/local-server/index.ts';
import { MIB, sha256, tempFolder } from '../support/files.ts';
import { startTestServer } from '../support/server.ts';
import { apiOf, freshBytes, PNG, refusal } from './target.ts';

async function start(settings = {}) {
  const server = await startTestServer(settings);
  onTestFinished(() => server.close());
  const api = apiOf(server);
  const stage = async (content: Buffer): Promise<string> => {
    const { id } = await server.request('POST', '/v1/uploads', { name: 'a.bin', size: content.length });
    await api.append(id, content, 0);
    return id;
  };
  const complete = (id: string) => api.call('POST', `/v1/uploads/${id}/complete`);
  const filesIn = (folder: string) =>
    readdirSync(join(server.directory, folder), { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
  return { server, api, stage, complete, filesIn };
}

async function startProcess(directory: string) {
  const entry = new URL('../../app/main/local-server/index.ts', import.meta.url).href;
  const script = `const { startLocalServer } = await import(process.argv[1]);
    console.log(JSON.stringify(await startLocalServer({ directory: process.argv[2] })));`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', script, entry, directory]);
  onTestFinished(() => void child.kill());
  const [line] = await once(child.stdout, 'data');
  return { child, ...JSON.parse(line) };
}

test('the token, files, links and a half-done upload survive kill -9', async () => {
  const directory = tempFolder();
  const content = freshBytes(5 * MIB);
  const before = await startProcess(directory);
  const { call, send, append } = apiOf(before);
  const { body: file } = await send('some text', { name: 'a.txt' });
  const { body: link } = await call('POST', `/v1/files/${file.id}/link`, { ttl: 600 });
  const { body: upload } = await call('POST', '/v1/uploads', { name: 'b.bin', size: content.length });
  await append(upload.id, content.subarray(0, 4 * MIB), 0);
  before.child.kill('SIGKILL');
  await once(before.child, 'exit');

  const after = await startProcess(directory);
  expect([after.token, after.bucketId]).toEqual([before.token, before.bucketId]);
  expect(await (await fetch(link.url.replace(before.url, after.url))).text()).toBe('some text');
  await apiOf(after).append(upload.id, content.subarray(4 * MIB), 4 * MIB);
  const completed = await apiOf(after).call('POST', `/v1/uploads/${upload.id}/complete`);
  expect(completed.body.content.hash).toBe(sha256(content));
});

test('it listens on loopback, and only its user can read its token', async () => {
  const { server } = await start();
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(server.token).toMatch(/^s5w_[0-9a-f]{64}$/);
  if (process.platform !== 'win32')
    expect(statSync(join(server.directory, 'server.sqlite')).mode & 0o077).toBe(0);
});

test('it refuses a directory that is in use or from a newer version', async () => {
  const { server } = await start();
  const { directory } = server;
  await expect(startLocalServer({ directory })).rejects.toThrow('another built-in server is using it');
  await server.stop();
  const database = new DatabaseSync(join(directory, 'server.sqlite'));
  database.exec('PRAGMA user_version = 99');
  database.close();
  await expect(startLocalServer({ directory })).rejects.toThrow('a newer version');
});

test('no folder means the public root, in an upload and in PUT', async () => {
  const { server, api } = await start();
  await server.createFolder('private');
  const { body: inRoot } = await api.send('some text', { name: 'a.txt' });
  expect(inRoot).toMatchObject({ folder: null, public: true });
  const hidden = await server.putFile('private', 'b.txt', 'some text');
  expect([(await server.files(null)).length, (await server.files()).length]).toEqual([1, 2]);
  const { body: moved } = await api.call('PUT', `/v1/files/${hidden.id}`, { name: 'c.txt' });
  expect(await (await fetch(moved.publicUrl)).text()).toBe('some text');
});

test('the quota spares known content and open uploads, and its refusal at complete loses the data', async () => {
  const { server, api, stage, complete, filesIn } = await start({ quotaBytes: 100 });
  const id = await stage(freshBytes(60));
  const content = freshBytes(70);
  const copies = [await server.putFile(null, 'a', content), await server.putFile(null, 'b', content)];
  const full = refusal(413, 'Bucket quota exceeded: this upload needs 60 bytes, 30 of 100 bytes are free');
  expect(await api.send(freshBytes(60), {})).toMatchObject(full);
  expect(await complete(id)).toMatchObject(full);
  expect((await api.call('GET', `/v1/uploads/${id}`)).status).toBe(404);

  for (const copy of copies) await server.request('DELETE', `/v1/files/${copy.id}`);
  expect((await server.request('GET', '/v1/check')).bytes).toEqual({ quota: 100, used: 0, free: 100 });
  expect([...filesIn('blobs'), ...filesIn('staged-uploads')]).toEqual([]);
});

test('an upload that would fill the disk gets 507', async () => {
  const { api } = await start({ quotaBytes: 2 ** 52 });
  expect((await api.call('POST', '/v1/uploads', { name: 'a', size: 2 ** 51 })).status).toBe(507);
});

test('staged data that has shrunk is refused', async () => {
  const { server, stage, complete } = await start();
  const id = await stage(freshBytes(60));
  truncateSync(join(server.directory, 'staged-uploads', id), 10);
  expect(await complete(id)).toMatchObject(refusal(409, 'Upload data is incomplete'));
});

test('image options get 501', async () => {
  const { api } = await start();
  expect((await api.send(PNG, { maxWidth: '100' })).status).toBe(501);
});

test('uploads and files go when their time is up', async () => {
  const { server, stage, filesIn } = await start();
  await server.createFolder('daily', { retention: 1 });
  await server.putFile('daily', 'a.txt', 'short-lived');
  await server.putFile(null, 'b.txt', 'kept');
  const id = await stage(freshBytes(60));
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 86_401_000 });
  onTestFinished(() => void vi.useRealTimers());
  await expect(server.request('GET', `/v1/uploads/${id}`)).rejects.toThrow('404');
  await server.restart();
  expect(await server.files()).toMatchObject([{ name: 'b.txt' }]);
  expect([filesIn('blobs').length, filesIn('staged-uploads').length]).toEqual([1, 0]);
});

test('DELETE /v1/links revokes every link, stored or not', async () => {
  const { server } = await start();
  const file = await server.putFile(null, 'a.txt', 'some text');
  const issue = (revocable: boolean) =>
    server.request('POST', `/v1/files/${file.id}/link`, { ttl: 60, revocable });
  const old = [await issue(false), await issue(true)];
  await server.request('DELETE', '/v1/links');
  const answers = await Promise.all([...old, await issue(false)].map(({ url }) => fetch(url)));
  expect(answers.map(({ status }) => status)).toEqual([404, 404, 200]);
});

test.each(['page.html', 'drawing.svg'])('%s is never served as a page that can run', async (name) => {
  const { server } = await start();
  const { headers } = await fetch((await server.putFile(null, name, '<script>alert(1)</script>')).publicUrl!);
  expect(Object.fromEntries(headers)).toMatchObject({
    'content-disposition': expect.stringMatching(/^attachment/),
    'content-security-policy': 'sandbox',
    'x-content-type-options': 'nosniff',
  });
});

test('bodies beyond its memory wait on disk, and leave nothing behind', async () => {
  const { server, api, complete, filesIn } = await start();
  const content = freshBytes(16 * MIB);
  const { id } = await server.request('POST', '/v1/uploads', { name: 'a.bin', size: content.length });
  const hold = () => api.holdBack('PATCH', `/v1/uploads/${id}`, content, {});
  const crowd = await Promise.all(Array.from({ length: 9 }, hold));
  await expect.poll(() => filesIn('arriving-bodies').length).toBeGreaterThan(0);

  const other = freshBytes(30 * MIB);
  const { body: single } = await api.send(other, {});
  expect(sha256(await (await fetch(single.publicUrl)).bytes())).toBe(sha256(other));
  crowd.push(await hold(), await hold());
  expect((await crowd.pop()!.finish()).status).toBe(200);
  expect(sha256(await (await fetch((await complete(id)).body.publicUrl)).bytes())).toBe(sha256(content));
  for (const request of crowd) request.cut();
  await expect.poll(() => filesIn('arriving-bodies')).toEqual([]);
});

test.each([
  ['multipart/form-data', 'text'],
  ['multipart/form-data; boundary=b', 'text'],
  [
    'multipart/form-data; boundary=b',
    '--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\nte',
  ],
  ['multipart/form-data; boundary=b', ''],
  ['application/json', '{'],
])('a malformed body (%s, %j) gets 400', async (type, body) => {
  const { api } = await start();
  expect((await api.call('POST', '/v1/files', body, { 'content-type': type })).status).toBe(400);
});
