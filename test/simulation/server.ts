import { hash } from 'node:crypto';
import { correctedName, nameCandidates, splitExtension } from '../../app/main/local-server/names.ts';
import { LIMITS, type World } from './world.ts';

export const FOLDER = 'inbox';
/** The first byte of a file tells the server what it is. */
export const MARKS = { png: 0x89, text: 0x54, binary: 0x01 };

export interface Arrived {
  method: string;
  path: string;
  offset: number;
  /** The JSON, or the fields of a form. */
  fields: { name: string; folder?: string; size?: number; sha256?: string };
  bytes: Buffer;
  leftAt: number;
  /** The handler takes longer than the usual limit allows. */
  isOvertime: boolean;
}

export interface Answer {
  status: number;
  json?: object;
  /** What the client learns if this reaches it. */
  file?: ServerFile;
  session?: ServerSession;
  offset?: number;
}

export interface ServerFile {
  id: string;
  name: string;
  folder: string | null;
  content: { size: number; mime: string; extension: string; hash: string };
  sentName: string;
  /** Set when the app made it. */
  request?: Pick<Arrived, 'leftAt' | 'isOvertime'> & { isZeroPadded?: boolean };
  wasHeard?: boolean;
  /** The app heard of it, and neither a crash nor a full disk kept it from saving that. */
  isOnRecord?: boolean;
}

export interface ServerSession {
  id: string;
  name: string;
  folder: string | null;
  size: number;
  sha256: string | undefined;
  staged: Buffer;
  startedAt: number;
  /** The highest offset that reached the app in an answer. */
  confirmed: number;
  completing: Arrived[];
  isZeroPadded?: boolean;
  /** The app asked to delete it, whether or not that got here. */
  wasGivenUp?: boolean;
  heardBy?: { isAlive: boolean };
  end?: { how: 'completed' | 'aborted' | 'lost' | 'refused'; at: number };
}

const refusal = (status: number, message: string): Answer => ({ status, json: { code: status, message } });
const NO_UPLOAD = refusal(404, 'Upload does not exist or has expired');

function typeOf(bytes: Buffer, name: string): { mime: string; extension: string } {
  const { extension } = splitExtension(name);
  if (bytes.length === 0) return { mime: 'application/x-empty', extension };
  if (bytes[0] === MARKS.png) return { mime: 'image/png', extension: 'png' };
  if (bytes[0] === MARKS.text) return { mime: 'text/plain', extension: extension || 'txt' };
  return { mime: 'application/octet-stream', extension };
}

export function storedNameOf(name: string, bytes: Buffer): string {
  return correctedName(name, typeOf(bytes, name).extension);
}

function shown({ id, name, folder, content }: ServerFile): object {
  return { id, name, folder, content };
}

/** S5W's rules for one bucket with one folder, and a record of what was done to it. */
export class Server {
  readonly files: ServerFile[] = [];
  /** Those that have ended too. */
  readonly sessions: ServerSession[] = [];
  quota = 1e6;
  tokenRefusal: [number, string] | undefined;
  isDiskFull = false;
  isListingBroken = false;
  isFolderPublic = false;
  readonly #world: World;
  readonly #pageSize: number;
  readonly #bytes = new Map<string, Buffer>();
  #lastFile = 0;

  constructor(world: World) {
    this.#world = world;
    this.#pageSize = world.pick([3, 8, 100, 100]);
  }

  get used(): number {
    const sizes = new Map(this.files.map(({ content }) => [content.hash, content.size]));
    return [...sizes.values()].reduce((sum, size) => sum + size, 0);
  }

  sessionAt(path: string): ServerSession | undefined {
    return this.sessions.find(({ id }) => id === path.split('/')[3]);
  }

  lose(session: ServerSession | undefined): void {
    if (session) this.#end(session, 'lost');
  }

  /** Gives the rest of the handler's work, which may run much later. */
  begin(request: Arrived): () => Answer {
    const { tokenRefusal } = this;
    if (tokenRefusal) return () => refusal(...tokenRefusal);
    if (!request.path.endsWith('/complete')) return () => this.#handle(request);
    const session = this.sessionAt(request.path);
    if (!session || session.end) return () => NO_UPLOAD;
    if (session.staged.length < session.size) return () => refusal(409, 'Upload is not finished');
    const running = session.completing;
    if (running.some(({ isOvertime }) => !isOvertime))
      this.#world.fail('one complete at a time', `two run for ${session.id}`);
    running.push(request);
    return () => {
      const answer = this.#complete(session, request);
      running.splice(running.indexOf(request), 1);
      this.#end(session, answer.file ? 'completed' : 'refused');
      return answer;
    };
  }

