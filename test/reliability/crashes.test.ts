import { expect } from 'vitest';
import { faults } from '../support/fault-proxy.ts';
import { MIB, seededBytes } from '../support/files.ts';
import { ALWAYS, isAccepted, LARGE, test } from './scene.ts';

test('a file survives resets and repeated kill -9, and no confirmed byte is sent again', async ({
  scene,
}) => {
  const { proxy } = scene;
  const file = await scene.file('a.bin', 96 * MIB);
  let chunks = 0;
  proxy.on(({ kind }) => kind === 'chunk' && ++chunks % 5 === 0, faults.cutAfter(MIB), { times: 3 });
  proxy.on('chunk', faults.throttle(32 * MIB), ALWAYS);
  let running = scene.upload(file.path);
  for (let kills = 0; kills < 4; kills++) {
    await proxy.waitFor(isAccepted, proxy.requests(isAccepted).length + 1);
    await running.kill();
    running = scene.run('resume');
  }
  await scene.expectArrived(await running, file);
  scene.expectNothingResent();
  expect(proxy.requests('start')).toHaveLength(1);
});

test('200 small files arrive once each through resets and repeated kill -9', async ({ scene }) => {
  const { proxy } = scene;
  const files = await Promise.all(
    Array.from({ length: 200 }, (_, index) => scene.file(`${index}.bin`, 2000)),
  );
  let requests = 0;
  proxy.on(({ kind }) => kind === 'single' && ++requests % 37 === 0, faults.loseAnswer(), { times: 4 });
  proxy.on('single', faults.delay(100), ALWAYS);
  let running = scene.upload(scene.directory);
  for (let kills = 0; kills < 3; kills++) {
    await Promise.race([running, proxy.waitFor('single', proxy.requests('single').length + 30)]);
    await running.kill();
    running = scene.run('resume');
  }
  await scene.expectArrived(await running, ...files);
});

test('the same command typed again after kill -9 makes no second copy', async ({ scene }) => {
  const file = await scene.file('a.bin', LARGE);
  await scene.leaveHalfDone(file.path);
  await scene.expectArrived(await scene.upload(file.path), file);
  await scene.expectArrived(await scene.run('resume'), file);
  scene.expectNothingResent();
});

test('a stream that was cut off by kill -9 is reported as failed', async ({ scene }) => {
  const running = scene.upload('-', '--name', 'a.bin', '--size', String(2 * LARGE));
  running.child.stdin.write(seededBytes(LARGE));
  await scene.proxy.waitFor(isAccepted);
  await running.kill();
  expect(await scene.run('resume')).toMatchObject({
    status: 1,
    lines: [{ state: 'failed', code: 'stream-cut' }],
  });
  expect(await scene.stored()).toEqual([]);
});
