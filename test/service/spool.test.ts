import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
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

test('the next start deletes only the drops that never reached the queue', async () => {
  const { spool, dropId, directory } = setUp();
  const queued = await spool.write(dropId, 'queued.txt', BYTES);
  const abandoned = await spool.write(randomUUID(), 'abandoned.txt', BYTES);
  await spool.claim([queued.path]);
  await new Spool(directory).sweep();
  expect([existsSync(queued.path), existsSync(abandoned.path)]).toEqual([true, false]);
});
