import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import type { TestServer } from '../support/server.ts';
import { tempFile, tempFolder } from '../support/files.ts';
import { INBOX, test } from './harness.ts';

const namesOn = async (server: TestServer) => (await server.files()).map(({ name }) => name).sort();

test('pasted bytes and "pause all" both survive a restart', async ({ connect, start, server }) => {
  const first = await connect();
  await first.ask('settings.update', { paused: true });
  const pasted = {
    dropId: randomUUID(),
    relativePath: 'note.txt',
    bytes: new TextEncoder().encode('pasted'),
  };
  const { path } = await first.ask('spool.write', pasted);
  const { batchId } = await first.ask('queue.add', { paths: [path], destination: INBOX });
  await first.close();

  const app = await start();
  await expect.poll(async () => (await app.ask('queue.summary', {})).activity).toBe('paused');
  expect(await namesOn(server)).toEqual([]);
  await app.ask('settings.update', { paused: false });
  await app.finished(batchId);
  expect(await namesOn(server)).toEqual(['note.txt']);
  await expect.poll(() => existsSync(path)).toBe(false);
});

test('a folder’s image preset applies unless the drop says otherwise', async ({ connect }) => {
  const app = await connect({ interactive: true });
  const preset = { format: 'WEBP' } as const;
  await app.ask('settings.update', { paused: true, imagePresets: [{ destination: INBOX, image: preset }] });
  for (const image of [undefined, {}, { quality: 5 }]) {
    const path = join(tempFolder(), 'picture.png');
    writeFileSync(path, Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex'));
    await app.ask('queue.add', { paths: [path], destination: INBOX, image });
  }
  const images = async () =>
    (await app.ask('queue.get', await app.ask('queue.list', {}))).map(({ image }) => image);
  await expect.poll(images).toEqual([preset, null, { quality: 5 }]);
});

test('links are made when a batch ends only if the user asked for that', async ({ connect, proxy }) => {
  const app = await connect({ interactive: true });
  await app.upload([(await tempFile('unshared.bin', 10)).path]);
  await app.ask('settings.update', { copyLinkWhenDone: true, linkFormat: 'markdown' });
  await app.upload([(await tempFile('shared.bin', 10)).path]);
  await expect
    .poll(() => app.events.filter(({ type }) => type === 'links-ready'))
    .toMatchObject([{ count: 1, text: expect.stringMatching(/^\[shared\.bin]\(http.*\/t\/.+\)$/) }]);
  expect(proxy.requests(/^POST .*\/link$/)).toHaveLength(1);
});

describe.concurrent('a watched folder', () => {
  test('is uploaded, also for what changed while the app was closed', async ({
    connect,
    start,
    server,
    expect,
  }) => {
    const path = tempFolder();
    mkdirSync(join(path, 'sub'));
    const ignored = ['a.part', 'a.crdownload', 'a.tmp', '~$a.docx', '.DS_Store', 'mine.log'];
    for (const name of ['same.txt', 'changed.txt', ...ignored]) writeFileSync(join(path, name), name);
    const first = await connect({ interactive: true });
    await first.ask('watches.add', { path, destination: INBOX, exclude: ['*.log'] });
    await expect.poll(() => namesOn(server)).toEqual(['changed.txt', 'same.txt']);
    await first.close();

    writeFileSync(join(path, 'changed.txt'), 'another text');
    writeFileSync(join(path, 'sub/new.txt'), 'new');
    const app = await start({ interactive: true });
    await expect.poll(async () => (await app.ask('queue.summary', {})).counts.done).toBe(4);
    expect((await app.ask('queue.list', {})).ids).toHaveLength(4);
    expect(await namesOn(server)).toEqual([
      'changed (1).txt',
      'changed.txt',
      'same.txt',
      expect.stringMatching(/^sub.+new\.txt$/),
    ]);
  });

  test('holds its files when the destination has turned public', async ({ connect, server, expect }) => {
    const path = tempFolder();
    const app = await connect({ interactive: true });
    await app.ask('watches.add', { path, destination: INBOX });
    await server.request('PUT', '/v1/folders/inbox', { name: 'inbox', public: true });
    writeFileSync(join(path, 'a.txt'), 'private');
    await expect
      .poll(async () => (await app.ask('queue.summary', {})).holds[0]?.problem.code)
      .toBe('folder-turned-public');
    expect(await namesOn(server)).toEqual([]);
    await app.ask('queue.acceptPublic', { destination: INBOX });
    writeFileSync(join(path, 'b.txt'), 'public');
    await expect.poll(() => namesOn(server)).toEqual(['a.txt', 'b.txt']);
  });

  test('never gives away the app’s own files, and a temporary one is not saved', async ({
    connect,
    server,
    expect,
  }) => {
    const home = tempFolder();
    const own = {
      settingsDirectory: join(home, 'state'),
      queue: { directory: join(home, 'queue'), runs: 'all' as const },
    };
    const app = await connect(own);
    writeFileSync(join(home, 'a.txt'), 'mine');
    const path = join(tempFolder(), 'link');
    symlinkSync(home, path);
    expect((await app.watchUntilClosed({ path, destination: INBOX })).ok).toBe(true);
    await expect.poll(() => app.events.some(({ type }) => type === 'batch-finished')).toBe(true);
    await app.close();
    expect(await namesOn(server)).toEqual(['a.txt']);
    expect((await (await connect(own)).state()).watches).toEqual([]);
  });

  test('must exist, like its destination', async ({ connect, expect }) => {
    const app = await connect();
    const add = (path: string, folder: string) =>
      app.outcome('watches.add', { path, destination: { ...INBOX, folder } });
    expect(await add(join(tempFolder(), 'missing'), 'inbox')).toBe('drive-missing');
    expect(await add((await tempFile('a.bin', 1)).path, 'inbox')).toBe('invalid-input');
    expect(await add(tempFolder(), 'nowhere')).toBe('folder-missing');
  });
});
