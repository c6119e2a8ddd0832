import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { afterAll, afterEach, beforeEach } from 'vitest';
import { seededBytes } from '../support/files.ts';
import { startTestServer } from '../support/server.ts';

export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
const CHUNK_TYPE = 'application/offset+octet-stream';

/** Content that no bucket holds yet. */
export const freshBytes = (size: number) => seededBytes(size, randomUUID());

/** Matches an error answer by its status and the beginning of its message. */
export const refusal = (code: number, beginning: string) => ({
  status: code,
  body: { code, message: { asymmetricMatch: (message) => String(message).startsWith(beginning) } },
});

/** Plain HTTP that shares no code with the product's client. It gives refusals as answers. */
export function apiOf(server: { url: string; token: string }) {
  const authorization = () => ({ authorization: `Bearer ${server.token}` });

  async function call(method: string, path: string, body?: any, headers: Record<string, string> = {}) {
    const isJson = body?.constructor === Object;
    const response = await fetch(server.url + path, {
      method,
      body: isJson ? JSON.stringify(body) : body,
      headers: { ...authorization(), ...(isJson && { 'content-type': 'application/json' }), ...headers },
    });
    const answer = await response.text();
    return { status: response.status, body: answer === '' ? undefined : JSON.parse(answer) };
  }

  return {
    call,
    authorization,
    send: (content: Uint8Array | string, fields: Record<string, string>, filename = 'file.bin') => {
      const form = new FormData();
      form.set('file', new Blob([content as BlobPart]), filename);
      for (const [name, value] of Object.entries(fields)) form.set(name, value);
      return call('POST', '/v1/files', form);
    },
    append: (id: string, chunk: Uint8Array, offset?: number) =>
      call('PATCH', `/v1/uploads/${id}`, chunk, {
        'content-type': CHUNK_TYPE,
        ...(offset !== undefined && { 'upload-offset': String(offset) }),
      }),
    /** Sends a body but for its last byte. */
    async holdBack(method: string, path: string, body: Uint8Array, headers: Record<string, string | number>) {
      const request = (server.url.startsWith('https') ? https : http).request(server.url + path, {
        method,
        agent: false,
        headers: {
          ...authorization(),
          'content-type': CHUNK_TYPE,
          'content-length': body.length,
          ...headers,
        },
      });
      const answer = once(request, 'response').then(async ([response]) => ({
        status: response.statusCode,
        text: await text(response),
      }));
      answer.catch(() => {});
      await new Promise((resolve) => request.write(body.subarray(0, -1), resolve));
      return {
        answer,
        cut: () => request.destroy(),
        finish() {
          request.end(body.subarray(-1));
          return answer;
        },
      };
    },
  };
}

/**
 * The server under test: a real S5W if `S5W_TEST_URL` and `S5W_TEST_TOKEN` are set, else the built-in one.
 * Each test gets a private folder of its own, which is removed afterwards. Nothing else in the bucket is touched.
 */
export async function useTarget() {
  const { S5W_TEST_URL: url, S5W_TEST_TOKEN: token } = process.env;
  if (Boolean(url) !== Boolean(token))
    throw new Error('Set both S5W_TEST_URL and S5W_TEST_TOKEN, or neither');
  const builtIn = url ? undefined : await startTestServer({ quotaBytes: 100 * 1024 * 1024 });
  const server = builtIn ?? { url: url!.replace(/\/+$/, ''), token: token! };
  const api = apiOf(server);
  const ownFolders: string[] = [];

  const target = {
    ...api,
    url: server.url,
    folder: '',
    /** A name for a further folder, which is removed after the test if it then exists. */
    folderName(ending = '') {
      ownFolders.push(`contract-${randomUUID()}${ending}`);
      return ownFolders.at(-1)!;
    },
    async createFolder(fields = {}): Promise<string> {
      const { status, body } = await api.call('POST', '/v1/folders', {
        name: target.folderName(),
        ...fields,
      });
      if (status !== 201) throw new Error(`Could not make a folder to test in: ${JSON.stringify(body)}`);
      return body.name;
    },
    put: (name: string, content: Uint8Array | string, fields = {}) =>
      api.send(content, { folder: target.folder, name, ...fields }),
    start: (fields: object) =>
      api.call('POST', '/v1/uploads', { name: 'big.bin', folder: target.folder, ...fields }),
    list: async (query = {}) =>
      (await api.call('GET', `/v1/files?${new URLSearchParams({ folder: target.folder, ...query })}`)).body,
    names: async (query = {}): Promise<string[]> => (await target.list(query)).data.map((file) => file.name),
  };

  beforeEach(async () => {
    target.folder = await target.createFolder();
  });
  afterEach(async () => {
    for (const name of ownFolders.splice(0))
      await api.call('DELETE', `/v1/folders/${encodeURIComponent(name)}`);
  });
  afterAll(() => builtIn?.close());
  return target;
}
