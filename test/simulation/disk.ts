import { hash } from 'node:crypto';
import { basename } from 'node:path';
import type { Disk, FileFacts } from '../../app/main/pipeline/disk.ts';
import { FileChangedError } from '../../app/main/s5w/errors.ts';
import type { Life } from './life.ts';
import type { World } from './world.ts';

/** What lies below this is on a drive that can be unplugged. */
export const DRIVE = '/media/drive';
/** As on Linux, two writes within one tick get the same time. */
const TICK_MS = 4;

export interface Version {
  bytes: Buffer;
  hash: string;
  /** When another took its place. */
  until: number;
}

/** A file or a stream, with all that it has ever held. */
export interface Original {
  path: string;
  name: string;
  versions: Version[];
}

interface Inode {
  number: number;
  bytes: Buffer;
  changedAt: number;
}

export function versionOf(bytes: Buffer): Version {
  return { bytes, hash: hash('sha256', bytes), until: Infinity };
}

function systemError(code: string, syscall: string, path?: string): Error {
  return Object.assign(new Error(`${code}: ${syscall} ${path ?? ''}`), { code, syscall, path });
}

export class LocalFiles {
  readonly originals: Original[] = [];
  isPlugged = true;
  /** Each time the drive was unplugged. */
  readonly unpluggedAt: number[] = [];
  readonly #world: World;
  readonly #inodes = new Map<string, Inode>();
  #driveNumber = 2;
  #lastInode = 0;

  constructor(world: World) {
    this.#world = world;
  }

  create(path: string, bytes: Buffer, ageMs: number): void {
    this.originals.push({ path, name: basename(path), versions: [versionOf(bytes)] });
    this.#inodes.set(path, { number: (this.#lastInode += 1), bytes, changedAt: this.#tick() - ageMs });
  }

  /** Who has the file open sees a write `in place`, and goes on reading the old bytes of one that is `replaced`. */
  write({ path, versions }: Original, bytes: Buffer, how: 'in place' | 'replaced'): void {
    const version = versionOf(bytes);
    this.#world.log?.(`FILE ${path} ${how}: ${bytes.length} bytes, ${version.hash.slice(0, 6)}`);
    (versions.at(-1) as Version).until = this.#world.now;
    versions.push(version);
    const written = { bytes, changedAt: this.#tick() };
    if (how === 'in place') Object.assign(this.#inodes.get(path) as Inode, written);
    else this.#inodes.set(path, { number: (this.#lastInode += 1), ...written });
  }

  unplug(): void {
    this.isPlugged = false;
    this.unpluggedAt.push(this.#world.now);
  }

  plugIn(): void {
    if (this.#world.chance(0.5)) this.#driveNumber += 1;
    this.isPlugged = true;
  }

  diskOf(life: Life): Disk {
    const access = (): Promise<void> => life.wait(this.#world.span(30) - 1);
    return {
      stat: async (location) => access().then(() => this.#facts(String(location), 'stat')),
      list: async (location) => {
        await access();
        const folder = String(location);
        this.#facts(folder, 'scandir');
        const names = this.#pathsBelow(folder).map(
          (path) => path.slice(folder.length + 1).split('/')[0] ?? '',
        );
        return [...new Set(names)].map((name) => ({ name, isLink: false }));
      },
      open: async (location) => {
        await access();
        const path = String(location);
        const facts = this.#facts(path, 'open');
        return { facts, size: facts.size, read: this.#reader(path, access), close: async () => {} };
      },
    };
  }

  #reader(path: string, access: () => Promise<void>): (start: number, end: number) => AsyncIterable<Buffer> {
    const inode = this.#inodes.get(path) as Inode;
    const { unpluggedAt } = this;
    const unpluggings = unpluggedAt.length;
    const pieceBytes = this.#world.between(10, 50);
    return async function* (start, end) {
      for (let at = start; at < end; at += pieceBytes) {
        await access();
        if (path.startsWith(DRIVE) && unpluggedAt.length > unpluggings) throw systemError('EIO', 'read');
        const pieceEnd = Math.min(end, at + pieceBytes);
        if (pieceEnd > inode.bytes.length) throw new FileChangedError('the file ended early');
        yield inode.bytes.subarray(at, pieceEnd);
      }
    };
  }

  #facts(path: string, syscall: string): FileFacts {
    const isOnDrive = path.startsWith(DRIVE);
    const inode = this.#inodes.get(path);
    if ((isOnDrive && !this.isPlugged) || (!inode && this.#pathsBelow(path).length === 0))
      throw systemError('ENOENT', syscall, path);
    const device = String(isOnDrive ? this.#driveNumber : 1);
    if (!inode) return { kind: 'folder', size: 0, device, fingerprint: path, changedAt: 0 };
    const { number, bytes, changedAt } = inode;
    const fingerprint = `${device}:${number}:${bytes.length}:${changedAt}`;
    return { kind: 'file', size: bytes.length, device, fingerprint, changedAt };
  }

  #pathsBelow(folder: string): string[] {
    return [...this.#inodes.keys()].filter((path) => path.startsWith(`${folder}/`));
  }

  #tick(): number {
    return this.#world.now - (this.#world.now % TICK_MS);
  }
}
