import { basename } from 'node:path';
import type { BucketCheck, StoredFile } from '../../shared/entities.ts';
import { describeProblem, problem } from '../../shared/problem.ts';
import { localFileProblem } from '../pipeline/classify.ts';
import { abortable, sleep, systemClock } from '../pipeline/clock.ts';
import { effectiveImageOptions } from '../pipeline/images.ts';
import { completeTimeoutMs, LIMITS } from '../pipeline/limits.ts';
import { Link } from '../pipeline/link.ts';
import { nodeDisk } from '../pipeline/node-disk.ts';
import { bytesSource, hashSource, readBytes, type Source } from '../pipeline/source.ts';
import { StreamSource } from '../pipeline/stream-source.ts';
import { S5wApi } from '../s5w/api.ts';
import { needsPlainHttpConsent, parseAddress, parseToken } from '../s5w/endpoint.ts';
import { S5wError } from '../s5w/errors.ts';
import { HttpTransport } from '../s5w/http-transport.ts';
import { silentLogger } from '../s5w/logger.ts';
import type { UploadSession } from '../s5w/upload-session.ts';
import { ChunkedUpload, isPassing, pauseAfter, type ChunkedContext } from './chunked-upload.ts';
import {
  folderOf,
  requireWholeNumber,
  tuningOf,
  type Abortable,
  type ProgressOptions,
  type S5wConfig,
  type StartOptions,
  type Tuning,
  type UploadOptions,
} from './options.ts';
import { withTransferTimeout } from './transfer-timeout.ts';

type SessionOrId = UploadSession | string;
type Named = UploadOptions & { name: string };

function idOf(session: SessionOrId): string {
  return typeof session === 'string' ? session : session.id;
}

function endpointOf({ url, token, allowPlainHttp }: S5wConfig): { address: string; token: string } {
  try {
    const endpoint = { address: parseAddress(url), token: parseToken(token) };
    if (allowPlainHttp || !needsPlainHttpConsent(endpoint.address)) return endpoint;
  } catch (cause) {
    throw new S5wError(`url and token: ${(cause as Error).message}`, { cause });
  }
  throw new S5wError(
    `${describeProblem(problem('plain-http', { host: url }))} Use HTTPS, or set allowPlainHttp.`,
  );
}

async function withFile(path: string, use: (source: Source) => Promise<StoredFile>): Promise<StoredFile> {
  const file = await nodeDisk.open(path).catch((cause: unknown) => {
    throw new S5wError(describeProblem(localFileProblem(cause, path)), { cause });
  });
  try {
    if (file.facts.kind !== 'file') throw new S5wError(`${path} is not a regular file`);
    return await use(file);
  } finally {
    await file.close();
  }
}

/** Uploads to one bucket, one call per file. */
export class S5wClient {
  readonly #api: S5wApi;
  readonly #tuning: Tuning;
  readonly #context: ChunkedContext;

  constructor(config: S5wConfig) {
    const { logger = silentLogger } = config;
    this.#tuning = tuningOf(config);
    const { transferTimeout, connections } = this.#tuning;
    const transport = new HttpTransport({ ...endpointOf(config), logger });
    this.#api = new S5wApi(transferTimeout ? withTransferTimeout(transport, transferTimeout) : transport);
    const link = new Link(systemClock, LIMITS, () => transport.roundTripMs);
    this.#context = { api: this.#api, link, logger, connections, completeSettlesAt: new Map() };
  }

  async upload(path: string, options: UploadOptions): Promise<StoredFile> {
    folderOf(options);
    return withFile(path, (source) =>
      this.#send(source, { ...options, name: options.name ?? basename(path) }),
    );
  }

  /** A string is sent as UTF-8. */
  async uploadContent(content: Uint8Array | string, options: Named): Promise<StoredFile> {
    return this.#send(bytesSource(typeof content === 'string' ? Buffer.from(content) : content), options);
  }

  /** Uploads a stream of known size as it arrives, in pieces of any length. */
  async relay(
    pieces: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
    options: Named & { size: number },
  ): Promise<StoredFile> {
    const source = new StreamSource(pieces, requireWholeNumber('size', options.size, 0));
    try {
      if (source.size === 0) await abortable(source.fill(0), options.signal);
      return await this.#send(source, { ...options, deduplicate: false });
    } finally {
      source.close();
    }
  }

