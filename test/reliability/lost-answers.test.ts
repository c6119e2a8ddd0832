import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import { PNG } from '../contract/target.ts';
import { faults, type Fault } from '../support/fault-proxy.ts';
import { seededBytes } from '../support/files.ts';
import { ALWAYS, FOLDER, LARGE, SMALL, test } from './scene.ts';

const FILE_MAKERS = [
  { kind: 'single', size: SMALL },
  { kind: 'complete', size: LARGE },
] as const;
const wrongHash = faults.rewrite((file) => void (file.content.hash = '0'.repeat(64)));

test('two sessions lost at complete fail and name the time limit', async ({ scene }) => {
  const loseSession: Fault = async ({ entry, respond }) => {
    await scene.server.request('DELETE', entry.path.replace('/complete', ''));
    respond({ status: 504, headers: {}, body: '' });
  };
  scene.proxy.on('complete', loseSession, ALWAYS);
  const { lines, status } = await scene.upload((await scene.file('a.bin', LARGE)).path);
  expect(lines).toMatchObject([{ state: 'failed', error: expect.stringContaining('time limit') }]);
  expect(status).toBe(1);
  expect(scene.proxy.requests('complete')).toHaveLength(2);
});

test.for(FILE_MAKERS)(
  'a lost $kind request is repeated after 30 s, while others go on',
  async ({ kind, size }, { scene }) => {
    const [file, other] = [await scene.file('a.bin', size), await scene.file('b.bin', size)];
    scene.proxy.on(kind, faults.drop());
    await scene.expectArrived(await scene.upload(file.path, other.path), file, other);
    const [lost, meanwhile, repeat] = scene.proxy.requests(kind);
    expect(meanwhile.startedAt - lost.startedAt).toBeLessThan(30_000);
    expect(repeat.startedAt - lost.startedAt).toBeGreaterThanOrEqual(30_000);
  },
);

test.for(FILE_MAKERS)(
  'a file that $kind makes 12 s after its 504 is found',
  async ({ kind, size }, { scene }) => {
    const file = await scene.file('a.bin', size);
    scene.proxy.on(kind, faults.handleLate(12_000));
    await scene.expectArrived(await scene.upload(file.path), file);
    expect(scene.proxy.requests(kind)).toHaveLength(1);
  },
);

test('a second copy, made by a server that took longer than 30 s, is reported', async ({ scene }) => {
  const { proxy } = scene;
  const firstHandled = Promise.withResolvers<void>();
  proxy.on('single', async ({ receive, forward, reset }) => {
    const body = await receive();
    reset();
    await proxy.waitFor('single', 2);
    await forward([body]);
    firstHandled.resolve();
  });
  proxy.on('single', faults.delay(firstHandled.promise));
  const { lines } = await scene.upload((await scene.file('a.bin', SMALL)).path);
  const [first, second] = await scene.stored();
  expect(lines).toMatchObject([{ state: 'done', file: { id: second.id }, secondCopy: { id: first.id } }]);
});

test('a complete that is never answered counts as a lost answer', async ({ scene }) => {
  const file = await scene.file('a.bin', LARGE);
  scene.proxy.on('complete', ({ forward }) => forward());
  await scene.expectArrived(await scene.upload(file.path), file);
  expect(scene.proxy.requests('complete')).toHaveLength(1);
});

test('a processed image whose answer was lost is unconfirmed, and is not sent again', async ({ scene }) => {
  await writeFile(join(scene.directory, 'photo.png'), PNG);
  // The built-in server has no encoder, so the result of one is put in its place.
  scene.proxy.on('single', async ({ receive, reset }) => {
    await receive();
    await scene.server.putFile(FOLDER, 'photo.webp', seededBytes(40));
    reset();
  });
  const { lines } = await scene.upload('photo.png', '--image-format', 'webp');
  expect(lines).toMatchObject([{ state: 'unconfirmed', code: 'image-unconfirmed' }]);
  expect(scene.proxy.requests('single')).toHaveLength(1);

  await scene.run('retry', '--upload-again');
  expect(scene.proxy.requests('single')).toHaveLength(2);
});

test('an image is sent again only with other options, or once its result is gone', async ({ scene }) => {
  await writeFile(join(scene.directory, 'photo.png'), PNG);
  const encoder: Fault = async ({ receive, respond }) => {
    await receive();
    const result = await scene.server.putFile(FOLDER, 'photo.webp', seededBytes(40));
    respond({ status: 201, headers: {}, body: JSON.stringify({ ...result, processed: { applied: true } }) });
  };
  scene.proxy.on('single', encoder, ALWAYS);
  const send = async (quality: string) => (await scene.upload('photo.png', '--quality', quality)).lines[0];

  const first = await send('80');
  expect(first.state).toBe('done');
  expect(await send('80')).toMatchObject({ state: 'skipped', file: { id: first.file.id } });
  expect((await send('50')).state).toBe('done');
  await scene.server.request('DELETE', `/v1/files/${first.file.id}`);
  expect((await send('80')).state).toBe('done');
  expect(scene.proxy.requests('single')).toHaveLength(3);
});

