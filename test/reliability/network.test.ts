import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { faults, startFaultProxy, type LoggedRequest } from '../support/fault-proxy.ts';
import { KIB, MIB, seededBytes } from '../support/files.ts';
import { ALWAYS, isAccepted, isLaterChunk, LARGE, SMALL, test } from './scene.ts';

const isLargerThan = (bytes: number) => (entry: LoggedRequest) =>
  Number(entry.headers['content-length']) > bytes;
const TOO_LARGE = faults.answer(413, '<h1>413 Request Entity Too Large</h1>');

test('a connection that goes silent is cut after about 30 s', async ({ scene }) => {
  const file = await scene.file('a.bin', LARGE);
  scene.proxy.on(isLaterChunk, faults.silence());
  await scene.expectArrived(await scene.upload(file.path), file);
  scene.expectNothingResent();
  const silent = await scene.proxy.waitFor((entry) => entry.faulted);
  const [, repeat] = scene.proxy.requests((entry) => entry.offset === silent.offset);
  expect(repeat.startedAt - silent.startedAt).toBeGreaterThan(20_000);
  expect(repeat.startedAt - silent.startedAt).toBeLessThan(60_000);
});

test('a slow link that still moves is never cut', async ({ scene }) => {
  const file = await scene.file('a.bin', 10 * MIB);
  scene.proxy.on('any', faults.throttle(256 * KIB), ALWAYS);
  await scene.expectArrived(await scene.upload(file.path), file);
  expect(scene.proxy.bodyBytes()).toBeLessThan(file.size + 10 * KIB);
});

test('after a sleep that outlasts its patience and its connections, it goes on', async ({ scene, skip }) => {
  skip(process.platform === 'win32');
  const file = await scene.file('a.bin', LARGE);
  scene.proxy.on(isLaterChunk, faults.silence());
  const running = scene.upload(file.path, '--give-up-after', '20');
  await scene.proxy.waitFor(isLaterChunk);
  running.child.kill('SIGSTOP');
  await sleep(32_000);
  scene.proxy.resetConnections();
  running.child.kill('SIGCONT');
  await scene.expectArrived(await running, file);
  scene.expectNothingResent();
});

test('an idle connection that is closed under it costs no confirmed byte', async ({ scene }) => {
  const file = await scene.file('a.bin', LARGE, 'stream');
  const content = seededBytes(LARGE, 'stream');
  const running = scene.upload('-', '--name', 'a.bin', '--size', String(LARGE));
  running.child.stdin.write(content.subarray(0, 5 * MIB));
  await scene.proxy.waitFor(isAccepted);
  await sleep(1000);
  scene.proxy.resetConnections();
  running.child.stdin.end(content.subarray(5 * MIB));
  await scene.expectArrived(await running, file);
  scene.expectNothingResent();
});

test('an outage in mid-file is waited out with few attempts, and the session goes on', async ({ scene }) => {
  const { proxy } = scene;
  const file = await scene.file('a.bin', LARGE);
  proxy.on(isLaterChunk, faults.silence(), ALWAYS);
  const running = scene.upload(file.path);
  await proxy.waitFor(isAccepted);
  proxy.clearRules();
  const mend = proxy.on('any', ({ reset }) => reset(), ALWAYS);
  const requestsBefore = proxy.log.length;
  proxy.resetConnections();
  await sleep(10_000);
  expect(proxy.log.length - requestsBefore).toBeLessThan(20);
  mend();
  await scene.expectArrived(await running, file);
  scene.expectNothingResent();
});

test('a server that restarts in mid-file keeps the session', async ({ scene }) => {
  const file = await scene.file('a.bin', LARGE);
  const stopped = scene.proxy.waitFor(isAccepted).then(() => scene.server.stop());
  scene.proxy.on(isLaterChunk, faults.delay(stopped), ALWAYS);
  const running = scene.upload(file.path);
  await stopped;
  await sleep(3000);
  await scene.server.restart();
  await scene.expectArrived(await running, file);
  scene.expectNothingResent();
});

test('without progress it gives up as interrupted, and resume goes on', async ({ scene }) => {
  const file = await scene.file('a.bin', LARGE);
  await scene.leaveHalfDone(file.path);
  scene.proxy.offline();
  expect(await scene.run('resume', '--give-up-after', '2')).toMatchObject({
    status: 1,
    lines: [{ state: 'interrupted' }],
  });
  scene.proxy.online();
  await scene.expectArrived(await scene.run('resume'), file);
  scene.expectNothingResent();
});

