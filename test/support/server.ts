import { rm } from 'node:fs/promises';
import { startLocalServer } from '../../app/main/local-server/index.ts';
import type { Folder, StoredFile } from '../../app/shared/entities.ts';
import { tempFolder } from './files.ts';

interface Settings {
  quotaBytes?: number;
  token?: string;
}

export type TestServer = Awaited<ReturnType<typeof startTestServer>>;

/** The built-in server, in this process, on a temporary folder. */
export async function startTestServer(initial: Settings = {}) {
  const directory = tempFolder();
  let settings = initial;
  let server = await startLocalServer({ ...settings, directory });
  const { url, bucketId } = server;

  /** Any API request, with JSON or a form as its body. Throws on a refusal. */
  async function request(method: string, path: string, body?: object): Promise<any> {
    const isJson = body !== undefined && !(body instanceof FormData);
    const response = await fetch(url + path, {
      method,
      headers: {
        authorization: `Bearer ${server.token}`,
        // A pooled connection would not survive `restart`.
        connection: 'close',
        ...(isJson && { 'content-type': 'application/json' }),
      },
      body: isJson ? JSON.stringify(body) : (body as FormData | undefined),
    });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return response.status === 204 ? undefined : response.json();
  }

  return {
    url,
    bucketId,
    directory,
    request,
    get token(): string {
      return server.token;
    },

    createFolder(name: string, fields: { public?: boolean; retention?: number } = {}): Promise<Folder> {
      return request('POST', '/v1/folders', { name, ...fields });
    },

    /** Stores a file as another client would. `null` is the root. */
    putFile(folder: string | null, name: string, content: Uint8Array | string): Promise<StoredFile> {
      const form = new FormData();
      form.set('folder', folder ?? '');
      form.set('name', name);
      form.set('file', new Blob([content as BlobPart]), 'file');
      return request('POST', '/v1/files', form);
    },

    /** All pages, oldest first. `null` is the root, and no argument the whole bucket. */
    async files(folder?: string | null): Promise<StoredFile[]> {
      const filter = folder === undefined ? '' : `&folder=${encodeURIComponent(folder ?? '')}`;
      const files: StoredFile[] = [];
      for (let page = 1; page !== null;) {
        const { data, meta } = await request('GET', `/v1/files?dir=asc&limit=100&page=${page}${filter}`);
        files.push(...data);
        page = meta.next;
      }
      return files;
    },

    /** Takes the server down and keeps its files; `restart` brings it back. */
    stop(): Promise<void> {
      return server.close();
    },

    /** Cuts all connections and starts again on the same port, optionally with another quota or token. */
    async restart(changes: Settings = {}): Promise<void> {
      await server.close();
      settings = { ...settings, ...changes };
      server = await startLocalServer({ ...settings, directory, port: Number(new URL(url).port) });
    },

    async close(): Promise<void> {
      await server.close();
      await rm(directory, { recursive: true, force: true });
    },
  };
}
