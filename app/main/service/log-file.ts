import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { createStream, type RotatingFileStream } from 'rotating-file-stream';
import { BatchedLogger } from '../worker/batched-logger.ts';
import { OWNER_ONLY_FILE } from './disk.ts';

const NAME = 's5w.log';
const MAX_BACKLOG_BYTES = 4_000_000;

/** Tokens are kept out of messages at their source; this also catches one that was typed into the wrong field. */
export function withoutSecrets(text: string): string {
  return text.replaceAll(/s5w_[\da-f]{16,}/gi, '[token]').replaceAll(/:\/\/[^\s/@]+@/g, '://[credentials]@');
}

/** A log that cannot be written never stops an upload. */
export class LogFile {
  readonly logger = new BatchedLogger((lines) => this.append(lines));
  readonly #directory: string;
  #stream: RotatingFileStream | undefined;
  #closed = false;

  constructor(directory: string) {
    this.#directory = directory;
  }

  append(lines: string): void {
    if (this.#closed) return;
    this.#stream ??= createStream(NAME, {
      path: this.#directory,
      size: '2M',
      rotate: 2,
      mode: OWNER_ONLY_FILE,
    }).on('error', () => (this.#stream = undefined));
    if (this.#stream.writableLength < MAX_BACKLOG_BYTES) this.#stream.write(withoutSecrets(lines));
  }

  async recent(): Promise<string> {
    await this.#flush();
    const texts = [`${NAME}.1`, NAME].map((name) =>
      readFile(join(this.#directory, name), 'utf8').catch(() => ''),
    );
    return (await Promise.all(texts)).join('');
  }

  async close(): Promise<void> {
    const flushed = this.#flush();
    this.#closed = true;
    await flushed;
  }

  async #flush(): Promise<void> {
    this.logger.flush();
    const stream = this.#stream;
    this.#stream = undefined;
    if (stream) await finished(stream.end()).catch(() => {});
  }
}
