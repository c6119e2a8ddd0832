import { afterAll, expect, test } from 'vitest';
import { FolderIndex } from '../../app/main/queue/folder-index.ts';
import { S5wApi } from '../../app/main/s5w/api.ts';
import { HttpTransport } from '../../app/main/s5w/http-transport.ts';
import { startTestServer } from '../support/server.ts';

const FILES = 950;
const server = await startTestServer();
const api = new S5wApi(new HttpTransport({ address: server.url, token: server.token }));
afterAll(() => api.close().then(() => server.close()));
await server.createFolder('big');
const store = (name: string) => api.createFile({ name, folder: 'big' }, Buffer.from('text'));
for (let at = 0; at < FILES - 2; at += 1) await store(`photo ${at}.txt`);
await store('o.txt');
await store('100%_done.txt');

function countingIndex(beforePage: (page: number) => unknown = () => {}) {
  const asked = { requests: 0 };
  const index = new FolderIndex(async (query) => {
    asked.requests += 1;
    await beforePage(query.page);
    return api.listFiles({ ...query, folder: 'big', limit: 100, sort: 'created', dir: 'asc' });
  }, 0);
  return { index, asked };
}

test.each([
  ['photo 900.txt', 2],
  ['100%_done.txt', 2],
  // Its stem is in every other name.
  ['o.txt', 4],
])('%s is found in a big folder with %i requests', async (name, requests) => {
  const { index, asked } = countingIndex();
  await index.cover(name, () => 0);
  expect(index.candidates(name, 4).map((file) => file.name)).toEqual([name]);
  expect(asked.requests).toBe(requests);
});

test('many names cost one listing', async () => {
  const { index, asked } = countingIndex();
  const names = Array.from({ length: 500 }, (_, at) => `photo ${at + 400}.txt`);
  await Promise.all(names.map((name) => index.cover(name, () => names.length)));
  expect(names.filter((name) => index.candidates(name, 4).length !== 1)).toEqual([]);
  expect(asked.requests).toBe(Math.ceil(FILES / 100));
});

test('a listing that a deletion has shifted is not trusted', async () => {
  const [first] = await server.files('big');
  let deleting: Promise<void> | undefined;
  const { index } = countingIndex((page) => page > 1 && (deleting ??= api.deleteFile(first!.id)));
  await expect(index.cover('photo 100.txt', () => 500)).rejects.toThrow('listed again');
  await index.cover('photo 100.txt', () => 500);
  expect(index.candidates('photo 100.txt', 4)).toHaveLength(1);
});
