import type { Logger } from '../s5w/logger.ts';

const FLUSH_MS = 1000;

/** There is a line per request, so lines are handed on as one text, at most once a second. */
export class BatchedLogger implements Logger {
  readonly #write: (lines: string) => void;
  #lines = '';
  #timer: NodeJS.Timeout | undefined;

  constructor(write: (lines: string) => void) {
    this.#write = write;
  }

  debug(message: string): void {
    this.#add('debug', message);
  }

  warn(message: string): void {
    this.#add('warn', message);
  }

  error(message: string): void {
    this.#add('error', message);
    this.flush();
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#lines !== '') this.#write(this.#lines);
    this.#lines = '';
  }

  #add(level: string, message: string): void {
    // File names can hold line breaks and terminal escapes.
    const line = message.replaceAll(/\p{Cc}/gu, ' ');
    this.#lines += `${new Date().toISOString()} ${level} ${line}\n`;
    this.#timer ??= setTimeout(() => this.flush(), FLUSH_MS).unref();
  }
}
