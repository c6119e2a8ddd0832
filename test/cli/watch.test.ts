import { rm } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { writeSeededFile } from '../support/files.ts';
import { setUp, statesOf, WRONG_TOKEN } from './command.ts';

const WATCH = ['watch', 'camera', '--folder', 'inbox', '--exclude', '*.raw', '--json'];

describe.concurrent('s5w watch', () => {
  test('uploads what is there, what appears and what changed meanwhile, and blocks no command', async (context) => {
    const { at, start, upload, stored } = await setUp(context);
    for (const name of ['old.bin', 'gone.bin', 'film.part', 'big.raw'])
      await writeSeededFile(at('camera', name), 50);
    const first = start(WATCH);
    await first.lineCount(2);
    await writeSeededFile(at('camera/new.bin'), 50);
    await writeSeededFile(at('other.bin'), 50);
    expect(await upload(['other.bin'])).toMatchObject({ status: 0, stderr: '' });
    await first.lineCount(3);
    const stopped = await first.stop();
    expect(stopped.status).toBe(0);
    expect(statesOf(stopped.lines)).toEqual(['gone.bin done', 'new.bin done', 'old.bin done']);

    await rm(at('camera/gone.bin'));
    const changed = await writeSeededFile(at('camera/old.bin'), 50, 'changed');
    const second = start(WATCH);
    await second.says('stdout', changed.sha256);
    expect((await second.stop()).lines).toMatchObject([
      { state: 'done', file: { content: { hash: changed.sha256 } } },
    ]);
    expect(Object.keys(await stored())).toHaveLength(5);
  });

  test('refuses to start with a wrong token or a missing folder on either side', async (context) => {
    const { at, s5w } = await setUp(context);
    expect(await s5w(WATCH)).toMatchObject({ status: 1, stderr: expect.stringContaining(at('camera')) });
    await writeSeededFile(at('camera/a.bin'), 50);
    expect((await s5w(WATCH, { env: { S5W_TOKEN: WRONG_TOKEN } })).stderr).toContain(
      'does not accept the token',
    );
    expect((await s5w(['watch', 'camera', '--folder', 'new'])).stderr).toContain('--create-folder');
  });

  test('waits out a full quota, and ends when its folder is deleted', async (context) => {
    const { at, start, server } = await setUp(context, { quotaBytes: 10 });
    await writeSeededFile(at('camera/a.bin'), 50);
    const watching = start(WATCH);
    await watching.says('stderr', 'quota is full');
    await server.restart({ quotaBytes: 1000 });
    await watching.lineCount(1);
    await server.request('DELETE', '/v1/folders/inbox');
    await writeSeededFile(at('camera/b.bin'), 50);
    expect(await watching.ended).toMatchObject({
      status: 1,
      lines: [{ state: 'done' }, { code: 'folder-missing' }],
    });
  });

  test('ends when its token stops working', async (context) => {
    const { at, start, server } = await setUp(context);
    await writeSeededFile(at('camera/a.bin'), 50);
    const watching = start(WATCH);
    await watching.lineCount(1);
    await server.restart({ token: WRONG_TOKEN });
    await writeSeededFile(at('camera/b.bin'), 50);
    expect(await watching.ended).toMatchObject({
      status: 1,
      lines: [{ state: 'done' }, { state: 'interrupted', code: 'token-invalid' }],
    });
  });
});