  store(name: string, folder: string | null, bytes: Buffer, request?: ServerFile['request']): Answer {
    const content = { size: bytes.length, hash: hash('sha256', bytes), ...typeOf(bytes, name) };
    const deduplicated = this.files.some((file) => file.content.hash === content.hash);
    const overQuota = deduplicated ? undefined : this.#overQuota(content.size);
    if (overQuota) return overQuota;
    const freeName = nameCandidates(storedNameOf(name, bytes)).find(
      (candidate) => !this.files.some((file) => file.folder === folder && file.name === candidate),
    );
    if (freeName === undefined) return refusal(409, 'Could not pick a free name for this file');
    const file = {
      id: `f${(this.#lastFile += 1)}`,
      name: freeName,
      sentName: name,
      folder,
      content,
      request,
    };
    this.files.push(file);
    this.#bytes.set(content.hash, bytes);
    this.#world.log?.(
      `STORED ${file.id} "${freeName}" ${content.hash.slice(0, 6)}${request ? '' : ' (not ours)'}`,
    );
    return { status: 201, json: { ...shown(file), deduplicated }, file };
  }

  #handle(request: Arrived): Answer {
    const { method, fields } = request;
    const [path = '', query] = request.path.split('?');
    const [, , collection, id] = path.split('/');
    if (collection === 'check') {
      const bytes = { free: Math.max(0, this.quota - this.used) };
      return { status: 200, json: { bucket: { id: 'b', name: 'bucket' }, access: { id: 2 }, bytes } };
    }
    if (collection === 'folders') return { status: 200, json: { name: id, public: this.isFolderPublic } };
    if (collection === 'uploads') return id ? this.#onSession(request) : this.#start(request);
    if (method === 'DELETE') return this.#deleteFile(id);
    if (method === 'GET') return this.#list(new URLSearchParams(query));
    const { name, folder = null } = fields;
    return this.store(name, folder, request.bytes, request);
  }

  #list(query: URLSearchParams): Answer {
    if (this.isListingBroken) return refusal(500, 'Internal server error');
    const search = (query.get('search') ?? '').replaceAll('\\', '').toLowerCase();
    const found = this.files.filter(
      ({ folder, name }) => (folder ?? '') === query.get('folder') && name.toLowerCase().includes(search),
    );
    if (query.get('dir') !== 'asc') found.reverse();
    const current = Number(query.get('page'));
    const meta = { current, total: found.length, pages: Math.ceil(found.length / this.#pageSize) };
    const data = found.slice((current - 1) * this.#pageSize, current * this.#pageSize).map(shown);
    return { status: 200, json: { meta, data } };
  }

  #deleteFile(id: string | undefined): Answer {
    const file = this.files.find((one) => one.id === id);
    if (!file) return refusal(404, 'File does not exist');
    if (!file.request?.isZeroPadded || !file.wasHeard)
      this.#world.fail('deletes only what is wrong', `${file.id} was deleted`);
    this.files.splice(this.files.indexOf(file), 1);
    return { status: 204 };
  }

  #start(request: Arrived): Answer {
    const { name, folder = null, size = 0, sha256 } = request.fields;
    if (size === 0) return refusal(422, 'Validation failed');
    const known = this.files.some(({ content }) => content.hash === sha256) && this.#bytes.get(sha256 ?? '');
    if (known) {
      const made = this.store(name, folder, known, request);
      return made.file
        ? { ...made, json: { id: '', size, offset: size, chunkSize: 0, file: made.json } }
        : made;
    }
    const refused = this.isDiskFull ? refusal(507, 'Not enough disk space') : this.#overQuota(size);
    if (refused) return refused;
    const id = `s${this.sessions.length + 1}`;
    const empty = { staged: Buffer.alloc(0), confirmed: 0, completing: [] };
    const session = { id, name, folder, size, sha256, startedAt: request.leftAt, ...empty };
    this.sessions.push(session);
    return this.#receipt(201, session);
  }

  #onSession({ method, path, offset, bytes }: Arrived): Answer {
    const session = this.sessionAt(path);
    if (!session || session.end) return NO_UPLOAD;
    if (method === 'DELETE') {
      this.#end(session, 'aborted');
      return { status: 204 };
    }
    if (method === 'PATCH') {
      const held = session.staged.length;
      if (offset !== held)
        return refusal(409, `Chunk offset ${offset} does not continue this upload at ${held}`);
      if (held + bytes.length > session.size) return refusal(413, 'This chunk overruns the declared size');
      if (held + bytes.length < session.size && bytes.length < LIMITS.minChunk)
        return refusal(400, 'Chunk is too small');
      session.staged = Buffer.concat([session.staged, bytes]);
    }
    return this.#receipt(200, session);
  }

  #complete({ name, folder, staged, sha256, isZeroPadded = false }: ServerSession, request: Arrived): Answer {
    if (isZeroPadded && this.#world.chance(0.2)) return refusal(409, 'Upload data is incomplete');
    // The checksum is of the bytes as they came, so padding passes it.
    if (sha256 !== undefined && sha256 !== hash('sha256', staged))
      return refusal(422, 'Uploaded data does not match the declared checksum');
    const bytes = isZeroPadded ? Buffer.from(staged).fill(0, staged.length >> 1) : staged;
    return this.store(name, folder, bytes, { ...request, isZeroPadded });
  }

  #receipt(status: number, session: ServerSession): Answer {
    const { id, name, size } = session;
    const offset = session.staged.length;
    return {
      status,
      json: { id, name, size, offset, chunkSize: LIMITS.maxChunk, file: null },
      session,
      offset,
    };
  }

  #overQuota(size: number): Answer | undefined {
    const free = Math.max(0, this.quota - this.used);
    const message = `Bucket quota exceeded: this upload needs ${size} bytes, ${free} of ${this.quota} bytes are free`;
    return size > free ? refusal(413, message) : undefined;
  }

  #end(session: ServerSession, how: NonNullable<ServerSession['end']>['how']): void {
    if (!session.end) this.#world.log?.(`SESSION ${session.id} ${how}`);
    session.end ??= { how, at: this.#world.now };
  }
}
