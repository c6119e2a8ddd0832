import { spawn, type ChildProcess, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream, existsSync, readFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram } from '../../scripts/programs.ts';
import { tempFolder } from '../support/files.ts';

const LONGEST_RUN_MS = 20 * 60_000;
const KEPT_ERROR_CHARACTERS = 600;

export type Command = [program: string, ...args: string[]];
export type Environment = Record<string, string | undefined>;

export interface Listener {
  port: number;
  stop(): Promise<void>;
}

export interface Usage {
  seconds: number;
  /** These two are known for Node processes only. */
  peakMib?: number;
  cpuSeconds?: number;
}

/** The user's proxies and settings must not take a run off loopback or away from the defaults. */
const INHERITED = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/_proxy$|^(S5W|RCLONE)_/i.test(name)),
);

const running = new Set<ChildProcess>();
process.prependListener('exit', () => running.forEach((child) => child.kill('SIGKILL')));

export function program(name: string): string {
  return join(import.meta.dirname, 'programs', name);
}

export function installed(name: string): string {
  const path = findProgram(name);
  if (!path) throw new Error(`${name} is not installed. On Debian: apt-get install ${name}`);
  return path;
}

function launch([file, ...args]: Command, stdio: StdioOptions, env?: Environment) {
  const child = spawn(file, args, { stdio, env: { ...INHERITED, ...env }, timeout: LONGEST_RUN_MS });
  running.add(child);
  let errors = '';
  child
    .stderr!.setEncoding('utf8')
    .on('data', (text) => (errors = (errors + text).slice(-KEPT_ERROR_CHARACTERS)));
  const ended = once(child, 'close').finally(() => running.delete(child));
  const failure = (): Error =>
    new Error(`${basename(file)} ended with ${child.signalCode ?? child.exitCode}: ${errors.trim()}`);
  return {
    child,
    ended,
    failure,
    unlessEnded: <Value>(work: Promise<Value>): Promise<Value> =>
      Promise.race([work, ended.then(() => Promise.reject(failure()))]),
    stop: async (): Promise<void> => {
      child.kill('SIGKILL');
      await ended;
    },
  };
}

/** Times a whole process, from before its start to its end. `stdin` is a file to pipe into it. */
export async function timeProcess(command: Command, env: Environment, stdin?: string): Promise<Usage> {
  const [file, ...args] = command;
  const usageFile = join(tempFolder(), 'usage.json');
  const preload = file === process.execPath ? ['--require', program('usage.cjs')] : [];
  const start = performance.now();
  const { child, ended, failure } = launch(
    [file, ...preload, ...args],
    [stdin ? 'pipe' : 'ignore', 'ignore', 'pipe'],
    {
      ...env,
      BENCH_USAGE_FILE: usageFile,
    },
  );
  if (stdin) {
    const source = createReadStream(stdin, { highWaterMark: 1024 * 1024 });
    source.pipe(child.stdin!).on('error', () => source.destroy());
  }
  await ended;
  const seconds = (performance.now() - start) / 1000;
  if (child.exitCode !== 0) throw failure();
  return { seconds, ...(existsSync(usageFile) && JSON.parse(readFileSync(usageFile, 'utf8'))) };
}

export interface OwnListener<Report> extends Listener {
  token?: string;
  /** Totals since it began to listen. */
  report(): Promise<Report & { cpuSeconds: number }>;
}

/** Starts one of `programs/` that calls `announce`. */
export async function startOwn<Report>(name: string, ...args: string[]): Promise<OwnListener<Report>> {
  const { child, unlessEnded, stop } = launch(
    [process.execPath, program(name), ...args],
    ['ignore', 'ignore', 'pipe', 'ipc'],
  );
  const [ready] = await unlessEnded(once(child, 'message'));
  return {
    ...ready,
    stop,
    async report() {
      if (child.connected) child.send('report');
      return (await unlessEnded(once(child, 'message')))[0];
    },
  };
}

async function accepts(port: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Starts a server that must be told its port. */
export async function startForeign(commandFor: (port: number) => Command): Promise<Listener> {
  const placeholder = createServer();
  await once(placeholder.listen(0, '127.0.0.1'), 'listening');
  const { port } = placeholder.address() as AddressInfo;
  await once(placeholder.close(), 'close');
  const { unlessEnded, stop } = launch(commandFor(port), ['ignore', 'ignore', 'pipe']);
  while (!(await unlessEnded(accepts(port)))) await sleep(50);
  return { port, stop };
}
