import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, vi, type TestContext } from 'vitest';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { tempFolder } from '../support/files.ts';
import { startTestServer } from '../support/server.ts';

const BIN = join(import.meta.dirname, '../../bin/s5w.js');

interface Launch {
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** Written to standard input, which is then closed. `null` leaves it open. */
  input?: Uint8Array | string | null;
  /** Runs the command on a pseudo-terminal, through util-linux `script`. */
  terminal?: boolean;
}

function jsonLines(text: string): any[] {
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

/** `expect.poll` loses track of concurrent tests. */
export function eventually(check: () => unknown) {
  return vi.waitFor(check, { timeout: 90_000, interval: 100 });
}

function onTerminal(words: string[]): string[] {
  const quoted = words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
  return ['script', '-qefc', `stty cols 100 rows 30; exec ${quoted}`, '/dev/null'];
}

/** Starts the built command with nothing in its environment but `env`, as cron would. */
function launch(args: string[], { env, cwd, input = '', terminal }: Launch) {
  const words = [process.execPath, BIN, ...args];
  const [program, ...rest] = terminal ? onTerminal(words) : words;
  const child = spawn(program!, rest, { cwd, env: { PATH: process.env.PATH, ...env } });
  const seen = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const)
    child[name].setEncoding('utf8').on('data', (text) => (seen[name] += text));
  child.stdin.on('error', () => {});
  if (input !== null) child.stdin.end(input);
  const ended = once(child, 'close').then(([status]) => ({
    status,
    ...seen,
    get lines() {
      return jsonLines(seen.stdout);
    },
  }));
  return {
    child,
    seen,
    ended,
    async lineCount(count: number) {
      await eventually(() =>
        expect(jsonLines(seen.stdout).length, seen.stderr).toBeGreaterThanOrEqual(count),
      );
      return jsonLines(seen.stdout);
    },
    says: (stream: keyof typeof seen, text: string) => eventually(() => expect(seen[stream]).toContain(text)),
    stop(signal: NodeJS.Signals = 'SIGINT') {
      child.kill(signal);
      return ended;
    },
  };
}

/** A server with the private folder `inbox`, a proxy before it, a state folder, and a local folder to work in. */
export async function setUp({ onTestFinished }: TestContext, settings: { quotaBytes?: number } = {}) {
  const server = await startTestServer(settings);
  const proxy = await startFaultProxy(server.url);
  await server.createFolder('inbox');
  const state = tempFolder();
  const local = tempFolder();
  const running: ReturnType<typeof launch>[] = [];
  onTestFinished(async () => {
    await Promise.all(running.map((command) => command.stop('SIGKILL')));
    await proxy.close();
    await server.close();
  });
  const start = (args: string[], options: Launch = {}) => {
    const env = {
      HOME: local,
      S5W_STATE_DIR: state,
      S5W_URL: proxy.url,
      S5W_TOKEN: server.token,
      ...options.env,
    };
    running.push(launch(args, { cwd: local, ...options, env }));
    return running.at(-1)!;
  };
  const s5w = (args: string[], options?: Launch) => start(args, options).ended;
  return {
    server,
    proxy,
    state,
    start,
    s5w,
    at: (...names: string[]) => join(local, ...names),
    upload: (args: string[], options?: Launch) =>
      s5w(['upload', '--json', '--folder', 'inbox', ...args], options),
    stored: async (folder: string | null = 'inbox') =>
      Object.fromEntries((await server.files(folder)).map(({ name, content }) => [name, content.hash])),
  };
}

export const NO_ENVIRONMENT = { env: { S5W_URL: undefined, S5W_TOKEN: undefined } };
export const WRONG_TOKEN = `s5w_${'0'.repeat(64)}`;

export function statesOf(lines: { path: string; state: string }[]): string[] {
  return lines.map(({ path, state }) => `${path.split('/').at(-1)} ${state}`).toSorted();
}
