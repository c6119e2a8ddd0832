import { execFile, spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { delimiter } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';

/** A user's shell: the system's own Node and npm, with nothing that `npm test` or Vitest added. */
export const USER_ENV: NodeJS.ProcessEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_ENV|VITEST|S5W_)/.test(name)),
  ),
  PATH: process.env
    .PATH!.split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
};

export async function run(cwd: string, [program, ...args]: string[], env = {}): Promise<string> {
  const running = promisify(execFile)(program!, args, { cwd, env: { ...USER_ENV, ...env } });
  const { stdout } = await running.catch((error) => expect.fail(`${error.message}\n${error.stdout}`));
  return stdout;
}

export interface Started {
  child: ChildProcessWithoutNullStreams;
  stdout: string;
  stderr: string;
  /** Once every process that holds its output has ended. */
  ended: Promise<number | string | null>;
}

export function begin(cwd: string, [program, ...args]: string[], env = {}): Started {
  const child = spawn(program!, args, { cwd, env: { ...USER_ENV, ...env } });
  const ended = new Promise<number | string | null>((resolve) =>
    child.on('close', (status, signal) => resolve(status ?? signal)),
  );
  const started = { child, stdout: '', stderr: '', ended };
  child.stdout.on('data', (text) => (started.stdout += text));
  child.stderr.on('data', (text) => (started.stderr += text));
  onTestFinished(() => void child.kill('SIGKILL'));
  return started;
}

/** Waits for the link that `s5w ui` prints, and fetches the page and its script. */
export async function expectWindowServed(ui: Started): Promise<void> {
  await expect.poll(() => ui.stdout).toMatch(/http:\S+#\S+/);
  const link = /http:\S+/.exec(ui.stdout)![0];
  const script = /src="([^"]+\.js)"/.exec(await (await fetch(link)).text())![1]!;
  expect((await fetch(new URL(script, link))).status).toBe(200);
}
