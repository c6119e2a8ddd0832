import { SERVER_TIME_LIMIT_MS } from '../../app/main/pipeline/limits.ts';
import { TransportError } from '../../app/main/s5w/errors.ts';
import type { HttpRequest, HttpResponse, Transport } from '../../app/main/s5w/transport.ts';
import type { Life } from './life.ts';
import type { Fate, Network } from './network.ts';
import type { Answer, Arrived, Server } from './server.ts';
import type { Storage } from './storage.ts';
import { LIMITS } from './world.ts';

const HOST = 's5w.test';
const SILENCE_MS = 30_000;
const FORM_FIELD = /name="(name|folder)"\r\n\r\n(.*)\r\n/g;
const FORM_HEAD_END = 'application/octet-stream\r\n\r\n';
/** The closing boundary, which holds a UUID. */
const FORM_TAIL_BYTES = 44;

interface Surroundings {
  network: Network;
  server: Server;
  storage: Storage;
}

function isForm({ method, path }: HttpRequest): boolean {
  return method === 'POST' && path === '/v1/files';
}

function formHeadBytes(start: Uint8Array): number {
  return Buffer.from(start).indexOf(FORM_HEAD_END) + FORM_HEAD_END.length;
}

/** The file's bytes alone: at this scale the form around them would outweigh them. */
function payloadBytes(request: HttpRequest, firstPiece: Uint8Array | undefined): number {
  const length = request.body?.length ?? 0;
  if (request.method === 'PATCH') return length;
  return firstPiece && isForm(request) ? length - formHeadBytes(firstPiece) - FORM_TAIL_BYTES : 0;
}

function parse(request: HttpRequest, body: Buffer, timing: Pick<Arrived, 'leftAt' | 'isOvertime'>): Arrived {
  const { method, path, headers } = request;
  const arrived = { method, path, offset: Number(headers?.['upload-offset']), ...timing, bytes: body };
  if (!isForm(request)) return { ...arrived, fields: path === '/v1/uploads' && JSON.parse(body.toString()) };
  const headBytes = formHeadBytes(body);
  const fields = [...body.toString('utf8', 0, headBytes).matchAll(FORM_FIELD)].map((match) => match.slice(1));
  return {
    ...arrived,
    fields: Object.fromEntries(fields),
    bytes: body.subarray(headBytes, -FORM_TAIL_BYTES),
  };
}

/** One request. It tells the app how far it got by the same rules as the real transport. */
class Exchange {
  readonly outcome = Promise.withResolvers<HttpResponse>();
  readonly #transport: SimulatedTransport;
  readonly #life: Life;
  readonly #around: Surroundings;
  readonly #request: HttpRequest;
  #fate: Fate & { fault?: string } = {};
  #payloadBytes = 0;
  #hasLeft = false;
  #isOver = false;
  #callOffInstead: (() => void) | undefined;

