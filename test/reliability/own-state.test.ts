import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect } from 'vitest';
import { findProgram } from '../../scripts/programs.ts';
import { KIB } from '../support/files.ts';
import { LARGE, SMALL, test, type Scene } from './scene.ts';

function stateFiles(scene: Scene, pattern: RegExp): string[] {
  const directory = scene.env.S5W_STATE_DIR!;
  const names = readdirSync(directory, { recursive: true, encoding: 'utf8' });
  return names.filter((name) => pattern.test(name)).map((name) => join(directory, name));
}

test('a damaged queue is set aside, and uploads go on', async ({ scene }) => {
  const [first, second] = [await scene.file('a.bin', SMALL), await scene.file('b.bin', SMALL)];
  await scene.upload(first.path);
  const damage = 'not a database '.repeat(500);
  writeFileSync(stateFiles(scene, /queue\.sqlite$/)[0], damage);
  const result = await scene.upload(second.path);
  await scene.expectArrived(result, first, second);
  const kept = stateFiles(scene, /queue.*sqlite/).find((path) => readFileSync(path, 'utf8') === damage);
  expect(result.stderr).toContain(kept);
});

test('a half-written session store loses no upload', async ({ scene }) => {
  const file = await scene.file('a.bin', LARGE);
  await scene.leaveHalfDone(file.path);
  const [store] = stateFiles(scene, /sessions\.json$/);
  truncateSync(store, statSync(store).size >> 1);
  await scene.expectArrived(await scene.run('resume'), file);
});

test('a queue from a newer version is refused untouched', async ({ scene }) => {
  await scene.upload((await scene.file('a.bin', SMALL)).path);
  const [path] = stateFiles(scene, /queue\.sqlite$/);
  const database = new DatabaseSync(path);
  database.exec('PRAGMA user_version = 9999');
  database.close();
  const before = readFileSync(path);
  const result = await scene.upload((await scene.file('b.bin', SMALL)).path);
  expect(result).toMatchObject({ status: 1, lines: [{ code: 'state-newer' }] });
  expect(readFileSync(path).equals(before)).toBe(true);
});

test('a state folder that cannot grow ends the command with the cause, and nothing is doubled', async ({
  scene,
  skip,
}) => {
  skip(!findProgram('prlimit'), 'prlimit is not installed');
  const files = await Promise.all(Array.from({ length: 60 }, (_, index) => scene.file(`${index}.bin`, 100)));
  scene.wrapper.push('prlimit', `--fsize=${256 * KIB}`);
  const { status, stderr } = await scene.upload(scene.directory);
  expect(status).toBe(1);
  expect(stderr).toMatch(/queue cannot be saved|disk that holds the queue is full/);
  scene.wrapper.length = 0;
  await scene.expectArrived(await scene.upload(scene.directory), ...files);
});
