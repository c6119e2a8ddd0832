import { abortable } from '../pipeline/clock.ts';
import { S5wApi } from '../s5w/api.ts';
import { HttpTransport } from '../s5w/http-transport.ts';
import type { Logger } from '../s5w/logger.ts';
import type { HttpRequest, HttpResponse, Transport } from '../s5w/transport.ts';
import type { Access } from './protocol.ts';

/** Shorter ones, which no real server hands out, would match ordinary words. */
const MIN_REDACTED_TOKEN_LENGTH = 16;

/** Asks for its address and token at the first request, since that may open the keychain or start a server. */
class LazyTransport implements Transport {
  host = '';
  readonly #getAccess: () => Promise<Access>;
  readonly #logger: Logger;
  #opening: Promise<Transport> | undefined;
  #opened: Transport | undefined;
  #token = '';

  constructor(getAccess: () => Promise<Access>, logger: Logger) {
    this.#getAccess = getAccess;
    this.#logger = logger;
  }

  get roundTripMs(): number | undefined {
    return this.#opened?.roundTripMs;
  }

  async send(request: HttpRequest): Promise<HttpResponse> {
    return this.#withoutToken(await (this.#opened ?? (await this.#open(request))).send(request));
  }

  async receive(request: HttpRequest): ReturnType<Transport['receive']> {
    return this.#withoutToken(await (this.#opened ?? (await this.#open(request))).receive(request));
  }

  async close(): Promise<void> {
    await this.#opened?.close();
  }

  /** The keychain may wait for the user for any length of time, and a pause or a quit must not wait with it. */
  #open({ signal }: HttpRequest): Promise<Transport> {
    signal?.throwIfAborted();
    this.#opening ??= this.#connect().finally(() => (this.#opening = undefined));
    return abortable(this.#opening, signal);
  }

  async #connect(): Promise<Transport> {
    const access = await this.#getAccess();
    this.#opened = new HttpTransport({ ...access, logger: this.#logger });
    this.host = this.#opened.host;
    this.#token = access.token;
    return this.#opened;
  }

  /** A refusal's words are shown and logged, and a gateway may quote the request's headers in them. */
  #withoutToken<Response extends HttpResponse>(response: Response): Response {
    if (response.status < 400 || this.#token.length < MIN_REDACTED_TOKEN_LENGTH) return response;
    return { ...response, text: response.text.replaceAll(this.#token, '[token]') };
  }
}

/** One client per connection, for as long as the connection is unchanged. */
export class Clients {
  readonly #getAccess: (connectionId: string) => Promise<Access>;
  readonly #logger: Logger;
  readonly #clients = new Map<string, S5wApi>();

  constructor(getAccess: (connectionId: string) => Promise<Access>, logger: Logger) {
    this.#getAccess = getAccess;
    this.#logger = logger;
  }

  readonly apiFor = (connectionId: string): S5wApi => {
    let api = this.#clients.get(connectionId);
    if (!api) this.#clients.set(connectionId, (api = this.#create(() => this.#getAccess(connectionId))));
    return api;
  };

  async once<Value>(access: Access, use: (api: S5wApi) => Promise<Value>): Promise<Value> {
    const api = this.#create(() => Promise.resolve(access));
    return use(api).finally(() => api.close());
  }

  /** Requests that are under way end by themselves, and the old client's idle connections time out. */
  forget(connectionId: string): void {
    this.#clients.delete(connectionId);
  }

  #create(getAccess: () => Promise<Access>): S5wApi {
    return new S5wApi(new LazyTransport(getAccess, this.#logger));
  }
}
