import { execFileSync } from 'node:child_process';
import { appendFile, chmod, rename, symlink, truncate, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import { findProgram } from '../../scripts/programs.ts';
import { faults } from '../support/fault-proxy.ts';
import { MIB, seededBytes, sha256, sha256OfFile, tempFolder } from '../support/files.ts';
import { FOLDER, isLaterChunk, LARGE, SMALL, test, type Scene } from './scene.ts';

const LONG_AGO = new Date('2020-01-01');
const isLinux = process.platform === 'linux';
const CHANGES = {
  grows: (path: string) => appendFile(path, 'more'),
  shrinks: (path: string) => truncate(path, 17 * MIB),
  async 'is overwritten with the same size and time'(path: string) {
    await writeFile(path, seededBytes(LARGE, 'second'), { flag: 'r+' });
    await utimes(path, LONG_AGO, LONG_AGO);
  },
  async 'is replaced with the same size and time'(path: string) {
    await writeFile(`${path}.new`, seededBytes(LARGE, 'second'));
    await utimes(`${path}.new`, LONG_AGO, LONG_AGO);
    await rename(`${path}.new`, path);
  },
};

async function oldFile(scene: Scene): Promise<string> {
  const { path } = await scene.file('a.bin', LARGE);
  await utimes(path, LONG_AGO, LONG_AGO);
  return path;
}

test.for(Object.entries(CHANGES))(
  'a file that %s during its upload arrives as it now is',
  async ([, change], { scene }) => {
    const path = await oldFile(scene);
    scene.proxy.on(isLaterChunk, (exchange) => faults.delay(change(path))(exchange));
    await scene.expectArrived(await scene.upload(path), { sha256: await sha256OfFile(path) });
  },
);

test.for(Object.entries(CHANGES))(
  'a file that %s between two runs arrives as it now is',
  async ([, change], { scene }) => {
    const path = await oldFile(scene);
    await scene.leaveHalfDone(path);
    await change(path);
    await scene.expectArrived(await scene.run('resume'), { sha256: await sha256OfFile(path) });
  },
);

test('a folder that has gone holds its upload until it is back', async ({ scene }) => {
  const file = await scene.file('drive/photos/a.bin', LARGE);
  const drive = join(scene.directory, 'drive');
  await scene.leaveHalfDone(file.path);
  await rename(drive, `${drive}-away`);
  expect((await scene.run('resume')).lines).toMatchObject([{ state: 'interrupted', code: 'drive-missing' }]);
  await rename(`${drive}-away`, drive);
  await scene.expectArrived(await scene.run('resume'), file);
  scene.expectNothingResent();
});

test('an unreadable file does not stop the others', async ({ scene, skip }) => {
  const isRoot = process.getuid?.() === 0;
  skip(
    process.platform === 'win32' || (isRoot && !findProgram('setpriv')),
    'file modes do not bind this user',
  );
  if (isRoot) scene.wrapper.push('setpriv', '--bounding-set=-dac_override,-dac_read_search');
  await chmod((await scene.file('a.bin', SMALL)).path, 0);
  await scene.file('b.bin', SMALL);
  const { lines } = await scene.upload(scene.directory);
  expect(lines.filter(({ state }) => state !== 'done')).toMatchObject([
    { state: 'failed', code: 'file-unreadable' },
  ]);
  expect(await scene.stored()).toMatchObject([{ name: 'b.bin' }]);
});

test('a pipe and a looping link are skipped in a folder; a pipe named itself fails', async ({
  scene,
  skip,
}) => {
  skip(process.platform === 'win32');
  await scene.file('a.bin', SMALL);
  execFileSync('mkfifo', [join(scene.directory, 'pipe')]);
  await symlink(scene.directory, join(scene.directory, 'loop'));
  const { lines, status } = await scene.upload(scene.directory);
  expect(status).toBe(0);
  expect(lines.toSorted((a, b) => a.path.localeCompare(b.path))).toMatchObject([
    { state: 'done' },
    { state: 'skipped', reason: 'folder-link' },
    { state: 'skipped', reason: 'not-a-file' },
  ]);
  expect(await scene.upload('pipe')).toMatchObject({
    status: 1,
    lines: [{ state: 'failed', code: 'not-a-file' }],
  });
});

test('odd names arrive intact', async ({ scene, skip }) => {
  skip(!isLinux, 'other systems refuse or normalise some of these names');
  const names = [
    'a;b.bin',
    '100%25 %.bin',
    `"it's".bin`,
    '-rf.bin',
    '🙂.bin',
    'e\u0301.bin',
    'app.asar',
    `${'é'.repeat(125)}x.bin`,
  ];
  const files = await Promise.all(names.map((name) => scene.file(name, 100)));
  await scene.expectArrived(await scene.upload(scene.directory), ...files);
  expect((await scene.stored()).map(({ name }) => name).sort()).toEqual(names.toSorted());
});

test('a name that is not UTF-8 still uploads, also after a restart', async ({ scene, skip }) => {
  skip(!isLinux, 'other systems have no such names');
  const contents = [seededBytes(LARGE, 'one'), seededBytes(SMALL, 'two')];
  for (const [index, content] of contents.entries()) {
    await writeFile(Buffer.from(join(scene.directory, `caf${'\xe9\xe8'[index]}.bin`), 'latin1'), content);
  }
  await scene.leaveHalfDone(scene.directory);
  await scene.expectArrived(
    await scene.run('resume'),
    ...contents.map((content) => ({ sha256: sha256(content) })),
  );
});

test("files in subfolders get their path as a prefix, and a folder's own keep their names", async ({
  scene,
}) => {
  await scene.file('own.bin', 100);
  await scene.file('2026/may/deep.bin', 100);
  await scene.upload(scene.directory);
  const names = (await scene.stored()).map(({ name }) => name).sort();
  expect(names).toEqual([expect.stringMatching(/^2026.+may.+deep\.bin$/), 'own.bin']);
});

test('25 different files with one name all arrive, and are all skipped from a fresh state folder', async ({
  scene,
}) => {
  const files = await Promise.all(
    Array.from({ length: 25 }, (_, index) => scene.file(`${index}/same.bin`, 100)),
  );
  const paths = files.map(({ path }) => path);
  await scene.expectArrived(await scene.upload(...paths), ...files);
  scene.env.S5W_STATE_DIR = tempFolder();
  const again = await scene.upload(...paths);
  await scene.expectArrived(again, ...files);
  expect(again.lines.map(({ state }) => state)).toEqual(files.map(() => 'skipped'));
});

test('what the folder has is skipped unsent, under a corrected or numbered name too', async ({ scene }) => {
  const { server, proxy } = scene;
  await writeFile(join(scene.directory, 'README'), 'our text');
  await server.putFile(FOLDER, 'README', 'their text');
  await server.putFile(FOLDER, 'README', 'our text');
  await scene.file('large.bin', LARGE, 'large');
  await server.putFile(FOLDER, 'large.bin', seededBytes(LARGE, 'large'));
  const { lines } = await scene.upload(scene.directory);
  expect(lines).toMatchObject([{ state: 'skipped' }, { state: 'skipped' }]);
  expect(proxy.requests(({ method }) => method !== 'GET')).toEqual([]);
});

test('a stored file answers for one local file, and not for one of an unrelated name', async ({ scene }) => {
  await scene.server.putFile(FOLDER, 'same.bin', seededBytes(100, 'twins'));
  const names = ['a/same.bin', 'b/same.bin', 'unrelated.bin'];
  const files = await Promise.all(names.map((name) => scene.file(name, 100, 'twins')));
  const result = await scene.upload(...names);
  await scene.expectArrived(result, ...files);
  expect(result.lines.filter(({ state }) => state === 'skipped')).toMatchObject([
    { file: { name: 'same.bin' } },
  ]);
});
