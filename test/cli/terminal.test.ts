import { writeFile } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { MIB, writeSeededFile } from '../support/files.ts';
import { NO_ENVIRONMENT, setUp } from './command.ts';

describe.concurrent('output', () => {
  test('control characters in a name are shown as text', async (context) => {
    const { at, s5w, upload } = await setUp(context);
    const name = 'a\u001b[2J\n\u009b\u202eb.txt';
    await writeFile(at(name), 'text');
    const plain = await s5w(['upload', name, `${name}.gone`, '--folder', 'inbox']);
    expect(plain.stdout).toContain('a\\u001b[2J\\u000a\\u009b\\u202eb.txt');
    const json = await upload([name]);
    expect(json.lines[0].path).toBe(at(name));
    const listed = await s5w(['ls', 'inbox']);
    for (const mark of ['\u001b', '\u009b', '\u202e'])
      expect(plain.stdout + plain.stderr + json.stdout + listed.stdout).not.toContain(mark);
  });

  test('uploads go on when the reader leaves, and a slow reader gets every line', async (context) => {
    const { at, start, stored } = await setUp(context);
    for (let index = 0; index < 300; index++) await writeSeededFile(at('many', `${index}.bin`), 20);
    const args = ['upload', 'many', '--folder', 'inbox', '--json'];
    const unread = start(args);
    unread.child.stdout.destroy();
    expect(await unread.ended).toMatchObject({ status: 0, stderr: '' });
    expect(Object.keys(await stored())).toHaveLength(300);

    const slowlyRead = start(args);
    slowlyRead.child.stdout.on('data', () => {
      slowlyRead.child.stdout.pause();
      setTimeout(() => slowlyRead.child.stdout.resume(), 300);
    });
    expect(new Set((await slowlyRead.ended).lines.map(({ path }) => path)).size).toBe(300);
  });
});

describe.runIf(process.platform === 'linux').concurrent('on a terminal', () => {
  test('a limited upload shows a bar, and Ctrl-C stops it cleanly', async (context) => {
    const { at, start, proxy } = await setUp(context);
    await writeSeededFile(at('film.bin'), 40 * MIB);
    const running = start(['upload', 'film.bin', '-f', 'inbox', '--limit', '200K'], {
      terminal: true,
      input: null,
    });
    await running.says('stdout', 'kB/s');
    running.child.stdin.write('\u0003');
    const { status, stdout } = await running.ended;
    expect(status).toBe(130);
    expect(stdout).toMatch(/░ film\.bin +\d+ of 42 MB/);
    expect(stdout).toContain('interrupted film.bin');
    expect(proxy.bodyBytes()).toBeLessThan(20 * MIB);
  });

  test('login asks for the address and the token, and hides the token', async (context) => {
    const { start, server } = await setUp(context);
    const running = start(['login'], { ...NO_ENVIRONMENT, terminal: true, input: null });
    await running.says('stdout', 'Server address');
    running.child.stdin.write(`${server.url}\r`);
    await running.says('stdout', 'Token');
    running.child.stdin.write(`${server.token}\r`);
    const { status, stdout } = await running.ended;
    expect(status).toBe(0);
    expect(stdout).toContain('Connected to the bucket');
    expect(stdout).not.toContain(server.token.slice(-20));
  });
});
