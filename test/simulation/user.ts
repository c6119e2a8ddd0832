import type { Action, Upload } from '../../app/shared/upload.ts';
import type { App } from './app.ts';
import { DRIVE, versionOf, type Original } from './disk.ts';
import { FOLDER, MARKS } from './server.ts';
import { LIMITS, type World } from './world.ts';

const NAMES = ['a.bin', 'a.bin', 'photo.jpg', 'photo.png', 'README', 'notes.txt', '50%_off; "é".dat'];
const DESTINATION = { connectionId: 'home', folder: FOLDER };

export interface Drop {
  paths: string[];
  originals: Original[];
  /** When it was first offered to the app. */
  offeredAt?: number;
  isAccepted?: boolean;
  /** When the last drop or report of a watch that was accepted was made. */
  renewedAt?: number;
  /** For a stream, which is offered once. */
  stream?: { breaks: boolean };
}

/** No byte is zero, so padding always shows. */
export function someBytes(world: World, size = someSize(world)): Buffer {
  const bytes = Buffer.alloc(size);
  for (let at = 1; at < size; at += 1) bytes[at] = world.between(1, 255);
  return bytes.fill(world.pick(Object.values(MARKS)), 0, Math.min(1, size));
}

function someSize(world: World): number {
  const { smallFile, singleRequest, inFlight } = LIMITS;
  if (world.chance(0.5)) return world.between(singleRequest + 1, inFlight - 10);
  return world.chance(0.5) ? world.between(0, smallFile) : world.between(smallFile + 1, singleRequest);
}

/** Has files, drops them, presses buttons, and remembers what the app accepted. */
export class User {
  readonly drops: Drop[] = [];
  /** The rows that were ever asked to cancel. */
  readonly cancels: Upload[] = [];
  /** Files that a cancelled row showed, before it was retried. */
  readonly toldOfAtCancel = new Set<string>();
  readonly #cleared: Upload[] = [];
  readonly #app: App;
  readonly #world: World;
  readonly #twinChance: number;

  constructor(app: App) {
    this.#app = app;
    this.#world = app.world;
    const world = app.world;
    this.#twinChance = world.pick([0, 0.3, 0.9]);
    for (let count = world.pick([1, 1, 1, 2]); count > 0; count -= 1) this.#planFiles();
    if (world.chance(0.15)) this.#planStream();
  }

  get originals(): Original[] {
    return this.drops.flatMap(({ originals }) => originals);
  }

  /** A watched folder reports its files as `changed`. */
  drop(drop: Drop, how: 'dropped' | 'changed' = 'dropped'): void {
    const { process } = this.#app;
    if (!process || (drop.stream && drop.offeredAt !== undefined)) return;
    const world = this.#world;
    const { paths, stream, originals } = drop;
    const { now } = world;
    this.#app.command(
      (queue, life) => {
        world.log?.(`USER ${how}: ${stream ? 'a stream' : paths.join(', ')}`);
        drop.offeredAt ??= world.now;
        const place = { destination: DESTINATION, isPublic: false };
        if (!stream && how === 'changed') return queue.addChanged({ paths, ...place });
        if (!stream) return queue.commands['queue.add']({ paths, ...place });
        const [{ name, versions }] = originals as [Original];
        const bytes = versions[0]?.bytes as Buffer;
        async function* pieces(): AsyncGenerator<Uint8Array> {
          for (let at = 0; at < bytes.length; at += 20) {
            await life.wait(world.span(2000));
            yield bytes.subarray(at, at + 20);
          }
          if (stream?.breaks) throw new Error('the producer died');
        }
        return queue.addStream({ name, size: bytes.length, destination: DESTINATION }, pieces());
      },
      () => {
        drop.isAccepted ||= how === 'dropped' || Boolean(stream);
        // A watch leaves out what is missing, and reports it again once the drive is back.
        if (how === 'dropped' || !paths[0]?.startsWith(DRIVE)) drop.renewedAt = now;
      },
    );
  }

  /** On the given rows, or else on all. */
  act(action: Action, uploads?: Upload[]): void {
    const ids = uploads?.map(({ id }) => id);
    this.#app.command((queue) => {
      this.#world.log?.(`USER: ${action} ${ids?.map((id) => `#${id}`).join(' ') ?? 'all'}`);
      if (action === 'cancel') this.cancels.push(...(uploads ?? []));
      for (const { state } of action === 'retry' ? this.#app.uploads() : [])
        if (state.kind === 'cancelled' && state.file) this.toldOfAtCancel.add(state.file.id);
      return queue.commands['queue.act']({ action, ids });
    });
  }

  clearFinished(): void {
    const finished = this.#app.uploads().filter(({ state }) => ['done', 'skipped'].includes(state.kind));
    this.#cleared.push(...finished);
    this.act('remove', finished);
  }

  /** The queue's rows, and those that were cleared from it. A crash can undo a clearing, so a row's last state counts. */
  withCleared(uploads: Upload[]): Upload[] {
    const seen = [...this.#cleared, ...uploads];
    const isSameRow = (one: Upload, other: Upload): boolean =>
      one.path === other.path && (one.id === other.id || one.batchId === other.batchId);
    const cleared = this.#cleared.filter(
      (one, at) => !seen.slice(at + 1).some((later) => isSameRow(one, later)),
    );
    return [...cleared, ...uploads];
  }

  #planFiles(): void {
    const world = this.#world;
    const { files, server } = this.#app;
    const folder = `${world.chance(0.3) ? DRIVE : '/home'}/drop${this.drops.length}`;
    const isCrowd = world.chance(0.02);
    const isFolder = !isCrowd && world.chance(0.3);
    const first = files.originals.length;
    const crowdName = world.pick(NAMES);
    for (let count = isCrowd ? 12 : world.pick([1, 1, 2, 2, 3]); count > 0; count -= 1) {
      const model = world.chance(this.#twinChance) ? world.pick(files.originals) : undefined;
      const name = isCrowd ? crowdName : model && world.chance(0.7) ? model.name : world.pick(NAMES);
      const bytes = model?.versions[0]?.bytes ?? someBytes(world, isCrowd ? world.between(2, 28) : undefined);
      const path = isFolder ? `${folder}/${name}` : `${folder}/${count}/${name}`;
      if (files.originals.some((original) => original.path === path)) continue;
      files.create(path, bytes, world.pick([0, 60_000]));
      world.log?.(`FILE ${path}: ${bytes.length} bytes, ${versionOf(bytes).hash.slice(0, 6)}`);
      if (world.chance(0.08)) server.store(name, FOLDER, bytes);
      if (world.chance(0.05)) server.store('unrelated.bin', world.pick([FOLDER, null]), bytes);
    }
    const originals = files.originals.slice(first);
    this.drops.push({ paths: isFolder ? [folder] : originals.map(({ path }) => path), originals });
  }

  #planStream(): void {
    const world = this.#world;
    const model = world.chance(0.3) ? world.pick(this.originals) : undefined;
    const version = versionOf(model?.versions[0]?.bytes ?? someBytes(world));
    const original = { path: '-', name: model?.name ?? world.pick(NAMES), versions: [version] };
    world.log?.(`STREAM ${original.name}: ${version.bytes.length} bytes, ${version.hash.slice(0, 6)}`);
    this.drops.push({ paths: [], originals: [original], stream: { breaks: world.chance(0.1) } });
  }
}