  /** Goes on with an interrupted upload from the server's offset. */
  async resume(session: SessionOrId, path: string, options: ProgressOptions = {}): Promise<StoredFile> {
    const current = await this.status(session, options);
    return withFile(path, (source) => {
      const { id, offset, size } = current;
      if (source.size !== size) {
        throw new S5wError(
          `${path} has ${source.size} bytes but upload ${id} has the size ${size}: it is not the same file`,
        );
      }
      this.#context.logger.debug(`upload ${id} resumed at ${offset} of ${size} bytes`);
      return new ChunkedUpload(this.#context, current, options).send(source);
    });
  }

  /** Never repeated: with `sha256` it can make the file. */
  async start(options: StartOptions): Promise<UploadSession> {
    const folder = folderOf(options);
    const { name, size, sha256, imageOptions, signal } = options;
    return this.#api.startUpload(
      { name, size, sha256, folder, image: effectiveImageOptions(imageOptions) },
      { signal },
    );
  }

  /** A session brings its offset along. With a bare id and no `offset`, the chunk is added at the end unchecked. */
  async append(
    session: SessionOrId,
    chunk: Uint8Array,
    options: Abortable & { offset?: number } = {},
  ): Promise<UploadSession> {
    const offset = options.offset ?? (typeof session === 'string' ? undefined : session.offset);
    return this.#api.appendChunk(idOf(session), offset, chunk, { signal: options.signal });
  }

  async status(session: SessionOrId, { signal }: Abortable = {}): Promise<UploadSession> {
    return this.#repeating(() => this.#api.getUpload(idOf(session), { signal }), signal);
  }

  async complete(session: SessionOrId, { signal }: Abortable = {}): Promise<StoredFile> {
    const answerTimeoutMs = completeTimeoutMs(typeof session === 'string' ? 0 : session.size);
    return this.#api.completeUpload(idOf(session), { signal, answerTimeoutMs });
  }

  async abort(session: SessionOrId, { signal }: Abortable = {}): Promise<void> {
    return this.#repeating(() => this.#api.abortUpload(idOf(session), { signal }), signal);
  }

  /** The token's bucket, access level and free space. */
  async check({ signal }: Abortable = {}): Promise<BucketCheck> {
    return this.#repeating(() => this.#api.check({ signal }), signal);
  }

  /** Closes the connections at once. Idle ones do not keep a process alive, so this is optional. */
  close(): Promise<void> {
    return this.#api.close();
  }

  async #send(source: Source, options: Named): Promise<StoredFile> {
    const folder = folderOf(options);
    const { name, signal, deduplicate = this.#tuning.deduplicate } = options;
    const { size } = source;
    const { logger } = this.#context;
    if (typeof name !== 'string' || name.trim() === '') throw new S5wError('the file needs a name');
    const image = effectiveImageOptions(options.imageOptions);
    signal?.throwIfAborted();

    if (size <= this.#tuning.chunkThreshold) {
      const file = await this.#api.createFile(
        { name, folder, image },
        await abortable(readBytes(source), signal),
        { signal },
      );
      options.onProgress?.(size, size);
      return file;
    }
    const sha256 = deduplicate && !image ? await hashSource(source, signal) : undefined;
    const session = await this.#api.startUpload({ name, folder, image, size, sha256 }, { signal });
    if (session.file) {
      logger.debug(`upload deduplicated: ${name} (${size} bytes) → file ${session.file.id}, nothing sent`);
      options.onProgress?.(size, size);
      return session.file;
    }
    logger.debug(`upload ${session.id} started: ${name}, ${size} bytes in chunks of ${session.chunkSize}`);
    await options.onStart?.(session);
    return new ChunkedUpload(this.#context, session, options).send(source);
  }

  async #repeating<Answer>(ask: () => Promise<Answer>, signal: AbortSignal | undefined): Promise<Answer> {
    for (let attempt = 1; ; attempt += 1) {
      try {
        return await ask();
      } catch (error) {
        if (attempt >= this.#tuning.retries || !isPassing(error)) throw error;
        await sleep(systemClock, pauseAfter(attempt) / 4, signal);
      }
    }
  }
}
