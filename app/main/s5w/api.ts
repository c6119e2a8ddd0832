import type { BucketCheck, Folder, ImageOptions, Link, Page, StoredFile } from '../../shared/entities.ts';
import * as answers from './answers.ts';
import { S5wError } from './errors.ts';
import { multipartBody } from './multipart.ts';
import type { HttpRequest, StreamedBody, Transport } from './transport.ts';
import { UploadSession, type SessionFields } from './upload-session.ts';

export type RequestOptions = Pick<HttpRequest, 'signal' | 'answerTimeoutMs'>;

export interface NewFile {
  name: string;
  /** `null` is the public root. */
  folder: string | null;
  image?: ImageOptions | null;
}

export interface FileQuery {
  folder: string | null;
  /** Plain text: wildcards are escaped here. */
  search?: string;
  page?: number;
  limit?: number;
  sort?: 'created' | 'name' | 'type' | 'size';
  dir?: 'asc' | 'desc';
}

/** The server reads an empty folder as the public root, so only an explicit `null` may mean that. */
function folderField(folder: string | null): string | undefined {
  if (folder === null) return undefined;
  if (folder.trim() === '') throw new S5wError('the folder name is empty');
  return folder.normalize('NFC');
}

function withQuery(path: string, query: Record<string, string | number | undefined>): string {
  const escaped = { ...query, search: query.search?.toString().replaceAll(/[%_\\]/g, '\\$&') || undefined };
  const pairs = Object.entries(escaped).filter(([, value]) => value !== undefined);
  return `${path}?${new URLSearchParams(pairs.map(([key, value]) => [key, String(value)])).toString()}`;
}

/** An empty or dotted id would address the whole collection, and `DELETE /v1/links` revokes every link. */
function member(collection: string, id: string | number): string {
  if (/^\.*$/.test(String(id))) throw new S5wError(`"${id}" is not an id`);
  return `/v1/${collection}/${encodeURIComponent(id)}`;
}

function json(value: object): Pick<HttpRequest, 'headers' | 'body'> {
  return { headers: { 'content-type': 'application/json' }, body: Buffer.from(JSON.stringify(value)) };
}

/** One method per request. Nothing is ever repeated here. */
export class S5wApi {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  get host(): string {
    return this.#transport.host;
  }

  get roundTripMs(): number | undefined {
    return this.#transport.roundTripMs;
  }

  async check(options?: RequestOptions): Promise<BucketCheck> {
    return this.#ask({ method: 'GET', path: '/v1/check', ...options }, answers.checkAnswer);
  }

  async createFile(
    file: NewFile,
    content: Uint8Array | StreamedBody,
    options?: RequestOptions,
  ): Promise<StoredFile> {
    const { contentType, body } = multipartBody(
      { ...file.image, name: file.name, folder: folderField(file.folder) },
      content,
    );
    const headers = { 'content-type': contentType };
    return this.#ask({ method: 'POST', path: '/v1/files', headers, body, ...options }, answers.fileAnswer);
  }

  async listFiles(query: FileQuery, options?: RequestOptions): Promise<Page<StoredFile>> {
    const path = withQuery('/v1/files', { ...query, folder: folderField(query.folder) ?? '' });
    return this.#ask({ method: 'GET', path, ...options }, answers.filePageAnswer);
  }

  async getFile(id: string, options?: RequestOptions): Promise<StoredFile> {
    return this.#ask({ method: 'GET', path: member('files', id), ...options }, answers.fileAnswer);
  }

  /** Renames and moves. The folder is required because the server moves a file to the public root without it. */
  async updateFile(id: string, place: Omit<NewFile, 'image'>, options?: RequestOptions): Promise<StoredFile> {
    const body = json({ name: place.name, folder: folderField(place.folder) });
    return this.#ask({ method: 'PUT', path: member('files', id), ...body, ...options }, answers.fileAnswer);
  }

