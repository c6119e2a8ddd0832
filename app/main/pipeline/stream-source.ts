import { createHash } from 'node:crypto';
import { S5wError, StreamSizeError } from '../s5w/errors.ts';
import { PIECE_BYTES, type Source } from './source.ts';

/** The stream itself failed, or bytes were asked for that it has already let go. */
export class StreamCutError extends S5wError {}

/** A stream of declared size. It keeps what the server has not confirmed, so that a lost chunk can be sent again. */
export class StreamSource implements Source {
  readonly size: number;
  readonly #pieces: AsyncIterator<Uint8Array> | Iterator<Uint8Array>;
  readonly #hash = createHash('sha256');
  /** By position divided by `PIECE_BYTES`. Copies, since a producer may reuse its buffer. */
  readonly #blocks = new Map<number, Buffer>();
  readonly #spareBlocks: Buffer[] = [];
  #received = 0;
  #released = 0;
  #sha256: string | undefined;
  #pulling: Promise<void> | undefined;

  constructor(pieces: AsyncIterable<Uint8Array> | Iterable<Uint8Array>, size: number) {
    this.size = size;
    this.#pieces =
      Symbol.asyncIterator in pieces ? pieces[Symbol.asyncIterator]() : pieces[Symbol.iterator]();
  }

  get canStartOver(): boolean {
    return this.#released === 0;
  }

  /** Reads the stream to its end. */
  async sha256(): Promise<string> {
    await this.fill(this.size);
    return this.#sha256 as string;
  }

  /** The last byte counts as there only once the stream has ended, so a longer stream is never stored cut short. */
  async fill(end: number): Promise<void> {
    while (end === this.size ? this.#sha256 === undefined : this.#received < end) {
      // A failed pull stays in place, and so fails every later read too.
      this.#pulling ??= this.#pull().then(() => (this.#pulling = undefined));
      await this.#pulling;
    }
  }

  async *read(start: number, end: number): AsyncGenerator<Uint8Array> {
    await this.fill(end);
    for (let at = start; at < end;) {
      const block = this.#blocks.get(Math.floor(at / PIECE_BYTES));
      if (!block || at < this.#released) throw new StreamCutError('the stream cannot be read again');
      const piece = block.subarray(at % PIECE_BYTES, (at % PIECE_BYTES) + end - at);
      at += piece.length;
      yield piece;
    }
  }

  release(offset: number): void {
    this.#released = offset;
    for (const [index, block] of this.#blocks) {
      if ((index + 1) * PIECE_BYTES > offset) break;
      this.#blocks.delete(index);
      this.#spareBlocks.push(block);
    }
  }

  /** Not awaited: a producer that is blocked would answer only when it next has data. */
  close(): void {
    this.#blocks.clear();
    this.#spareBlocks.length = 0;
    Promise.resolve(this.#pieces.return?.()).catch(() => {});
  }

  async #pull(): Promise<void> {
    let next: IteratorResult<Uint8Array>;
    try {
      next = await this.#pieces.next();
    } catch (cause) {
      throw new StreamCutError(`the stream failed: ${String(cause)}`, { cause });
    }
    if (!next.done && !(next.value instanceof Uint8Array)) {
      throw new S5wError('the pieces of a stream must be bytes, not text: set no encoding on it');
    }
    const length = next.done ? 0 : next.value.length;
    if (next.done ? this.#received < this.size : this.#received + length > this.size) {
      throw new StreamSizeError(this.size, this.#received + length);
    }
    if (next.done) this.#sha256 = this.#hash.digest('hex');
    else this.#keep(next.value);
  }

  #keep(piece: Uint8Array): void {
    this.#hash.update(piece);
    for (let rest = piece; rest.length > 0;) {
      const index = Math.floor(this.#received / PIECE_BYTES);
      const block =
        this.#blocks.get(index) ??
        this.#spareBlocks.pop() ??
        Buffer.allocUnsafe(Math.min(PIECE_BYTES, this.size - index * PIECE_BYTES));
      this.#blocks.set(index, block);
      const part = rest.subarray(0, PIECE_BYTES - (this.#received % PIECE_BYTES));
      block.set(part, this.#received % PIECE_BYTES);
      this.#received += part.length;
      rest = rest.subarray(part.length);
    }
  }
}
