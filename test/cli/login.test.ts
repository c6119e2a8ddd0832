import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { writeSeededFile } from '../support/files.ts';
import { NO_ENVIRONMENT, setUp, WRONG_TOKEN } from './command.ts';

async function filesHolding(directory: string, text: string): Promise<string[]> {
  const holding = [];
  for (const entry of await readdir(directory, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile() && (await readFile(path)).includes(text)) holding.push(path);
  }
  return holding;
}

describe.concurrent('s5w login', () => {
  test('takes a pasted address and token, and saves them for the user alone', async (context) => {
    const { at, s5w, upload, server, state } = await setUp(context);
    const pasted = ` ${server.url.replace('http://', '')}/v1/ `;
    const saved = await s5w(['login', pasted, '--json'], {
      ...NO_ENVIRONMENT,
      input: `Bearer ${server.token}\r\n`,
    });
    expect(saved).toMatchObject({ status: 0, lines: [{ url: server.url, tokenSaved: true }] });
    expect(saved.stdout + saved.stderr).not.toContain(server.token);
    const holding = await filesHolding(state, server.token);
    expect(holding).toHaveLength(1);
    expect((await stat(holding[0]!)).mode & 0o777).toBe(0o600);

    const refused = await s5w(['login', server.url, '--json'], { ...NO_ENVIRONMENT, input: WRONG_TOKEN });
    expect(refused).toMatchObject({ status: 1, lines: [{ code: 'token-invalid' }] });
    expect((await s5w(['login'])).status).toBe(0);
    await writeSeededFile(at('a.bin'), 10);
    expect((await upload(['a.bin'], NO_ENVIRONMENT)).status).toBe(0);

    await s5w(['logout']);
    expect(await filesHolding(state, server.token)).toEqual([]);
  });

  test('never saves a token from the environment', async (context) => {
    const { at, s5w, upload, server, state } = await setUp(context);
    await writeSeededFile(at('a.bin'), 10);
    const checked = await s5w(['login', '--json']);
    expect(checked).toMatchObject({ status: 0, lines: [{ tokenSaved: false }] });
    expect(checked.stderr).toContain('never saved');
    expect((await upload(['a.bin'], { env: { S5W_URL: undefined } })).status).toBe(0);
    expect(await filesHolding(state, server.token)).toEqual([]);
  });

  test('never sends the saved token to another address', async (context) => {
    const { s5w, server } = await setUp(context);
    const other = await startFaultProxy(server.url);
    context.onTestFinished(() => other.close());
    await s5w(['login', '--token-stdin'], { input: server.token });
    const { status, stderr } = await s5w(['ls'], { env: { S5W_URL: other.url, S5W_TOKEN: undefined } });
    expect(status).toBe(1);
    expect(stderr).toContain('S5W_TOKEN');
    expect(other.log).toEqual([]);
  });

  test('plain HTTP beyond the local network needs --allow-http', async (context) => {
    const { s5w } = await setUp(context);
    // Without a token no request can be made, whatever the command decides.
    const login = ['login', 'http://files.example.com', '--json'];
    expect(await s5w(login, NO_ENVIRONMENT)).toMatchObject({
      status: 1,
      lines: [{ code: 'plain-http', error: expect.stringContaining('--allow-http') }],
    });
    expect((await s5w([...login, '--allow-http'], NO_ENVIRONMENT)).stderr).toContain('No token was given');
  });
});
