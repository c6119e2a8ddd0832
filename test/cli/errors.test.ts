import { symlink } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { faults } from '../support/fault-proxy.ts';
import { writeSeededFile } from '../support/files.ts';
import { NO_ENVIRONMENT, setUp, statesOf, WRONG_TOKEN } from './command.ts';

async function withTwoFiles(...args: Parameters<typeof setUp>) {
  const world = await setUp(...args);
  for (const name of ['a.bin', 'b.bin']) await writeSeededFile(world.at('two', name), 5000);
  return world;
}

function timesSaid(stderr: string, words: string): number {
  return stderr.split(words).length - 1;
}

describe.concurrent('each cause gets one clear sentence', () => {
  test('a mistyped command changes nothing and exits with 2', async (context) => {
    const { s5w, proxy } = await withTwoFiles(context);
    const mistakes = [
      ['--public-root', 'upload', 'two'],
      ['folder name is empty', 'upload', 'two', '--folder', ' '],
      ['cannot be used with', 'upload', 'two', '--folder', '', '--public-root'],
      ['It is empty', 'upload', '', '--folder', 'inbox'],
      ['needs --name and --size', 'upload', '-', '--folder', 'inbox'],
      ['single file', 'upload', 'two', '--folder', 'inbox', '--name', 'x'],
      ['Give a rate', 'upload', 'two', '--folder', 'inbox', '--limit', 'fast'],
      ['30 days', 'upload', 'two', '--folder', 'inbox', '--link-expires', '31d'],
      ['--public-root', 'watch', 'two'],
      ['Say what to cancel', 'cancel'],
      ['Did you mean upload', 'uplaod'],
    ];
    for (const [words, ...args] of mistakes)
      expect(await s5w(args)).toMatchObject({
        status: 2,
        stdout: '',
        stderr: expect.stringContaining(words!),
      });
    expect(proxy.log).toEqual([]);
  });

  test('a missing or unreadable file does not stop the others, and can be retried', async (context) => {
    const { at, upload, s5w } = await withTwoFiles(context);
    await symlink('loop', at('loop'));
    const { status, lines, stderr } = await upload(['gone.bin', 'loop', 'two']);
    expect(status).toBe(1);
    expect(statesOf(lines)).toEqual(['a.bin done', 'b.bin done', 'gone.bin failed', 'loop failed']);
    expect(stderr).toContain(`s5w: The file ${at('gone.bin')} does not exist.\n`);
    expect(stderr).toContain(`s5w: ${at('loop')} cannot be read`);

    expect(await s5w(['resume', '--json'])).toMatchObject({ status: 0, stdout: '' });
    await writeSeededFile(at('gone.bin'), 10);
    expect(await s5w(['retry', 'gone.bin', '--json'])).toMatchObject({
      status: 0,
      lines: [{ state: 'done' }],
    });
    expect(statesOf((await s5w(['queue', '--json'])).lines)).toEqual(['loop failed']);
    expect((await s5w(['cancel', '--all'])).status).toBe(0);
    expect((await s5w(['queue'])).stdout).toBe('Nothing is unfinished.\n');
  });

  test('no server is set up', async (context) => {
    const { upload } = await withTwoFiles(context);
    const { status, lines, stderr } = await upload(['two'], NO_ENVIRONMENT);
    expect({ status, lines }).toMatchObject({ status: 1, lines: [{ state: 'failed' }] });
    expect(stderr).toBe('s5w: No server is set up. Run s5w login, or set S5W_URL and S5W_TOKEN.\n');
  });

  test('an address that never answered is given up soon, and a known one is waited for', async (context) => {
    const { at, upload, start, s5w, proxy } = await withTwoFiles(context);
    proxy.offline();
    const wrong = await upload(['two']);
    expect(wrong.status).toBe(1);
    expect(wrong.lines).toMatchObject(Array(2).fill({ state: 'interrupted', code: 'offline' }));
    expect(timesSaid(wrong.stderr, 'cannot be reached')).toBe(1);

    proxy.online();
    expect(statesOf((await s5w(['resume', '--json'])).lines)).toEqual(['a.bin done', 'b.bin done']);

    proxy.offline();
    await writeSeededFile(at('c.bin'), 10);
    const patient = start(['upload', 'c.bin', '--folder', 'inbox']);
    await patient.says('stderr', 'giving up after 10 min');
    expect(patient.seen.stderr).toMatch(/cannot be reached\. Trying again in \d+ sec/);
    proxy.online();
    expect((await patient.ended).status).toBe(0);
  });

  test('a server that has answered only the check counts as known', async (context) => {
    const { start, proxy } = await withTwoFiles(context);
    proxy.on('check', faults.pass());
    const mend = proxy.on('any', faults.drop(), { times: Infinity });
    const running = start(['upload', 'two', '--folder', 'inbox']);
    await running.says('stderr', 'giving up after 10 min');
    mend();
    expect((await running.ended).status).toBe(0);
  });

  test('--give-up-after ends a long outage as interrupted', async (context) => {
    const { upload, proxy } = await withTwoFiles(context);
    proxy.on('any', faults.answer(503), { times: Infinity });
    const { status, lines, stderr } = await upload(['two', '--give-up-after', '4s']);
    expect(status).toBe(1);
    expect(lines).toMatchObject(Array(2).fill({ state: 'interrupted', code: 'server-error' }));
    expect(stderr).toContain('s5w resume');
  });

  test('a wrong token keeps the queue for s5w resume', async (context) => {
    const { upload, s5w } = await withTwoFiles(context);
    const { status, lines, stderr } = await upload(['two'], { env: { S5W_TOKEN: WRONG_TOKEN } });
    expect(status).toBe(1);
    expect(lines).toMatchObject(Array(2).fill({ state: 'interrupted', code: 'token-invalid' }));
    expect(timesSaid(stderr, 'does not accept the token')).toBe(1);
    expect(stderr).not.toContain(WRONG_TOKEN);
    expect(statesOf((await s5w(['resume', '--json'])).lines)).toEqual(['a.bin done', 'b.bin done']);
  });

  test('a stream that a wrong token stops fails with that cause', async (context) => {
    const { upload } = await setUp(context);
    const result = await upload(['-', '--name', 'x', '--size', '9'], {
      input: null,
      env: { S5W_TOKEN: WRONG_TOKEN },
    });
    expect(result).toMatchObject({ status: 1, lines: [{ state: 'failed', code: 'token-invalid' }] });
  });

  test('a read-only token', async (context) => {
    const { upload, proxy } = await withTwoFiles(context);
    const readOnly = faults.rewrite((check) => ({ ...check, access: { id: 1, name: 'BASIC' } }));
    proxy.on('check', readOnly, { times: Infinity });
    const { status, stderr } = await upload(['two']);
    expect(status).toBe(1);
    expect(timesSaid(stderr, 'read-only')).toBe(1);
  });

  test('a missing folder names --create-folder, which makes it private', async (context) => {
    const { s5w, server } = await withTwoFiles(context);
    const args = ['upload', 'two', '--folder', 'new', '--json'];
    const refused = await s5w(args);
    expect(refused.lines).toMatchObject(Array(2).fill({ state: 'failed', code: 'folder-missing' }));
    expect(timesSaid(refused.stderr, '--create-folder')).toBe(1);
    expect(await server.files()).toEqual([]);

    expect((await s5w([...args, '--create-folder'])).status).toBe(0);
    expect(await server.request('GET', '/v1/folders/new')).toMatchObject({ public: false });
    expect((await s5w(['queue', '--json'])).lines).toEqual([]);
  });

  test('a full quota holds what does not fit until there is room', async (context) => {
    const { at, upload, s5w, server } = await withTwoFiles(context, { quotaBytes: 1000 });
    await writeSeededFile(at('two/small.bin'), 10);
    const { status, lines, stderr } = await upload(['two']);
    expect(status).toBe(1);
    expect(statesOf(lines)).toEqual(['a.bin interrupted', 'b.bin interrupted', 'small.bin done']);
    expect(timesSaid(stderr, 'quota is full')).toBe(1);
    await server.restart({ quotaBytes: 1_000_000 });
    expect(statesOf((await s5w(['resume', '--json'])).lines)).toEqual(['a.bin done', 'b.bin done']);
  });
});