test("someone else's file of that name is not taken for ours", async ({ scene }) => {
  const file = await scene.file('a.bin', SMALL);
  scene.proxy.on('single', async (exchange) => {
    await scene.server.putFile(FOLDER, 'a.bin', seededBytes(SMALL, 'theirs'));
    await faults.drop()(exchange);
  });
  const { lines } = await scene.upload(file.path);
  expect(lines).toMatchObject([
    { state: 'done', file: { name: 'a (1).bin', content: { hash: file.sha256 } } },
  ]);
  expect(await scene.stored()).toHaveLength(2);
});

test('with a failing listing it is unconfirmed within a minute, and resume settles it', async ({ scene }) => {
  const file = await scene.file('a.bin', SMALL);
  scene.proxy.on('single', (exchange) => {
    scene.proxy.on('list', faults.refuse(500, 'Internal error'), ALWAYS);
    return faults.loseAnswer()(exchange);
  });
  expect(await scene.upload(file.path)).toMatchObject({ status: 1, lines: [{ state: 'unconfirmed' }] });
  expect(performance.now() - scene.proxy.requests('single')[0].startedAt).toBeLessThan(60_000);
  scene.proxy.clearRules();
  await scene.expectArrived(await scene.run('resume'), file);
  expect(scene.proxy.requests('single')).toHaveLength(1);
});

test.for(FILE_MAKERS)(
  'a lost answer to $kind is settled by the listing',
  async ({ kind, size }, { scene }) => {
    const file = await scene.file('a.bin', size);
    scene.proxy.on(kind, faults.loseAnswer());
    const result = await scene.upload(file.path);
    await scene.expectArrived(result, file);
    expect(result.lines).toMatchObject([{ state: 'done' }]);
    expect(scene.proxy.requests(kind)).toHaveLength(1);
  },
);

test('a lost answer is settled although the server changed the name', async ({ scene }) => {
  await scene.server.putFile(FOLDER, 'README', 'their text');
  await writeFile(join(scene.directory, 'README'), 'our text');
  scene.proxy.on('single', faults.loseAnswer({ status: 502 }));
  expect((await scene.upload('README')).lines).toMatchObject([
    { state: 'done', file: { name: 'README (1).txt' } },
  ]);
  expect(await scene.stored()).toHaveLength(2);
});

test('a lost answer to a start that deduplicates makes no second copy', async ({ scene }) => {
  await scene.server.putFile(FOLDER, 'unrelated.bin', seededBytes(LARGE, 'known'));
  const file = await scene.file('a.bin', LARGE, 'known');
  scene.proxy.on('start', faults.loseAnswer());
  await scene.expectArrived(await scene.upload(file.path), file, file);
  expect(scene.proxy.requests('chunk')).toEqual([]);
});

test.for(FILE_MAKERS)(
  'kill -9 between $kind and its answer makes no second copy',
  async ({ kind, size }, { scene }) => {
    const file = await scene.file('a.bin', size);
    scene.proxy.on(kind, ({ forward }) => forward());
    const running = scene.upload(file.path);
    await scene.proxy.waitFor((entry) => entry.kind === kind && entry.serverStatus === 201);
    await running.kill();
    const result = await scene.run('resume');
    await scene.expectArrived(result, file);
    expect(result.lines).toHaveLength(1);
    expect(scene.proxy.requests(kind)).toHaveLength(1);
  },
);

test.for(FILE_MAKERS)(
  'a wrong hash from $kind deletes that file and sends again',
  async ({ kind, size }, { scene }) => {
    const file = await scene.file('a.bin', size);
    scene.proxy.on(kind, wrongHash);
    await scene.expectArrived(await scene.upload(file.path), file);
    expect(scene.proxy.requests('deleteFile')).toHaveLength(1);
  },
);

test('a hash that is always wrong fails after a few tries and leaves nothing', async ({ scene }) => {
  scene.proxy.on('single', wrongHash, ALWAYS);
  const { lines } = await scene.upload((await scene.file('a.bin', SMALL)).path);
  expect(lines).toMatchObject([{ state: 'failed', code: 'hash-mismatch' }]);
  expect(scene.proxy.requests('single').length).toBeLessThanOrEqual(5);
  expect(await scene.stored()).toEqual([]);
});
