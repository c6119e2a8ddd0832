import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { openQueue } from '../../app/main/queue/open-queue.ts';
import { S5wApi } from '../../app/main/s5w/api.ts';
import { HttpTransport } from '../../app/main/s5w/http-transport.ts';
import { silentLogger } from '../../app/main/s5w/logger.ts';
import type { Problem } from '../../app/shared/problem.ts';
import { tempFolder } from '../support/files.ts';

/** A paused queue, which therefore never uses its client. */
function open(directory: string) {
  const notices: Problem[] = [];
  const api = new S5wApi(new HttpTransport({ address: 'http://127.0.0.1:1', token: 'unused' }));
  const queue = openQueue(directory, {
    runs: 'added',
    savedSessions: [],
    sessions: { async save() {}, async remove() {} },
    apiFor: () => api,
    emit() {},
    notify: (notice) => notices.push(notice),
    logger: silentLogger,
  });
  queue.setPace({ limit: null, paused: true });
  const uploads = async () => queue.commands['queue.get'](await queue.commands['queue.list']({}));
  return { queue, notices, uploads };
}

async function queueOf(count: number) {
  const [directory, files] = [tempFolder(), tempFolder()];
  for (let at = 0; at < count; at += 1) writeFileSync(join(files, `${at}.txt`), 'x');
  const { queue } = open(directory);
  await queue.commands['queue.add']({ paths: [files], destination: { connectionId: 'one', folder: 'in' } });
  await expect.poll(async () => (await queue.commands['queue.summary']({})).counts.queued).toBe(count);
  await queue.close();
  return { directory, path: join(directory, 'queue.sqlite') };
}

test('a queue of format 1 opens whole', async () => {
  const directory = tempFolder();
  copyFileSync(new URL('../fixtures/queue-v1.sqlite', import.meta.url), join(directory, 'queue.sqlite'));
  const { queue, notices, uploads } = open(directory);
  expect(
    (await uploads()).map(({ name, size, state, destination, inDoubt }) => [
      name,
      size,
      state.kind,
      destination.folder,
      inDoubt,
    ]),
  ).toEqual([
    ['done.txt', 4, 'done', 'backups', false],
    ['missing.txt', 0, 'failed', 'backups', false],
    ['paused.txt', 6, 'paused', 'backups', false],
    ['unanswered.txt', 10, 'waiting', 'backups', true],
  ]);
  expect(notices).toEqual([]);
  await queue.close();
});

test.each([
  ['cut short', (bytes: Buffer) => bytes.subarray(0, Math.floor(bytes.length * 0.7))],
  ['overwritten in the middle', (bytes: Buffer) => Buffer.from(bytes).fill(0xff, 4096 * 60, 4096 * 62)],
])('a file that is %s is set aside, and what can be read is kept', async (_, damage) => {
  const { directory, path } = await queueOf(900);
  const damaged = damage(readFileSync(path));
  writeFileSync(path, damaged);
  const { queue, notices, uploads } = open(directory);
  expect(notices.map(({ code }) => code)).toEqual(['state-damaged']);
  expect(readFileSync(String(notices[0]!.params.path)).equals(damaged)).toBe(true);
  const kept = (await uploads()).length;
  expect(kept).toBeGreaterThan(400);
  expect((await queue.commands['queue.summary']({})).counts.queued).toBe(kept);
  await queue.close();
});

test('a file from a newer version is refused untouched', async () => {
  const { directory, path } = await queueOf(1);
  {
    using newer = new DatabaseSync(path);
    newer.exec('PRAGMA user_version = 2');
  }
  const before = readFileSync(path);
  expect(() => open(directory)).toThrow('newer version');
  expect(readFileSync(path).equals(before)).toBe(true);
  expect(readdirSync(directory)).toEqual(['queue.sqlite']);
});

test.skipIf(process.platform === 'win32')('only the user can read the queue', async () => {
  expect(statSync((await queueOf(1)).path).mode & 0o777).toBe(0o600);
});
