import { subscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import type { Dispatcher } from 'undici';
import { TransportError, type TransportFailure } from './errors.ts';
import { SilenceWatch } from './silence-watch.ts';
import type { HttpRequest, HttpResponse, StreamedBody } from './transport.ts';

const MAX_ANSWER_BYTES = 16 * 1024 * 1024;
const CERTIFICATE_CODE = /CERT|UNABLE_TO_(GET|VERIFY)|SELF_SIGNED|INVALID_(CA|PURPOSE)|HOSTNAME_MISMATCH/;

// undici tells which socket carries a request only through this channel.
const watchOfBody = new WeakMap<object, SilenceWatch>();
subscribe('undici:client:sendHeaders', (message) => {
  const { request, socket } = message as { request: { body: object | null }; socket: Socket };
  const watch = request.body && watchOfBody.get(request.body);
  if (watch) watch.socket = socket;
});

function failureOf(error: NodeJS.ErrnoException): TransportFailure {
  const cause: NodeJS.ErrnoException | undefined = error.cause instanceof Error ? error.cause : undefined;
  if (CERTIFICATE_CODE.test(`${error.code} ${cause?.code}`)) return 'certificate';
  // undici has no code of its own for a proxy's refusal to tunnel.
  return /Proxy (response \(40[37]\)|Authentication)/.test(error.message) ? 'proxy' : 'network';
}

export function transportError(
  error: NodeJS.ErrnoException,
  host: string,
  mayHaveArrived: boolean,
): TransportError {
  const reason = error.message || (error.code ?? error.name);
  return new TransportError(reason, { failure: failureOf(error), host, mayHaveArrived, cause: error });
}

/** One request and its answer. It knows how far the request got, which decides whether it is safe to repeat. */
export class Exchange implements Dispatcher.DispatchHandler {
  readonly body: Uint8Array | AsyncIterable<Uint8Array> | undefined;
  readonly answer: Promise<HttpResponse>;
  /** When the request went onto an open connection. */
  startedAt: number | undefined;
  readonly #request: HttpRequest;
  readonly #host: string;
  readonly #watch: SilenceWatch;
  readonly #outcome = Promise.withResolvers<HttpResponse>();
  readonly #received: Buffer[] = [];
  #receivedBytes = 0;
  #head: Omit<HttpResponse, 'text'> = { status: 0, headers: {} };
  #controller: Dispatcher.DispatchController | undefined;
  #bodyHasLeft = false;
  #isOver = false;

  constructor(request: HttpRequest, host: string, patienceMs: number) {
    this.#request = request;
    this.#host = host;
    this.answer = this.#outcome.promise;
    this.#watch = new SilenceWatch(patienceMs, () => {
      const facts = { failure: 'stalled', host, mayHaveArrived: this.#bodyHasLeft } as const;
      this.#fail(new TransportError(`the connection to ${host} went silent`, facts));
    });
    const { body } = request;
    this.body = body && 'pieces' in body ? this.#watched(body) : body;
    if (this.body) watchOfBody.set(this.body, this.#watch);
    request.signal?.addEventListener('abort', this.#onAbort);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#isOver) return controller.abort(new Error('given up while connecting'));
    this.startedAt = performance.now();
    if (!this.body || this.body instanceof Uint8Array) this.#noteBodyLeft();
  }

  onResponseStart(_: unknown, status: number, headers: HttpResponse['headers']): void {
    this.#watch.moved();
    this.#head = { status, headers };
  }

  onResponseData(_: unknown, piece: Buffer): void {
    this.#watch.moved();
    this.#received.push(piece);
    this.#receivedBytes += piece.length;
    if (this.#receivedBytes > MAX_ANSWER_BYTES) {
      const facts = { failure: 'not-s5w', host: this.#host, mayHaveArrived: true } as const;
      this.#fail(new TransportError('the answer is too long to be from S5W', facts));
    }
  }

  onResponseEnd(): void {
    this.#end();
    this.#outcome.resolve({ ...this.#head, text: Buffer.concat(this.#received).toString() });
  }

  onResponseError(_: unknown, error: Error): void {
    // A proxy that refuses a body may close before its error page is through; the status says enough.
    if (this.#head.status === 413) this.onResponseEnd();
    else this.#fail(transportError(error, this.#host, this.#bodyHasLeft));
  }

  readonly #onAbort = (): void => this.#fail(this.#request.signal?.reason);

  async *#watched({ length, pieces }: StreamedBody): AsyncGenerator<Uint8Array> {
    let left = length;
    try {
      this.#watch.suspended = true;
      for await (const piece of pieces) {
        if (this.#isOver) break;
        this.#watch.suspended = false;
        left -= piece.length;
        if (left === 0) this.#noteBodyLeft();
        yield piece;
        this.#watch.moved();
        this.#watch.suspended = left > 0;
      }
    } catch (error) {
      this.#fail(error);
    }
  }

  #noteBodyLeft(): void {
    this.#bodyHasLeft = true;
    this.#watch.allow(this.#request.answerTimeoutMs ?? 0);
  }

  #fail(error: unknown): void {
    if (this.#isOver) return;
    this.#end();
    this.#outcome.reject(error);
    // After a plain close the kernel would go on sending what it holds, so a pause would not be one. TLS cannot reset.
    const { socket } = this.#watch;
    if (socket && !socket.destroyed && !('encrypted' in socket)) socket.resetAndDestroy();
    this.#controller?.abort(new Error('given up'));
  }

  #end(): void {
    this.#isOver = true;
    this.#watch.stop();
    this.#request.signal?.removeEventListener('abort', this.#onAbort);
  }
}
