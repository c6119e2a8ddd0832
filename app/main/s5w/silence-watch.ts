import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';

export const SILENCE_MS = 30_000;
const TICK_MS = 2000;

/**
 * The bytes that the kernel still holds for a socket, where Linux tells. On a slow link they drain for a long
 * time after the last write, and that is movement.
 */
async function unsentBytes({ localPort, remotePort, localFamily }: Socket): Promise<string | undefined> {
  if (process.platform !== 'linux' || !localPort || !remotePort) return undefined;
  const table = await readFile(localFamily === 'IPv6' ? '/proc/net/tcp6' : '/proc/net/tcp', 'latin1').catch(
    () => '',
  );
  const hex = (port: number): string => port.toString(16).toUpperCase().padStart(4, '0');
  return new RegExp(`:${hex(localPort)} \\w+:${hex(remotePort)} \\w+ (\\w+):`).exec(table)?.[1];
}

/** Calls `onSilent` when one request has not moved for too long. It counts ticks, so a night's sleep is not silence. */
export class SilenceWatch {
  socket: Socket | undefined;
  /** True while the request waits for our own side, such as a chunk's turn. */
  suspended = false;
  #patienceMs: number;
  #silentMs = 0;
  #movingMs = 0;
  #hasMoved = false;
  #unsent: string | undefined;
  readonly #timer: NodeJS.Timeout;

  constructor(patienceMs: number, onSilent: () => void) {
    this.#patienceMs = patienceMs;
    this.#timer = setInterval(() => {
      if (this.#hasMoved && !this.suspended) this.#movingMs += this.#silentMs + TICK_MS;
      this.#silentMs = this.#hasMoved || this.suspended ? 0 : this.#silentMs + TICK_MS;
      this.#hasMoved = false;
      // Buffers further along the way drain unseen, and take longer the slower the request has been so far.
      if (this.#silentMs >= this.#patienceMs + this.#movingMs / 2) onSilent();
      else if (this.socket) void this.#lookAtKernel(this.socket);
    }, TICK_MS);
  }

  moved(): void {
    this.#hasMoved = true;
  }

  allow(patienceMs: number): void {
    this.#patienceMs = Math.max(this.#patienceMs, patienceMs);
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  async #lookAtKernel(socket: Socket): Promise<void> {
    const unsent = await unsentBytes(socket);
    if (this.#unsent !== undefined && unsent !== this.#unsent) this.moved();
    this.#unsent = unsent;
  }
}
