import { expect } from 'vitest';
import { faults } from '../support/fault-proxy.ts';
import { MIB } from '../support/files.ts';
import { startTestServer } from '../support/server.ts';
import { ALWAYS, FOLDER, isAccepted, isLaterChunk, LARGE, SMALL, test } from './scene.ts';

const heldBy = (code: string) => ({ status: 1, lines: [{ state: 'interrupted', code }] });

test.for([
  ['token-expired', faults.refuse(403, 'Access token has expired')],
  ['token-disabled', faults.refuse(403, 'Access token is disabled')],
  ['server-disk-full', faults.refuse(507, 'Not enough free space on the server for this upload')],
] as const)('%s in mid-file ends the command and keeps the session', async ([code, refusal], { scene }) => {
  const file = await scene.file('a.bin', LARGE);
  scene.proxy.on(isLaterChunk, refusal, ALWAYS);
  expect(await scene.upload(file.path)).toMatchObject(heldBy(code));
  scene.proxy.clearRules();
  await scene.expectArrived(await scene.run('resume'), file);
  scene.expectNothingResent();
});

test('a replaced token holds the upload until the new one is given', async ({ scene }) => {
  const file = await scene.file('a.bin', LARGE);
  await scene.leaveHalfDone(file.path);
  await scene.server.restart({ token: `s5w_${'1'.repeat(64)}` });
  expect(await scene.run('resume')).toMatchObject(heldBy('token-invalid'));
  scene.env.S5W_TOKEN = scene.server.token;
  await scene.expectArrived(await scene.run('resume'), file);
  scene.expectNothingResent();
});

test('a token for another bucket holds the upload, and nothing goes there', async ({
  scene,
  onTestFinished,
}) => {
  const other = await startTestServer();
  onTestFinished(() => other.close());
  await other.createFolder(FOLDER);
  const file = await scene.file('a.bin', LARGE);
  await scene.leaveHalfDone(file.path);

  scene.proxy.retarget(other.url);
  scene.env.S5W_TOKEN = other.token;
  expect(await scene.run('resume')).toMatchObject(heldBy('bucket-changed'));
  expect(await other.files()).toEqual([]);

  scene.proxy.retarget(scene.server.url);
  scene.env.S5W_TOKEN = scene.server.token;
  await scene.expectArrived(await scene.run('resume'), file);
  scene.expectNothingResent();
});

test('a folder that has turned public holds the upload', async ({ scene }) => {
  const setPublic = (isPublic: boolean) =>
    scene.server.request('PUT', `/v1/folders/${FOLDER}`, { name: FOLDER, public: isPublic });
  const file = await scene.file('a.bin', LARGE);
  await scene.leaveHalfDone(file.path);
  await setPublic(true);
  expect(await scene.run('resume')).toMatchObject(heldBy('folder-turned-public'));
  expect(await scene.stored()).toEqual([]);
  await setPublic(false);
  await scene.expectArrived(await scene.run('resume'), file);
  scene.expectNothingResent();
});

test('an upload held for a public folder goes on once the user accepts that', async ({ scene }) => {
  const file = await scene.file('a.bin', LARGE);
  await scene.leaveHalfDone(file.path);
  await scene.server.request('PUT', `/v1/folders/${FOLDER}`, { name: FOLDER, public: true });
  expect(await scene.run('resume')).toMatchObject(heldBy('folder-turned-public'));
  await scene.expectArrived(await scene.run('resume', '--accept-public'), file);
  scene.expectNothingResent();
});

test('a quota that fits one of two large files wastes no bytes, and lets a small file through', async ({
  scene,
}) => {
  await scene.server.restart({ quotaBytes: LARGE + 10 * MIB });
  const files = [
    await scene.file('a.bin', LARGE),
    await scene.file('b.bin', LARGE),
    await scene.file('c.bin', SMALL),
  ];
  const { lines, status } = await scene.upload(scene.directory);
  expect(status).toBe(1);
  expect(lines.filter(({ state }) => state !== 'done')).toMatchObject([
    { state: 'interrupted', code: 'quota' },
  ]);
  await scene.server.restart({ quotaBytes: 3 * LARGE });
  await scene.expectArrived(await scene.run('resume'), ...files);
  expect(scene.proxy.bodyBytes(isAccepted)).toBe(2 * LARGE);
});

test('a session that has expired starts over by itself', async ({ scene }) => {
  const file = await scene.file('a.bin', LARGE);
  await scene.leaveHalfDone(file.path);
  await scene.server.request('DELETE', scene.proxy.requests('chunk')[0].path);
  await scene.expectArrived(await scene.run('resume'), file);
});

test('a folder deleted in mid-file holds the upload, and nothing goes to the root', async ({ scene }) => {
  const file = await scene.file('a.bin', LARGE);
  await scene.leaveHalfDone(file.path);
  await scene.server.request('DELETE', `/v1/folders/${FOLDER}`);
  expect(await scene.run('resume')).toMatchObject(heldBy('folder-missing'));
  await scene.server.createFolder(FOLDER);
  await scene.expectArrived(await scene.run('resume'), file);
});
