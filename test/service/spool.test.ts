import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { Spool } from '../../app/main/service/spool.ts';
import { tempFolder } from '../support/files.ts';

const BYTES = Buffer.from('pasted');

function setUp() {
  const directory = tempFolder();
  const files = () =>
    readdirSync(directory, { recursive: true, withFileTypes: true }).filter((e) => e.isFile());
  return { directory, files, spool: new Spool(directory), dropId: randomUUID() };
}

test('the files of a dropped folder share its path, and none replaces another', async () => {
  const { spool, dropId, directory } = setUp();
  const top = join(directory, 'spool', dropId, 'photos');
  const names = ['photos/a.txt', 'photos/deep/er/b.txt'];
  expect(await Promise.all(names.map((name) => spool.write(dropId, name, BYTES)))).toEqual([
    { path: top },
    { path: top },
  ]);
  await expect(spool.write(dropId, names[0]!, Buffer.from('other'))).rejects.toMatchObject({
    problem: { code: 'name-taken' },
  });
  expect(readFileSync(join(top, 'a.txt'))).toEqual(BYTES);
  expect(readFileSync(join(top, 'deep/er/b.txt'))).toEqual(BYTES);
});

test.each([
  [randomUUID(), '../outside'],
  [randomUUID(), 'a/../../outside'],
  [randomUUID(), '/absolute'],
  [randomUUID(), 'a\0b'],
  [randomUUID(), ''],
  ['..', 'name'],
])('a path that leaves its drop is refused (%#)', async (dropId, path) => {
  const { spool, files } = setUp();
  await expect(spool.write(dropId, path, BYTES)).rejects.toMatchObject({
    problem: { code: 'invalid-input' },
  });
  expect(files()).toEqual([]);
});

test('a cut stream leaves nothing', async () => {
  const { spool, dropId, files } = setUp();
  async function* cut() {
    yield BYTES;
    throw new Error('aborted');
  }
  await expect(spool.write(dropId, 'a.txt', cut())).rejects.toMatchObject({
    problem: { code: 'stream-cut' },
  });
  expect(files()).toEqual([]);
});

test('the next start deletes what was still arriving, and keeps what had arrived', async () => {
  const { spool, dropId, directory, files } = setUp();
  await spool.write(dropId, 'whole.txt', BYTES);
  const endless = new PassThrough();
  const arriving = spool.write(dropId, 'half.txt', endless).catch(() => {});
  await expect.poll(files).toHaveLength(2);
  await new Spool(directory).sweep();
  expect(files()).toMatchObject([{ name: 'whole.txt' }]);
  endless.destroy();
  await arriving;
});
