import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

/** Tells an outage, which is worth waiting out, from a mistyped address. One file each, so commands need no lock. */
export class KnownServer {
  readonly #marker: string;
  #hasAnswered: boolean;

  constructor(stateDirectory: string, address: string) {
    this.#marker = join(stateDirectory, 'known-servers', shortHash(address));
    this.#hasAnswered = existsSync(this.#marker);
  }

  get hasAnswered(): boolean {
    return this.#hasAnswered;
  }

  answered(): void {
    if (this.#hasAnswered) return;
    this.#hasAnswered = true;
    try {
      mkdirSync(dirname(this.#marker), { recursive: true });
      writeFileSync(this.#marker, '');
    } catch {
      // The queue reports a full or read-only disk. Without the marker, a later outage is only reported sooner.
    }
  }
}
