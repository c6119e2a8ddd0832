import { once } from 'node:events';
import { constants } from 'node:os';
import { resolve } from 'node:path';
import envPaths from 'env-paths';
import type { Output } from './output.ts';

export const EXIT = { ok: 0, incomplete: 1, usage: 2 } as const;

export interface Installation {
  workerPath: string;
  rendererDirectory: string;
}

export interface Context extends Installation {
  output: Output;
  stateDirectory: string;
  /** Aborted by Ctrl-C or SIGTERM, with the exit status for that signal as its reason. */
  signal: AbortSignal;
}

/** The command was typed wrongly, and nothing has been done. */
export class UsageError extends Error {}

/** An empty variable counts as unset. */
export function fromEnvironment(name: 'S5W_URL' | 'S5W_TOKEN' | 'S5W_STATE_DIR'): string | undefined {
  return process.env[name]?.trim() || undefined;
}

export function stateDirectory(): string {
  return resolve(fromEnvironment('S5W_STATE_DIR') ?? envPaths('s5w', { suffix: 'cli' }).data);
}

/** One Ctrl-C arrives twice when a launcher such as npm passes it on, so only a later one ends the process at once. */
const SAME_KEYPRESS_MS = 1000;

export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    const status = 128 + constants.signals[name];
    process.on(name, () => {
      firstAt ??= performance.now();
      if (performance.now() - firstAt > SAME_KEYPRESS_MS) process.exit(status);
      controller.abort(status);
    });
  }
  return controller.signal;
}

export async function untilStopped(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, 'abort');
}

/** Stops waiting for a request that cannot itself be aborted. */
export function unlessStopped<Value>(signal: AbortSignal, work: Promise<Value>): Promise<Value> {
  return Promise.race([work, untilStopped(signal).then(() => Promise.reject(new Error('stopped')))]);
}
