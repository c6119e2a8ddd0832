/**
 * An HTTP proxy on real sockets that stands before a server and breaks the requests that you choose.
 *
 *     const proxy = await startFaultProxy(server.url);        // point the client at proxy.url
 *     proxy.on('complete', faults.loseAnswer());              // the first `complete` only
 *     proxy.on('chunk', faults.answer(503), { skip: 1, times: 2 });
 *     const mend = proxy.on('list', faults.drop(), { times: Infinity });
 *     await proxy.waitFor((entry) => entry.kind === 'chunk' && entry.status === 200);
 *     proxy.requests('chunk');  proxy.bodyBytes('chunk');  proxy.offline();  proxy.online();
 *
 * A fault is a plain function of an `Exchange`, so a test can write its own.
 */
import { EventEmitter, once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const KINDS = {
  check: /^GET \/v1\/check/,
  single: /^POST \/v1\/files$/,
  list: /^GET \/v1\/files(\?|$)/,
  deleteFile: /^DELETE \/v1\/files\//,
  start: /^POST \/v1\/uploads$/,
  chunk: /^PATCH \/v1\/uploads\//,
  status: /^GET \/v1\/uploads\//,
  complete: /^POST \/v1\/uploads\/.+\/complete$/,
  abort: /^DELETE \/v1\/uploads\//,
  folder: /^\w+ \/v1\/folders/,
  other: /^/,
};

export type Kind = keyof typeof KINDS;
/** A kind of request, `'any'`, a pattern for `METHOD /path?query`, or a test of the log entry. */
export type Match = Kind | 'any' | RegExp | ((entry: LoggedRequest) => boolean);

export interface LoggedRequest {
  kind: Kind;
  method: string;
  path: string;
  headers: http.IncomingHttpHeaders;
  /** The `Upload-Offset` header. */
  offset: number | undefined;
  /** What has come from the client so far. */
  bodyBytes: number;
  /** `performance.now()` when the headers came, and when the answer or the connection ended. */
  startedAt: number;
  endedAt?: number;
  /** What the server answered, whether or not the client saw it. */
  serverStatus?: number;
  /** What the client was answered. */
  status?: number;
  faulted: boolean;
}

export interface Answer {
  status: number;
  headers: http.OutgoingHttpHeaders;
  body: Buffer | string;
}

type Body = AsyncIterable<Buffer> | Iterable<Buffer>;

export interface Exchange {
  entry: LoggedRequest;
  /** The client's body as it arrives. It can be read once. */
  body: AsyncIterable<Buffer>;
  /** Reads the client's whole body. */
  receive: () => Promise<Buffer>;
  /** Sends the request on, by default streaming the client's body, and gives the server's answer. */
  forward: (body?: Body) => Promise<Answer>;
  respond: (answer: Answer) => void;
  /** Resets the client's connection. */
  reset: () => void;
}

export type Fault = (exchange: Exchange) => unknown;

const pass: Fault = async ({ forward, respond }) => respond(await forward());

export const faults = {
  pass: (): Fault => pass,

  /** Takes the whole request, never passes it on, and resets the connection. */
  drop:
    (): Fault =>
    async ({ receive, reset }) => {
      await receive();
      reset();
    },

  /** The server handles the request; the client gets a reset, or `instead` (such as a 504). */
  loseAnswer:
    (instead?: Partial<Answer>): Fault =>
    async ({ forward, respond, reset }) => {
      await forward();
      if (instead) respond({ status: 504, headers: {}, body: '', ...instead });
      else reset();
    },

  /** Answers in the server's place. An object is sent as JSON; S5W's own errors are `{ code, message }`. */
  answer:
    (status: number, body: object | string = '', headers: Answer['headers'] = {}): Fault =>
    async ({ receive, respond }) => {
      await receive();
      const isText = typeof body === 'string';
      respond({
        status,
        headers: { 'content-type': isText ? 'text/html' : 'application/json', ...headers },
        body: isText ? body : JSON.stringify(body),
      });
    },

  /** Answers with an error in S5W's own format. */
  refuse: (code: number, message: string): Fault => faults.answer(code, { code, message }),

  /** Answers 504 at once, and lets the server handle the request `ms` later. */
  handleLate:
    (ms: number): Fault =>
    async ({ receive, respond, forward }) => {
      const body = await receive();
      respond({ status: 504, headers: {}, body: '' });
      await sleep(ms);
      await forward([body]);
    },

  /** Waits for `ms`, or for a promise, before `then`. */
  delay:
    (until: number | Promise<unknown>, then: Fault = pass): Fault =>
    async (exchange) => {
      await (typeof until === 'number' ? sleep(until) : until);
      await then(exchange);
    },

  /** Neither reads nor answers, and leaves the connection open. */
  silence: (): Fault => () => {},

  /** Passes the server's JSON answer through `change`, which alters it in place or returns another. */
  rewrite:
    (change: (json: any) => unknown): Fault =>
    async ({ forward, respond }) => {
      const answer = await forward();
      const json = JSON.parse(answer.body.toString());
      respond({ ...answer, body: JSON.stringify((await change(json)) ?? json) });
    },

  /** Passes on about `bytes` of the body, then resets both connections. */
  cutAfter:
    (bytes: number): Fault =>
    ({ body, entry, forward }) =>
      forward(
        (async function* () {
          for await (const piece of body) {
            if (entry.bodyBytes > bytes) break;
            yield piece;
          }
          throw new Error('cut');
        })(),
      ),

  /** Reads this request's body at the given rate. */
  throttle:
    (bytesPerSecond: number): Fault =>
    async ({ body, forward, respond }) => {
      async function* slowly(): AsyncGenerator<Buffer> {
        for await (const piece of body) {
          await sleep((piece.length / bytesPerSecond) * 1000);
          yield piece;
        }
      }
      respond(await forward(slowly()));
    },
};

function matches(match: Match, entry: LoggedRequest): boolean {
  if (typeof match === 'function') return match(entry);
  if (match instanceof RegExp) return match.test(`${entry.method} ${entry.path}`);
  return match === 'any' || match === entry.kind;
}

function entryOf({ method = '', url: path = '', headers }: http.IncomingMessage): LoggedRequest {
  const kind = (Object.keys(KINDS) as Kind[]).find((name) => KINDS[name].test(`${method} ${path}`))!;
  const offset = headers['upload-offset'] === undefined ? undefined : Number(headers['upload-offset']);
  return { kind, method, path, headers, offset, bodyBytes: 0, startedAt: performance.now(), faulted: false };
}

async function forward(target: string, entry: LoggedRequest, body: Body): Promise<Answer> {
  const { method, path, headers } = entry;
  const request = http.request(target, { method, path, headers, agent: false });
  const answered = once(request, 'response');
  request.on('error', () => {});
  void (async () => {
    for await (const piece of body) if (!request.write(piece)) await once(request, 'drain');
    request.end();
  })().catch((error) => request.destroy(error));
  const [response] = (await answered) as [http.IncomingMessage];
  const answer = { status: response.statusCode!, headers: response.headers, body: await buffer(response) };
  entry.serverStatus = answer.status;
  request.destroy();
  return answer;
}

export type FaultProxy = Awaited<ReturnType<typeof startFaultProxy>>;

/** With `tls` it speaks HTTPS. When the server is down, the client's connection is reset. */
export async function startFaultProxy(target: string, options: { tls?: https.ServerOptions } = {}) {
  const log: LoggedRequest[] = [];
  const rules = new Set<{ match: Match; fault: Fault; skip: number; times: number }>();
  const sockets = new Map<number | undefined, Socket>();
  const changes = new EventEmitter().setMaxListeners(0);
  let isOnline = true;

  function faultFor(entry: LoggedRequest): Fault {
    for (const rule of rules) {
      if (!matches(rule.match, entry) || rule.skip-- > 0) continue;
      if (--rule.times === 0) rules.delete(rule);
      entry.faulted = true;
      return rule.fault;
    }
    return pass;
  }

  async function handle(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const entry = entryOf(request);
    log.push(entry);
    const socket = sockets.get(request.socket.remotePort);
    const reset = (): void => {
      if (socket?.destroyed === false) socket.resetAndDestroy();
    };
    const body = (async function* () {
      for await (const piece of request.iterator({ destroyOnReturn: false })) {
        entry.bodyBytes += piece.length;
        changes.emit('change');
        yield piece as Buffer;
      }
    })();
    response.on('close', () => {
      entry.endedAt = performance.now();
      changes.emit('change');
    });
    try {
      const fault = faultFor(entry);
      changes.emit('change');
      await fault({
        entry,
        body,
        reset,
        receive: () => buffer(body),
        forward: (replacement = body) => forward(target, entry, replacement),
        respond({ status, headers, body: content }) {
          const { connection, 'keep-alive': _, 'transfer-encoding': __, ...kept } = headers;
          entry.status = status;
          if (connection === 'close' && !request.complete) kept.connection = connection;
          response.writeHead(status, { ...kept, 'content-length': Buffer.byteLength(content) }).end(content);
        },
      });
    } catch {
      reset();
    }
    changes.emit('change');
  }

  const settings = { ...options.tls, requestTimeout: 0, keepAliveTimeout: 60_000 };
  const server: http.Server = options.tls ? https.createServer(settings) : http.createServer(settings);
  server.on('request', (request, response) => void handle(request, response));
  server.on('connection', (socket: Socket) => {
    const { remotePort } = socket;
    sockets.set(remotePort, socket);
    socket.on('close', () => sockets.get(remotePort) === socket && sockets.delete(remotePort));
    if (!isOnline) socket.resetAndDestroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const resetConnections = (): void =>
    sockets.forEach((socket) => socket.destroyed || socket.resetAndDestroy());
  const requests = (match: Match = 'any'): LoggedRequest[] => log.filter((entry) => matches(match, entry));

  return {
    url: `${options.tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Every request so far, in order of arrival. Entries fill in as their requests go on. */
    log,
    requests,
    resetConnections,

    /**
     * Applies `fault` to the next `times` matching requests (default 1), after letting `skip` of them pass.
     * The oldest rule that applies wins. Gives a function that removes the rule.
     */
    on(match: Match, fault: Fault, { skip = 0, times = 1 } = {}): () => void {
      const rule = { match, fault, skip, times };
      rules.add(rule);
      return () => void rules.delete(rule);
    },

    /** Later requests go to another server. */
    retarget(url: string): void {
      target = url;
    },

    clearRules: (): void => rules.clear(),

    /** Body bytes that came from the client in matching requests. */
    bodyBytes: (match: Match = 'any'): number =>
      requests(match).reduce((sum, entry) => sum + entry.bodyBytes, 0),

    /** Gives the `count`th matching entry, as soon as there is one. */
    async waitFor(match: Match, count = 1): Promise<LoggedRequest> {
      while (requests(match).length < count) await once(changes, 'change');
      return requests(match)[count - 1]!;
    },

    /** Resets every connection, and each new one until `online`. The port stays ours. */
    offline(): void {
      isOnline = false;
      resetConnections();
    },

    online(): void {
      isOnline = true;
    },

    async close(): Promise<void> {
      sockets.forEach((socket) => socket.destroy());
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
