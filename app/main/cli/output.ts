/** Control characters, line separators, and the marks that reorder text. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu;

/** Keeps names and the server's words from steering the terminal. The escapes are also valid in JSON. */
export function printable(text: string): string {
  return text.replaceAll(UNPRINTABLE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

let isOutputRead = true;

export function hasReader(): boolean {
  return isOutputRead;
}

/** The reader of a pipe may leave, as `head` does. The uploads go on without it. */
export function ignoreClosedPipes(): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    const isNews = isOutputRead;
    isOutputRead = false;
    if (error.code === 'EPIPE' || !isNews) return;
    process.stderr.write(`s5w: The output cannot be written (${error.code}).\n`);
    process.exitCode = 1;
  });
}

export async function flushOutput(): Promise<void> {
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))),
  );
}

/** Results go to standard output, as text or as JSON lines. Everything else goes to standard error. */
export class Output {
  readonly json: boolean;
  /** Takes the progress bars off the screen, so that a line can be written in their place. */
  beforeWrite: (() => void) | undefined;
  readonly #noted = new Set<string>();
  #pending = '';

  constructor(json: boolean) {
    this.json = json;
  }

  result(data: object, text: string | undefined): void {
    const line = this.json ? JSON.stringify(data) : text;
    if (line === undefined) return;
    // Lines come by the thousand, and each write is a system call.
    if (this.#pending === '') queueMicrotask(() => this.#writePending());
    this.#pending += `${printable(line)}\n`;
  }

  /** A line that only people need, such as a total. */
  text(line: string): void {
    if (!this.json) this.result({}, line);
  }

  /** A line for people, kept apart from the results. */
  aside(line: string): void {
    this.#writePending();
    this.beforeWrite?.();
    process.stderr.write(`${printable(line)}\n`);
  }

  note(sentence: string): void {
    this.aside(`s5w: ${sentence}`);
  }

  noteOnce(sentence: string): void {
    if (!this.#noted.has(sentence)) this.note(sentence);
    this.#noted.add(sentence);
  }

  #writePending(): void {
    if (this.#pending === '') return;
    this.beforeWrite?.();
    process.stdout.write(this.#pending);
    this.#pending = '';
  }
}
