import type { Dispatcher } from 'undici';
import { createDispatcher } from './dispatcher.ts';
import { TransportError } from './errors.ts';
import { Exchange, transportError } from './exchange.ts';
import { silentLogger, type Logger } from './logger.ts';
import { SILENCE_MS } from './silence-watch.ts';
import type { HttpRequest, HttpResponse, Transport } from './transport.ts';

export interface HttpTransportOptions {
  /** As `parseAddress` gives it. */
  address: string;
  token: string;
  /** The system's proxy. The proxy variables of the environment win over it. */
  proxy?: string | null;
  logger?: Logger;
}

const LIGHT_BODY_BYTES = 64 * 1024;
const ROUND_TRIP_MEMORY_MS = 30_000;
const MAX_PATIENCE_MS = 16 * SILENCE_MS;

export class HttpTransport implements Transport {
  readonly host: string;
  roundTripMs: number | undefined;
  readonly #url: URL;
  readonly #authorization: string;
  readonly #dispatcher: Dispatcher;
  readonly #logger: Logger;
  #lastAnswerAt = 0;
  /** Doubles when a heavy request is cut, in case it was still draining through buffers that cannot be seen. */
  #heavyPatienceMs = SILENCE_MS;

  constructor({ address, token, proxy, logger = silentLogger }: HttpTransportOptions) {
    this.#url = new URL(address);
    this.host = this.#url.host;
    this.#authorization = `Bearer ${token}`;
    this.#dispatcher = createDispatcher(this.#url, proxy);
    this.#logger = logger;
  }

  async send(request: HttpRequest): Promise<HttpResponse> {
    request.signal?.throwIfAborted();
    const isHeavy = (request.body?.length ?? 0) > LIGHT_BODY_BYTES;
    const patienceMs = isHeavy ? this.#heavyPatienceMs : SILENCE_MS;
    const exchange = new Exchange(request, this.host, patienceMs);
    const began = performance.now();
    const log = (outcome: string | number): void =>
      this.#logger.debug(
        `${request.method} ${request.path} → ${outcome} (${Math.round(performance.now() - began)} ms)`,
      );
    try {
      // undici takes an async iterable as a body, although its types leave that out.
      this.#dispatcher.dispatch(
        { ...this.#optionsFor(request), body: exchange.body as Uint8Array },
        exchange,
      );
      const response = await exchange.answer;
      log(response.status);
      this.#noteAnswer(isHeavy ? undefined : exchange.startedAt);
      if (isHeavy && performance.now() - began < SILENCE_MS) this.#heavyPatienceMs = SILENCE_MS;
      return response;
    } catch (error) {
      log(error instanceof TransportError ? error.message : 'stopped');
      if (isHeavy && error instanceof TransportError && error.failure === 'stalled') {
        this.#heavyPatienceMs = Math.min(MAX_PATIENCE_MS, patienceMs * 2);
      }
      throw error;
    }
  }

  async receive(request: HttpRequest): Promise<HttpResponse & { content?: AsyncIterable<Uint8Array> }> {
    const limits = { signal: request.signal, headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS };
    const explain = (error: unknown): never => {
      request.signal?.throwIfAborted();
      throw transportError(error as Error, this.host, true);
    };
    const {
      statusCode: status,
      headers,
      body,
    } = await this.#dispatcher.request({ ...this.#optionsFor(request), ...limits }).catch(explain);
    this.#logger.debug(`${request.method} ${request.path} → ${status}`);
    if (status !== 200) return { status, headers, text: await body.text().catch(explain) };
    async function* content(): AsyncGenerator<Uint8Array> {
      try {
        yield* body;
      } catch (error) {
        explain(error);
      }
    }
    return { status, headers, text: '', content: content() };
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }

  #optionsFor({ method, path, headers, body }: HttpRequest): Dispatcher.DispatchOptions {
    return {
      origin: this.#url.origin,
      path: this.#url.pathname.replace(/\/$/, '') + path,
      method,
      headers: {
        ...headers,
        ...(body && { 'content-length': String(body.length) }),
        accept: 'application/json',
        authorization: this.#authorization,
        'user-agent': 's5w-uploader',
      },
    };
  }

  /** The minimum is kept while answers keep coming, because under load every later sample includes our own queueing. */
  #noteAnswer(lightRequestStartedAt: number | undefined): void {
    const now = performance.now();
    if (lightRequestStartedAt !== undefined) {
      const known = now - this.#lastAnswerAt < ROUND_TRIP_MEMORY_MS ? this.roundTripMs : undefined;
      this.roundTripMs = Math.min(known ?? Infinity, now - lightRequestStartedAt);
    }
    this.#lastAnswerAt = now;
  }
}
