import fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { FolderWatcher } from '../../app/main/worker/folder-watcher.ts';
import { tempFolder } from '../support/files.ts';

const QUIET_MS = 150;

function write(root: string, name: string, text = name) {
  fs.mkdirSync(dirname(join(root, name)), { recursive: true });
  fs.writeFileSync(join(root, name), text);
}

function watch(root: string, { quietMs = QUIET_MS, refusals = 0 } = {}) {
  const seen: string[] = [];
  const problems: (string | null)[] = [];
  const watcher = new FolderWatcher({
    root,
    quietMs,
    isIgnored: (path) => path.endsWith('.part'),
    onProblem: (problem) => problems.push(problem?.code ?? null),
    async onQuiet(paths) {
      if (refusals-- > 0) throw new Error('refused');
      for (const path of paths) seen.push(relative(root, path));
    },
  });
  onTestFinished(() => watcher.close());
  /** Waits until exactly these files have been reported since the last call. */
  async function reports(...names: string[]) {
    await expect.poll(() => [...new Set(seen)].sort()).toEqual(names.sort());
    await sleep(3 * quietMs);
    expect([...new Set(seen.splice(0))].sort()).toEqual(names);
  }
  return { seen, problems, reports };
}

test('reports what is there, what appears and what changes, and nothing else', async () => {
  const root = tempFolder();
  for (const name of ['a.txt', 'sub/b.txt', 'video.part', 'skipped.part/c.txt']) write(root, name);
  fs.symlinkSync(root, join(root, 'sub/loop'));
  fs.symlinkSync(join(root, 'a.txt'), join(root, 'link.txt'));
  const { reports } = watch(root);
  await reports('a.txt', 'link.txt', 'sub/b.txt');

  write(root, 'new/deep/d.txt');
  write(root, 'sub/b.txt', 'changed');
  fs.renameSync(join(root, 'video.part'), join(root, 'video.mp4'));
  write(root, 'brief.txt');
  fs.rmSync(join(root, 'brief.txt'));
  await reports('new/deep/d.txt', 'sub/b.txt', 'video.mp4');
});

test('follows a folder that is renamed, and one that is deleted and made again', async () => {
  const root = tempFolder();
  write(root, 'old/deep/a.txt');
  write(root, 'again/b.txt');
  const { reports } = watch(root);
  await reports('old/deep/a.txt', 'again/b.txt');

  fs.renameSync(join(root, 'old'), join(root, 'moved'));
  fs.rmSync(join(root, 'again'), { recursive: true });
  fs.mkdirSync(join(root, 'again'));
  await reports('moved/deep/a.txt');

  write(root, 'moved/deep/c.txt');
  write(root, 'again/d.txt');
  await reports('moved/deep/c.txt', 'again/d.txt');
});

test('a file that is being written waits until it is quiet, whatever its date says', async () => {
  const root = tempFolder();
  write(root, 'growing.log');
  const { seen } = watch(root, { quietMs: 800 });
  for (let round = 0; round < 40; round++) {
    fs.appendFileSync(join(root, 'growing.log'), 'more');
    await sleep(50);
  }
  fs.utimesSync(join(root, 'growing.log'), new Date('2099-01-01'), new Date('2099-01-01'));
  expect(seen).toEqual([]);
  await expect.poll(() => seen).toEqual(['growing.log']);
});

test.runIf(process.platform === 'linux')('names in any encoding are seen', async () => {
  const root = join(tempFolder(), 'папка');
  write(root, '😀.txt');
  const legacyFolder = Buffer.concat([Buffer.from(`${root}/caf`), Buffer.of(0xe9)]);
  fs.mkdirSync(legacyFolder);
  const { reports } = watch(root);
  await reports('😀.txt');
  fs.writeFileSync(Buffer.concat([legacyFolder, Buffer.from('/a.txt')]), 'text');
  await reports('caf\uFFFD/a.txt');
});

test('a root that vanishes is a problem until it is back', async () => {
  const root = join(tempFolder(), 'drive');
  write(root, 'a.txt');
  const { reports, problems } = watch(root);
  await reports('a.txt');
  fs.renameSync(root, `${root}-away`);
  await expect.poll(() => problems).toEqual([null, 'drive-missing']);
  write(root, 'b.txt');
  await reports('b.txt');
  expect(problems).toEqual([null, 'drive-missing', null]);
});

test('files that the queue could not take are offered again', async () => {
  const root = tempFolder();
  write(root, 'a.txt');
  const { reports, problems } = watch(root, { quietMs: 30, refusals: 1 });
  await reports('a.txt');
  expect(problems.slice(-2)).toEqual(['unexpected', null]);
});

test('no file is missed when more happens at once than the system can report', async () => {
  const root = tempFolder();
  const { seen, problems } = watch(root);
  await expect.poll(() => problems).toEqual([null]);
  for (let index = 0; index < 9000; index++) fs.writeFileSync(join(root, `${index}.txt`), 'x');
  await expect.poll(() => new Set(seen).size).toBe(9000);
});
