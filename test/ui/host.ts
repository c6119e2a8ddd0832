import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

export const BIN = join(import.meta.dirname, '../../bin/s5w.js');

/** Runs the built `s5w ui`, with nothing in its environment but `env`. */
export async function startHost(env: Record<string, string>, flags: string[] = []) {
  const child = spawn(process.execPath, [BIN, 'ui', '--json', ...flags], {
    env: { PATH: process.env.PATH, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(child, 'exit');
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), ended]);
  if (typeof line !== 'string') throw new Error(`s5w ui ended with status ${line}.`);
  return {
    link: JSON.parse(line).url as string,
    pid: child.pid!,
    async stop(signal: NodeJS.Signals = 'SIGKILL') {
      child.kill(signal);
      await ended;
    },
  };
}
