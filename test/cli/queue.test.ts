import { describe, expect, test, type TestContext } from 'vitest';
import { faults } from '../support/fault-proxy.ts';
import { MIB, writeSeededFile } from '../support/files.ts';
import { eventually, setUp, statesOf } from './command.ts';

/** An upload of which the server has confirmed a part, and whose last chunk gets no answer. */
async function halfway(context: TestContext) {
  const world = await setUp(context);
  const { at, proxy, start, server } = world;
  const file = await writeSeededFile(at('big.bin'), 20 * MIB);
  const isLast = ({ offset, headers }: any) => offset + Number(headers['content-length']) === file.size;
  const mend = proxy.on(isLast, faults.silence(), { times: Infinity });
  const running = start(['upload', 'big.bin', '--folder', 'inbox', '--json']);
  const last = await proxy.waitFor(isLast);
  const session = () => server.request('GET', last.path);
  await eventually(async () => expect((await session()).offset).toBe(last.offset));
  return { ...world, file, running, mend, session, confirmed: last.offset! };
}

describe.concurrent('unfinished uploads', () => {
  test.for([
    ['SIGINT', ['resume']],
    ['SIGKILL', ['resume']],
    ['SIGKILL', ['upload', 'big.bin', '--folder', 'inbox']],
  ] as const)('after %s, %j sends no confirmed byte again', async ([signal, next], context) => {
    const { file, running, mend, s5w, proxy, stored, confirmed } = await halfway(context);
    const stopped = await running.stop(signal);
    if (signal === 'SIGINT')
      expect(stopped).toMatchObject({ status: 130, lines: [{ path: file.path, state: 'interrupted' }] });
    mend();
    const before = proxy.bodyBytes('chunk');
    expect(await s5w([...next, '--json'])).toMatchObject({ status: 0, lines: [{ state: 'done' }] });
    expect(proxy.bodyBytes('chunk') - before).toBe(file.size - confirmed);
    expect(await stored()).toEqual({ 'big.bin': file.sha256 });
  });

  test('beside a running upload, queue lists it and another upload says what it waits for', async (context) => {
    const { at, file, running, s5w, start } = await halfway(context);
    expect((await s5w(['queue', '--json'])).lines).toMatchObject([{ path: file.path, size: file.size }]);
    await writeSeededFile(at('small.bin'), 10);
    const second = start(['upload', 'small.bin', '--folder', 'inbox', '--json']);
    await second.says('stderr', `Waiting for another s5w command (process ${running.child.pid})`);
    expect((await running.stop('SIGTERM')).status).toBe(143);
    expect(statesOf((await second.ended).lines)).toEqual(['small.bin done']);
  });

  test('cancel frees the session on the server', async (context) => {
    const { running, s5w, session, stored } = await halfway(context);
    const [{ id }] = (await running.stop()).lines;
    expect((await s5w(['cancel', '999'])).stderr).toContain('Nothing in the queue matches "999"');
    expect(await s5w(['cancel', String(id), '--json'])).toMatchObject({
      status: 0,
      lines: [{ state: 'cancelled' }],
    });
    await expect(session()).rejects.toThrow('404');
    expect(await s5w(['resume', '--json'])).toMatchObject({ status: 0, stdout: '' });
    expect(await stored()).toEqual({});
  });

  test('a stream that is stopped fails, although its writer goes on', async (context) => {
    const { start, proxy } = await setUp(context);
    const running = start(['upload', '-', '--name', 'x', '--size', '40M', '-f', 'inbox', '--json'], {
      input: null,
    });
    running.child.stdin.write(Buffer.alloc(20 * MIB));
    await proxy.waitFor(({ kind, status }) => kind === 'chunk' && status === 200);
    expect(await running.stop()).toMatchObject({
      status: 130,
      lines: [{ state: 'failed', code: 'stream-cut' }],
    });
  });

  test('an unconfirmed upload is settled by checking again, by hand, or by deleting it', async (context) => {
    const { at, upload, s5w, proxy, stored } = await setUp(context);
    const names = ['checked.bin', 'deleted.bin', 'marked.bin'];
    for (const name of names) await writeSeededFile(at(name), 100);
    const allSent = proxy.waitFor('single', 3);
    proxy.on('single', faults.delay(allSent, faults.loseAnswer()), { times: 3 });
    const isLateListing = ({ kind }: any) => kind === 'list' && proxy.requests('single').length === 3;
    const mend = proxy.on(isLateListing, faults.answer(500), { times: Infinity });
    const lost = await upload(names);
    expect(lost.status).toBe(1);
    expect(statesOf(lost.lines)).toEqual(names.map((name) => `${name} unconfirmed`));

    expect(statesOf((await s5w(['retry', '--mark-done', 'marked.bin', '--json'])).lines)).toEqual([
      'marked.bin done',
    ]);
    mend();
    expect(statesOf((await s5w(['retry', 'checked.bin', '--json'])).lines)).toEqual(['checked.bin done']);
    const cancelled = await s5w(['cancel', 'deleted.bin', '--json']);
    expect(cancelled).toMatchObject({
      status: 1,
      lines: [{ state: 'cancelled', file: { name: 'deleted.bin' } }],
    });
    expect((await s5w(['cancel', '--delete', String(cancelled.lines[0].id)])).status).toBe(0);
    expect(Object.keys(await stored()).toSorted()).toEqual(['checked.bin', 'marked.bin']);
    expect(proxy.requests('single')).toHaveLength(3);
  });
});
