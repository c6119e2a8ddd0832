import { beforeEach, describe, expect, test } from 'vitest';
import { refusal, useTarget } from './target.ts';

const s5w = await useTarget();
const TEXT = 'one two three';
let file;
beforeEach(async () => {
  file = (await s5w.put('отчёт.txt', TEXT)).body;
});
const link = (fields: object) => s5w.call('POST', `/v1/files/${file.id}/link`, { ttl: 60, ...fields });
async function statusOf(url: string, headers = {}) {
  const response = await fetch(url, { headers });
  await response.bytes();
  return response.status;
}

describe('downloads', () => {
  test('need no token only while the folder is public', async () => {
    await s5w.call('PUT', `/v1/folders/${s5w.folder}`, { name: s5w.folder, public: true });
    const { publicUrl } = (await s5w.call('GET', `/v1/files/${file.id}`)).body;
    expect(await (await fetch(publicUrl)).text()).toBe(TEXT);
    await s5w.call('PUT', `/v1/folders/${s5w.folder}`, { name: s5w.folder });
    expect(await statusOf(publicUrl)).toBe(404);
    expect(await statusOf(file.privateUrl)).toBe(401);
  });

  test('honour Range and ETag', async () => {
    const headers = s5w.authorization();
    const part = await fetch(file.privateUrl, { headers: { ...headers, range: 'bytes=4-6' } });
    expect([part.status, part.headers.get('content-range'), await part.text()]).toEqual([
      206,
      'bytes 4-6/13',
      'two',
    ]);
    expect(await statusOf(file.privateUrl, { ...headers, range: 'bytes=99-' })).toBe(416);
    // Without a Cache-Control of our own, fetch would ask for a fresh copy.
    const conditional = { 'if-none-match': part.headers.get('etag'), 'cache-control': 'max-age=0' };
    expect(await statusOf(file.privateUrl, { ...headers, ...conditional })).toBe(304);
  });
});

describe('links', () => {
  test('a plain one works without a token, is not stored, and cannot be altered', async () => {
    const { status, body } = await link({});
    expect(status).toBe(201);
    expect(body).toMatchObject({
      id: null,
      revocable: false,
      maxDownloads: null,
      disposition: { name: 'INLINE' },
    });
    expect(await (await fetch(body.url)).text()).toBe(TEXT);
    expect((await s5w.call('GET', `/v1/files/${file.id}/links`)).body).toEqual([]);
    expect(await statusOf(body.url.replace(/.(?=.{8}$)/, (found) => (found === 'a' ? 'b' : 'a')))).toBe(404);
  });

  test('one expires', async () => {
    const { body } = await link({ ttl: 1 });
    await expect.poll(() => statusOf(body.url), { interval: 250 }).toBe(404);
  });

  test('one with a limit gives no more downloads than that, even at once', async () => {
    const { body } = await link({ maxDownloads: 2 });
    const statuses = await Promise.all([1, 2, 3, 4].map(() => statusOf(body.url)));
    expect(statuses.sort((a, b) => a - b)).toEqual([200, 200, 404, 404]);
    expect((await s5w.call('GET', `/v1/files/${file.id}/links`)).body).toMatchObject([
      { id: body.id, downloads: 2 },
    ]);
  });

  test('a revocable one is listed and can be revoked', async () => {
    const { body } = await link({ revocable: true, disposition: 1, note: 'for Kim' });
    expect(body).toMatchObject({
      id: expect.any(Number),
      note: 'for Kim',
      file: { id: file.id, name: file.name },
    });
    expect((await fetch(body.url)).headers.get('content-disposition')).toMatch(/^attachment/);
    expect((await s5w.call('DELETE', `/v1/links/${body.id}`)).status).toBe(204);
    expect(await statusOf(body.url)).toBe(404);
    expect((await s5w.call('GET', '/v1/links')).body.data).toContainEqual({ ...body, revoked: true });
  });

  test('one dies with its file', async () => {
    const { body } = await link({});
    await s5w.call('DELETE', `/v1/files/${file.id}`);
    expect(await statusOf(body.url)).toBe(404);
    expect((await link({})).status).toBe(404);
  });

  test.each([
    { ttl: 2_592_001 },
    { ttl: 0 },
    { maxDownloads: 0 },
    { maxDownloads: 1001 },
    { disposition: 2 },
  ])('%j fails validation', async (fields) => {
    expect(await link(fields)).toMatchObject(refusal(422, 'Validation failed'));
  });
});