  constructor(transport: SimulatedTransport, life: Life, around: Surroundings, request: HttpRequest) {
    this.#transport = transport;
    this.#life = life;
    this.#around = around;
    this.#request = request;
    request.signal?.addEventListener('abort', this.#onAbort);
    const session = around.server.sessionAt(request.path);
    if (session && request.method === 'DELETE') session.wasGivenUp = true;
    const offset = Number(request.headers?.['upload-offset']);
    if (session && !session.end && offset < session.confirmed)
      life.world.fail(
        'confirmed bytes stay',
        `${session.id} is sent from ${offset} of ${session.confirmed} confirmed`,
      );
    this.#send().catch((error: unknown) => this.#fail(error));
  }

  async #send(): Promise<void> {
    const life = this.#life;
    const { body } = this.#request;
    if (!body || body instanceof Uint8Array) {
      if (this.#connect(body)) this.#leave(Buffer.from(body ?? []));
      return;
    }
    const pieces: Uint8Array[] = [];
    let left = body.length;
    for await (const piece of body.pieces) {
      if (this.#isOver || !life.isAlive || (pieces.length === 0 && !this.#connect(piece))) return;
      pieces.push(piece);
      left -= piece.length;
      if (left === 0) this.#leave(Buffer.concat(pieces));
      else if (this.#fate.stops === 'mid-body' && life.world.chance(0.6)) this.#giveInstead(this.#latency());
      if (left > 1 && this.#callOffInstead === undefined) await life.wait(life.world.span(this.#latency()));
    }
  }

  #connect(firstPiece: Uint8Array | undefined): boolean {
    const { world } = this.#life;
    this.#payloadBytes = payloadBytes(this.#request, firstPiece);
    this.#transport.bytesInFlight += this.#payloadBytes;
    if (this.#transport.bytesInFlight > LIMITS.inFlight)
      world.fail('bytes in flight', `${this.#transport.bytesInFlight} bytes are on their way`);
    this.#fate = this.#around.network.fateOf(this.#request, this.#payloadBytes);
    world.log?.(`  > ${this.#label()}${this.#fate.fault ? `  [${this.#fate.fault}]` : ''}`);
    if (this.#fate.stops === 'unconnected') this.#giveInstead(this.#latency());
    return this.#fate.stops !== 'unconnected';
  }

  /** From here on the request goes its way, even if the app gives it up or dies. */
  #leave(body: Buffer): void {
    const life = this.#life;
    const { world } = life;
    const { server, network } = this.#around;
    const { stops, instead, insteadAfterMs, handlingMs = 0, answerMs = 0, losesSession } = this.#fate;
    this.#hasLeft = true;
    if (stops || insteadAfterMs !== undefined) this.#giveInstead(insteadAfterMs ?? this.#latency());
    if (stops) return;
    const arrived = parse(this.#request, body, {
      leftAt: world.now,
      isOvertime: this.#fate.fault === 'overtime',
    });
    world.after(this.#latency(), () => {
      if (losesSession && arrived.path.endsWith('/complete')) server.lose(server.sessionAt(arrived.path));
      const handle = server.begin(arrived);
      if (arrived.method === 'POST') for (const other of network.overdue) if (world.chance(0.5)) other();
      let isFinished = false;
      const finish = (): void => {
        if (isFinished) return;
        isFinished = true;
        network.overdue.delete(finish);
        const answer = handle();
        if (instead) this.#giveInstead(this.#latency());
        else world.after(answerMs + this.#latency(), () => this.#hear(answer));
      };
      if (handlingMs === 0) return finish();
      if (arrived.isOvertime) world.after(SERVER_TIME_LIMIT_MS, () => network.overdue.add(finish));
      world.after(handlingMs, finish);
    });
    if (arrived.method !== 'GET') life.mayCrash('as a request leaves');
  }

  #giveInstead(delayMs: number): void {
    const { instead } = this.#fate;
    const isSilent = instead === 'silence';
    const silenceMs = Math.max(SILENCE_MS, this.#request.answerTimeoutMs ?? 0);
    this.#callOffInstead ??= this.#life.after(isSilent ? silenceMs : delayMs, () => {
      if (typeof instead === 'object') return this.#answer(instead);
      const facts = {
        failure: isSilent ? 'stalled' : 'network',
        host: HOST,
        mayHaveArrived: this.#hasLeft,
      } as const;
      this.#fail(new TransportError(String(instead), facts));
    });
  }

  #hear({ status, json, file, session, offset = 0 }: Answer): void {
    if (this.#isOver || !this.#life.isAlive) return;
    if (session)
      Object.assign(session, { confirmed: Math.max(session.confirmed, offset), heardBy: this.#life });
    if (file) {
      file.wasHeard = true;
      this.#around.storage.onceSaved(() => (file.isOnRecord = true));
    }
    this.#answer({ status, headers: {}, text: json ? JSON.stringify(json) : '' });
  }

  #answer(response: HttpResponse): void {
    this.#life.world.log?.(`  < ${this.#label()}: ${response.status} ${summaryOf(response.text)}`);
    this.#end();
    this.outcome.resolve(response);
  }

  readonly #onAbort = (): void => this.#fail(this.#request.signal?.reason);

  #fail(error: unknown): void {
    if (this.#isOver || !this.#life.isAlive) return;
    this.#life.world.log?.(`  < ${this.#label()}: ${String(error)}`);
    this.#end();
    this.outcome.reject(error);
  }

  #end(): void {
    this.#isOver = true;
    this.#transport.bytesInFlight -= this.#payloadBytes;
    this.#callOffInstead?.();
    this.#request.signal?.removeEventListener('abort', this.#onAbort);
  }

  #latency(): number {
    return this.#life.world.between(1, this.#around.network.latencyMs);
  }

  #label(): string {
    const { method, path, headers } = this.#request;
    const bytes = this.#payloadBytes > 0 ? ` ${headers?.['upload-offset'] ?? 0}+${this.#payloadBytes}` : '';
    return `${method} ${path.replace(/&folder=.*/, '')}${bytes}`;
  }
}

function summaryOf(text: string): string {
  return [...text.matchAll(/"(?:id|message|offset|free)":"?([^",}]+)/g)].map((match) => match[1]).join(' ');
}

export class SimulatedTransport implements Transport {
  readonly host = HOST;
  readonly roundTripMs: number;
  bytesInFlight = 0;
  readonly #life: Life;
  readonly #around: Surroundings;

  constructor(life: Life, around: Surroundings) {
    this.#life = life;
    this.#around = around;
    this.roundTripMs = around.network.latencyMs;
  }

  async send(request: HttpRequest): Promise<HttpResponse> {
    if (!this.#life.isAlive) return new Promise(() => {});
    request.signal?.throwIfAborted();
    return new Exchange(this, this.#life, this.#around, request).outcome.promise;
  }

  receive(request: HttpRequest): Promise<HttpResponse> {
    return this.send(request);
  }

  async close(): Promise<void> {}
}
