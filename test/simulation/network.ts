import type { HttpRequest, HttpResponse } from '../../app/main/s5w/transport.ts';
import type { World } from './world.ts';

/** The server's 30 s, less the longest way there. */
const LONGEST_HANDLING_MS = 29_800;

/** What becomes of one request. With nothing set, it is handled and answered at once. */
export interface Fate {
  /** How far the request gets, if not to the server. */
  stops?: 'unconnected' | 'mid-body' | 'after-body';
  /** What the app gets in place of the server's answer. */
  instead?: 'reset' | 'silence' | HttpResponse;
  /** That comes this long after the body has left, whatever the server is doing. Otherwise it waits for the server. */
  insteadAfterMs?: number;
  handlingMs?: number;
  answerMs?: number;
  /** The server runs out of time, makes no file and deletes the session. */
  losesSession?: boolean;
}

function page(status: number, headers: HttpResponse['headers'] = {}): HttpResponse {
  return { status, headers, text: '<html><body>Not from S5W</body></html>' };
}

function serverError(status: number): HttpResponse {
  return { status, headers: {}, text: JSON.stringify({ code: status, message: 'Server error' }) };
}

function lateness(world: World): number {
  return world.pick([
    0,
    world.span(LONGEST_HANDLING_MS),
    world.between(0, LONGEST_HANDLING_MS),
    LONGEST_HANDLING_MS,
  ]);
}

function turnedAway(world: World, instead: Fate['instead']): Fate {
  return { stops: world.pick(['mid-body', 'after-body'] as const), instead };
}

function unheard(world: World, instead: Fate['instead']): Fate {
  return { instead, insteadAfterMs: world.span(3000), handlingMs: lateness(world) };
}

export const FAULTS = {
  'never arrives': () => ({ stops: 'unconnected', instead: 'reset' }),
  cut: (world) => turnedAway(world, 'reset'),
  'answer lost': (world) => unheard(world, 'reset'),
  silent: (world) => (world.chance(0.5) ? turnedAway(world, 'silence') : unheard(world, 'silence')),
  'handled late': (world) => ({ handlingMs: lateness(world) }),
  'answered late': (world) => ({ answerMs: lateness(world) }),
  'proxy error': (world) => world.pick([turnedAway, unheard])(world, page(world.pick([500, 502, 503, 504]))),
  'server error': (world) => ({
    stops: world.pick(['after-body', undefined] as const),
    instead: serverError(world.pick([500, 503])),
  }),
  'server timeout': (world) => ({ ...unheard(world, serverError(504)), losesSession: world.chance(0.5) }),
  throttled: (world) => {
    const retryAfter = { 'retry-after': String(world.span(40)) };
    return turnedAway(world, world.pick([page(429), page(429, retryAfter), page(503, retryAfter)]));
  },
  'login page': (world) => turnedAway(world, page(world.pick([200, 302]))),
} satisfies Record<string, (world: World) => Fate>;

export type Fault = keyof typeof FAULTS;

/** The way to the server, and the proxy on it. */
export class Network {
  faults: Fault[] = [];
  /** Of a fault, for a request that only reads and for one that changes something. */
  faultChance = { reading: 0, writing: 0 };
  outage: Fault | undefined;
  /** For a file's bytes in one request. */
  bodyLimit = Infinity;
  isBodyLimitLifted = false;
  /** The server's owner has raised its 30 s limit. */
  allowsOvertime = false;
  failedListings = 0;
  /** Handlers that are past 30 s. Each may end just as the next request comes, when it does most harm. */
  readonly overdue = new Set<() => void>();
  onRequest: () => void = () => {};
  readonly latencyMs: number;
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
    this.latencyMs = world.pick([2, 20, 100]);
  }

  fateOf({ method, path }: HttpRequest, payloadBytes: number): Fate & { fault?: string } {
    const world = this.#world;
    this.onRequest();
    const isHit = world.chance(this.faultChance[method === 'GET' ? 'reading' : 'writing']);
    const fault = this.outage ?? (isHit ? world.pick(this.faults) : undefined);
    if (payloadBytes > this.bodyLimit && !this.isBodyLimitLifted && !this.outage)
      return { fault: 'too large', ...turnedAway(world, world.chance(0.8) ? page(413) : 'reset') };
    if (!fault) return {};
    if (path.startsWith('/v1/files?')) this.failedListings += 1;
    if (this.allowsOvertime && method === 'POST' && !this.outage && world.chance(0.5))
      return { fault: 'overtime', ...unheard(world, page(504)), handlingMs: world.between(30_000, 90_000) };
    return { fault, ...FAULTS[fault](world) };
  }
}
