import type { App } from './app.ts';
import { DRIVE, type Version } from './disk.ts';
import { FAULTS, type Fault } from './network.ts';
import { FOLDER, type ServerSession } from './server.ts';
import { someBytes, type User } from './user.ts';
import { LIMITS, type World } from './world.ts';

const LONGEST_TROUBLE_MS = 60_000;
const TOKEN_REFUSALS: [number, string][] = [
  [401, 'Access token is invalid'],
  [403, 'Access token has expired'],
  [403, 'Access token is disabled'],
];

/** A trouble that lasts gives what mends it. */
type Trouble = (app: App, user: User, world: World) => (() => void) | void;

function during<Target, Key extends keyof Target>(target: Target, key: Key, value: Target[Key]): () => void {
  const usual = target[key];
  target[key] = value;
  return () => (target[key] = usual);
}

function openSession({ server, world }: App): ServerSession | undefined {
  return world.pick(server.sessions.filter(({ end, completing }) => !end && completing.length === 0));
}

function onSomeRow(action: 'pause' | 'resume' | 'cancel' | 'retry' | 'send-next' | 'check-again'): Trouble {
  return (app, user, world) => {
    const uploads = app.uploads().filter(() => world.chance(0.6));
    user.act(action, uploads);
    if (action === 'pause') return () => user.act('resume', uploads);
    if (action === 'cancel' && world.chance(0.3)) return () => user.act('retry', uploads);
    return undefined;
  };
}

function pace(limit: number | null, paused: boolean): Trouble {
  return (app) => {
    app.command((queue) => queue.setPace({ limit, paused }));
    return () => app.command((queue) => queue.setPace({ limit: null, paused: false }));
  };
}

const TROUBLES = {
  outage: ({ network }, _, world) =>
    during(network, 'outage', world.pick(['never arrives', 'login page'] as const)),
  'broken listing': ({ server }) => during(server, 'isListingBroken', true),
  'full server disk': ({ server }) => during(server, 'isDiskFull', true),
  'public folder': ({ server }) => during(server, 'isFolderPublic', true),
  'tight quota': ({ server }, _, world) => during(server, 'quota', server.used + world.between(0, 80)),
  'refused token': (app, _, world) => {
    const mend = during(app.server, 'tokenRefusal', world.pick(TOKEN_REFUSALS));
    return () => {
      mend();
      if (world.chance(0.5)) app.replaceToken();
    };
  },
  'new token': (app) => app.replaceToken(),
  'expired session': (app) => app.server.lose(openSession(app)),
  'power cut on the server': (app) => {
    const session = openSession(app);
    if (session?.staged.length) session.isZeroPadded = true;
  },
  'namesakes of others': ({ server }, user, world) => {
    const { name, versions } = world.pick(user.originals);
    const { bytes } = versions[0] as Version;
    // The same type and size, so that only the hash tells them from ours.
    for (let count = world.pick([1, 1, 2, 10]); count > 0; count -= 1)
      server.store(name, FOLDER, someBytes(world, Math.max(6, bytes.length)).fill(bytes[0] ?? 1, 0, 1));
  },
  'changed file': ({ files }, user, world) => {
    const original = world.pick(files.originals);
    if (!files.isPlugged && original.path.startsWith(DRIVE)) return;
    const earlier = world.pick(original.versions).bytes;
    const bytes = world.pick([someBytes(world), someBytes(world, earlier.length), earlier]);
    files.write(original, bytes, world.pick(['in place', 'replaced'] as const));
    const drop = user.drops.find(({ originals }) => originals.includes(original));
    if (drop && world.chance(0.3)) user.drop(drop, world.pick(['dropped', 'changed'] as const));
  },
  'unplugged drive': ({ files }) => {
    files.unplug();
    return () => files.plugIn();
  },
  'full local disk': ({ storage }) => during(storage, 'isFull', true),
  crash: (app) => app.process?.life.end('CRASH'),
  quit: (app) => app.quit(),
  pause: onSomeRow('pause'),
  cancel: onSomeRow('cancel'),
  retry: onSomeRow('retry'),
  'send next': onSomeRow('send-next'),
  'check again': onSomeRow('check-again'),
  'clear finished': (_, user) => user.clearFinished(),
  'pause all': pace(null, true),
  'speed limit': pace(40, false),
  wake: (app) => app.command((queue) => queue.commands['queue.wake']({})),
  'the same drop again': (_, user, world) => user.drop(world.pick(user.drops)),
  'a watch fires': (_, user, world) => user.drop(world.pick(user.drops), 'changed'),
} satisfies Record<string, Trouble>;

type TroubleName = keyof typeof TROUBLES;

/** Makes things go wrong until `stop`. Each seed has only some kinds of trouble, so that rare ones meet each other. */
export class Troubles {
  readonly begun = new Set<TroubleName>();
  readonly #app: App;
  readonly #user: User;
  readonly #mends = new Map<TroubleName, () => void>();
  #isOver = false;

  constructor(app: App, user: User) {
    this.#app = app;
    this.#user = user;
    const { world, network, storage } = app;
    const some = <Name>(all: object, most: number): Name[] =>
      Array.from({ length: world.between(1, most) }, () => world.pick(Object.keys(all)) as Name);
    network.faults = some<Fault>(FAULTS, 4);
    network.faultChance = { reading: world.pick([0, 0.05, 0.2]), writing: world.pick([0.05, 0.15, 0.4]) };
    if (world.chance(0.1)) network.bodyLimit = world.between(LIMITS.minChunk - 2, LIMITS.singleRequest);
    network.allowsOvertime = world.chance(0.05);
    app.crashChance = world.pick([0, 0, 0.005, 0.02]);
    storage.fullChance = world.pick([0, 0, 0, 0.015]);
    storage.onFull = () => this.#begin('full local disk');

    const names = some<TroubleName>(TROUBLES, 5);
    // Troubles that strike just after a request meet uploads under way; most of the time, all are waiting.
    const strikeChance = world.pick([0.05, 0.15, 0.3]);
    let strikesLeft = 12;
    network.onRequest = () => {
      if (this.#isOver || !world.chance(strikeChance) || (strikesLeft -= 1) < 0) return;
      const delayMs = world.span(world.pick([4 * network.latencyMs, 4 * network.latencyMs, 30_000]));
      world.after(delayMs, () => this.#begin(world.pick(names)));
    };
    if (world.chance(0.2)) this.#begin(world.pick(names));
  }

  get isOver(): boolean {
    return this.#isOver;
  }

  stop(): void {
    const { world, network, storage } = this.#app;
    world.log?.('THE FAULTS STOP');
    this.#isOver = true;
    network.faultChance = { reading: 0, writing: 0 };
    this.#app.crashChance = storage.fullChance = 0;
    for (const mend of this.#mends.values()) mend();
  }

  #begin(name: TroubleName): void {
    const { world } = this.#app;
    if (this.#isOver || this.#mends.has(name)) return;
    world.log?.(`TROUBLE: ${name}`);
    this.begun.add(name);
    const mend = (TROUBLES[name] as Trouble)(this.#app, this.#user, world);
    if (!mend) return;
    const end = (): void => {
      world.log?.(`MENDED: ${name}`);
      callOff();
      this.#mends.delete(name);
      mend();
    };
    const callOff = world.after(
      world.pick([world.span(LONGEST_TROUBLE_MS), world.between(1, LONGEST_TROUBLE_MS)]),
      end,
    );
    this.#mends.set(name, end);
  }
}