test.for([
  ['is lost', faults.drop()],
  ['is cut off', faults.cutAfter(MIB)],
  ['loses its answer', faults.loseAnswer()],
  ['gets a 503', faults.answer(503, 'Service Unavailable')],
] as const)('a chunk that %s costs no confirmed byte', async ([, fault], { scene }) => {
  const file = await scene.file('a.bin', LARGE);
  scene.proxy.on(isLaterChunk, fault);
  await scene.expectArrived(await scene.upload(file.path), file);
  scene.expectNothingResent();
  expect(scene.proxy.bodyBytes(({ kind, serverStatus }) => kind === 'chunk' && serverStatus === 200)).toBe(
    LARGE,
  );
});

test('429 with Retry-After holds the whole queue', async ({ scene }) => {
  const { proxy } = scene;
  const files = await Promise.all(
    Array.from({ length: 150 }, (_, index) => scene.file(`many/${index}.bin`, 100)),
  );
  const isDuringPause = ({ startedAt }: LoggedRequest) => {
    const sinceFirst = startedAt - (proxy.requests('single')[0]?.startedAt ?? Infinity);
    return sinceFirst >= 0 && sinceFirst < 8000;
  };
  proxy.on(isDuringPause, faults.answer(429, 'Too Many Requests', { 'retry-after': '8' }), ALWAYS);
  await scene.expectArrived(await scene.upload('many'), ...files);
  // Only what was already on its way.
  expect(proxy.requests(isDuringPause).length).toBeLessThanOrEqual(12);
});

test('a login page is an outage', async ({ scene }) => {
  const file = await scene.file('a.bin', LARGE);
  const loginPage = faults.answer(200, '<html><form>Sign in to use this network</form></html>');
  scene.proxy.on(isLaterChunk, (exchange) => {
    setTimeout(scene.proxy.on('any', loginPage, ALWAYS), 3000);
    return loginPage(exchange);
  });
  await scene.expectArrived(await scene.upload(file.path), file);
  scene.expectNothingResent();
});

test('a redirect is an outage, and is not followed', async ({ scene }) => {
  const elsewhere = await startFaultProxy(scene.server.url);
  const file = await scene.file('a.bin', LARGE);
  const redirect = faults.answer(307, '', { location: `${elsewhere.url}/login` });
  scene.proxy.on('check', redirect);
  scene.proxy.on('chunk', redirect);
  const result = await scene.upload(file.path);
  await elsewhere.close();
  await scene.expectArrived(result, file);
  expect(elsewhere.log).toEqual([]);
});

test("a proxy's 413 shrinks chunks, and sends a mid-size file in chunks", async ({ scene }) => {
  const files = [await scene.file('large.bin', LARGE), await scene.file('middle.bin', 10 * MIB)];
  scene.proxy.on(isLargerThan(4 * MIB), TOO_LARGE, ALWAYS);
  await scene.expectArrived(await scene.upload(scene.directory), ...files);
});

test("a proxy's limit under 4 MiB is named, and small files still arrive", async ({ scene }) => {
  await scene.file('large.bin', LARGE);
  await scene.file('middle.bin', 2 * MIB);
  await scene.file('small.bin', SMALL);
  scene.proxy.on(isLargerThan(MIB), TOO_LARGE, ALWAYS);
  const { lines } = await scene.upload(scene.directory);
  const failure = { state: 'failed', error: expect.stringMatching(/proxy.*limit/i) };
  expect(lines.toSorted((a, b) => a.path.localeCompare(b.path))).toMatchObject([
    failure,
    failure,
    { state: 'done' },
  ]);
});

test('a stream survives a lost chunk', async ({ scene }) => {
  const file = await scene.file('a.bin', LARGE, 'stream');
  scene.proxy.on(isLaterChunk, faults.drop());
  const running = scene.upload('-', '--name', 'a.bin', '--size', String(LARGE));
  running.child.stdin.end(seededBytes(LARGE, 'stream'));
  await scene.expectArrived(await running, file);
});

test('an address and a token work as people paste them', async ({ scene }) => {
  const file = await scene.file('a.bin', SMALL);
  scene.env.S5W_URL = ` ${scene.proxy.url.replace('http://', '')}/v1/ `;
  scene.env.S5W_TOKEN = `Bearer ${scene.server.token}\n`;
  await scene.expectArrived(await scene.upload(file.path), file);
});
