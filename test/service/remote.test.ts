import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect } from 'vitest';
import { localName } from '../../app/main/worker/download.ts';
import { faults } from '../support/fault-proxy.ts';
import { tempFolder } from '../support/files.ts';
import { INBOX, test } from './harness.ts';

const connectionId = 'test';

test('folders are made private, under names that the server takes', async ({ connect }) => {
  const app = await connect({ queue: undefined });
  const made = await app.ask('folders.create', { connectionId, name: ' Мой отчёт '.normalize('NFD') });
  expect(made).toMatchObject({ name: 'Мой отчёт', public: false });
  expect(await app.outcome('folders.create', { connectionId, name: 'a/b' })).toBe('folder-name-invalid');
  expect(await app.outcome('folders.create', { connectionId, name: 'inbox' })).toBe('folder-exists');
  expect(await app.outcome('folders.get', { connectionId, name: 'nowhere' })).toBe('folder-missing');
  expect((await app.ask('folders.list', { connectionId, search: 'inb' })).data).toHaveLength(1);
});

test('a rename keeps the folder, and a move keeps the name', async ({ connect, server }) => {
  const app = await connect({ queue: undefined });
  const file = { connectionId, fileId: (await server.putFile('inbox', 'a.txt', 'one')).id };
  await server.putFile('inbox', 'taken.txt', 'two');
  expect(await app.ask('files.rename', { ...file, name: 'b.txt' })).toMatchObject({
    folder: 'inbox',
    public: false,
  });
  expect(await app.outcome('files.rename', { ...file, name: 'taken.txt' })).toBe('name-taken');
  expect(await app.outcome('files.move', { ...file, folder: ' ' })).toBe('invalid-input');
  expect(await app.outcome('files.move', file)).toBe('invalid-input');
  expect(await app.ask('files.move', { ...file, folder: null })).toMatchObject({
    name: 'b.txt',
    folder: null,
  });
  expect((await app.ask('files.list', { destination: INBOX })).data).toMatchObject([{ name: 'taken.txt' }]);
  await app.ask('files.delete', file);
  expect(await app.outcome('files.delete', file)).toBe('not-found');
});

test('a download never replaces a local file, and a damaged one is not kept', async ({
  connect,
  server,
  proxy,
}) => {
  const app = await connect({ queue: undefined });
  const directory = tempFolder();
  const input = { connectionId, fileId: (await server.putFile('inbox', 'a.txt', 'theirs')).id, directory };
  writeFileSync(join(directory, 'a.txt'), 'mine');
  const { path } = await app.ask('files.download', input);
  expect([basename(path), readFileSync(path, 'utf8')]).toEqual(['a (1).txt', 'theirs']);
  expect(readFileSync(join(directory, 'a.txt'), 'utf8')).toBe('mine');

  proxy.on(/^GET \/p\//, faults.answer(200, 'THEIRS'));
  expect(await app.outcome('files.download', input)).toBe('download-corrupt');
  expect(await app.outcome('files.download', { ...input, directory: join(directory, 'no') })).toBe(
    'drive-missing',
  );

  proxy.on(/^GET \/p\//, faults.silence());
  const cutByQuitting = app.outcome('files.download', input);
  await proxy.waitFor(/^GET \/p\//, 3);
  await app.close();
  expect(await cutByQuitting).not.toBe('ok');
  expect(readdirSync(directory).sort()).toEqual(['a (1).txt', 'a.txt']);
});

test.each([
  ['../up/a.txt', '.._up_a.txt'],
  ['..', '._'],
  ['C:\\a|b?.txt', 'C__a_b_.txt'],
  ['nul.txt', '_nul.txt'],
  ['a\u202Etxt.exe', 'a_txt.exe'],
  [`${'я'.repeat(251)}.txt`, `${'я'.repeat(125)}.txt`],
])('the server’s name %# is safe as a local one', (name, local) => {
  expect(localName(name)).toBe(local);
});

test('a public file gives its address, and a private one a link that can be revoked', async ({
  connect,
  server,
}) => {
  const app = await connect({ queue: undefined });
  const [open, secret] = [
    await server.putFile(null, 'a.txt', 'open'),
    await server.putFile('inbox', 'b.txt', 'secret'),
  ];
  const options = { ttlSeconds: 60, maxDownloads: null };
  const [first, second] = await app.ask('links.create', {
    connectionId,
    fileIds: [open.id, secret.id],
    options,
  });
  expect(first).toMatchObject({ fileId: open.id, signed: null, url: expect.stringContaining('/o/') });
  expect(await (await fetch(second!.url)).text()).toBe('secret');

  const withMissing = { connectionId, fileIds: [secret.id, 'A'.repeat(16)], options };
  expect(await app.outcome('links.create', withMissing)).toBe('not-found');
  expect(await app.ask('links.list', { connectionId, fileId: secret.id })).toHaveLength(1);
  await app.ask('links.revoke', { connectionId, linkId: second!.signed!.id! });
  expect((await fetch(second!.url)).ok).toBe(false);
});