  async deleteFile(id: string, options?: RequestOptions): Promise<void> {
    return this.#ask({ method: 'DELETE', path: member('files', id), ...options }, answers.noAnswer);
  }

  async downloadFile(id: string, options?: RequestOptions): Promise<AsyncIterable<Uint8Array>> {
    const response = await this.#transport.receive({
      method: 'GET',
      path: `/p/${encodeURIComponent(id)}`,
      ...options,
    });
    if (response.content) return response.content;
    answers.readAnswer(response, answers.noAnswer, this.host);
    throw new S5wError(`the download answered with HTTP ${response.status} and no content`);
  }

  async startUpload(
    file: NewFile & { size: number; sha256?: string },
    options?: RequestOptions,
  ): Promise<UploadSession> {
    const { name, size, sha256 } = file;
    const body = json({ ...file.image, name, size, sha256, folder: folderField(file.folder) });
    return this.#askSession({ method: 'POST', path: '/v1/uploads', ...body, ...options });
  }

  async appendChunk(
    id: string,
    offset: number | undefined,
    body: Uint8Array | StreamedBody,
    options?: RequestOptions,
  ): Promise<UploadSession> {
    const headers = {
      'content-type': 'application/offset+octet-stream',
      ...(offset !== undefined && { 'upload-offset': String(offset) }),
    };
    return this.#askSession({ method: 'PATCH', path: member('uploads', id), headers, body, ...options });
  }

  async getUpload(id: string, options?: RequestOptions): Promise<UploadSession> {
    return this.#askSession({ method: 'GET', path: member('uploads', id), ...options });
  }

  async completeUpload(id: string, options?: RequestOptions): Promise<StoredFile> {
    return this.#ask(
      { method: 'POST', path: `${member('uploads', id)}/complete`, ...options },
      answers.fileAnswer,
    );
  }

  async abortUpload(id: string, options?: RequestOptions): Promise<void> {
    return this.#ask({ method: 'DELETE', path: member('uploads', id), ...options }, answers.noAnswer);
  }

  async listFolders(
    query: Pick<FileQuery, 'search' | 'page' | 'limit'>,
    options?: RequestOptions,
  ): Promise<Page<Folder>> {
    return this.#ask(
      { method: 'GET', path: withQuery('/v1/folders', query), ...options },
      answers.folderPageAnswer,
    );
  }

  async getFolder(name: string, options?: RequestOptions): Promise<Folder> {
    return this.#ask(
      { method: 'GET', path: member('folders', name.normalize('NFC')), ...options },
      answers.folderAnswer,
    );
  }

  async createPrivateFolder(name: string, options?: RequestOptions): Promise<Folder> {
    const body = json({ name: folderField(name), public: false });
    return this.#ask({ method: 'POST', path: '/v1/folders', ...body, ...options }, answers.folderAnswer);
  }

  async createLink(
    fileId: string,
    link: { ttl: number; maxDownloads?: number; revocable?: boolean },
    options?: RequestOptions,
  ): Promise<Link> {
    return this.#ask(
      { method: 'POST', path: `${member('files', fileId)}/link`, ...json(link), ...options },
      answers.linkAnswer,
    );
  }

  async listLinks(fileId: string, options?: RequestOptions): Promise<Link[]> {
    return this.#ask(
      { method: 'GET', path: `${member('files', fileId)}/links`, ...options },
      answers.linksAnswer,
    );
  }

  async revokeLink(id: number, options?: RequestOptions): Promise<void> {
    return this.#ask({ method: 'DELETE', path: member('links', id), ...options }, answers.noAnswer);
  }

  close(): Promise<void> {
    return this.#transport.close();
  }

  async #ask<Answer>(request: HttpRequest, shape: answers.AnswerShape): Promise<Answer> {
    return answers.readAnswer(await this.#transport.send(request), shape, this.host) as Answer;
  }

  async #askSession(request: HttpRequest): Promise<UploadSession> {
    return new UploadSession(await this.#ask<SessionFields>(request, answers.sessionAnswer));
  }
}
