import { describe, expect, test } from 'vitest';
import { MIB } from '../support/files.ts';
import { freshBytes, refusal, useTarget } from './target.ts';

const s5w = await useTarget();

describe('the token', () => {
  test('names its bucket, its access and the free space', async () => {
    const { status, body } = await s5w.call('GET', '/v1/check');
    expect(status).toBe(200);
    expect(body).toMatchObject({
      bucket: { id: expect.any(String), name: expect.any(String) },
      access: { id: 2, name: 'FULL' },
    });
    expect(body.bytes.free).toBe(body.bytes.quota - body.bytes.used);
  });

  test.each(['/v1/check', '/v1/files', '/v1/folders', '/v1/links', '/p/0123456789abcdef'])(
    'is needed for %s',
    async (path) => {
      const response = await fetch(s5w.url + path);
      expect({ status: response.status, body: await response.json() }).toMatchObject(
        refusal(401, 'Access token required'),
      );
      const wrong = { authorization: `Bearer s5w_${'0'.repeat(64)}` };
      expect(await s5w.call('GET', path, undefined, wrong)).toMatchObject(
        refusal(401, 'Access token is invalid'),
      );
    },
  );
});

test('a request over 32 MiB gets a 413 without a body', async () => {
  const request = await s5w.holdBack('POST', '/v1/files', Buffer.alloc(2), { 'content-length': 32 * MIB });
  expect(await request.answer).toEqual({ status: 413, text: '' });
});

describe('folders', () => {
  test('are private and keep files for ever by default', async () => {
    expect((await s5w.call('GET', `/v1/folders/${s5w.folder}`)).body).toMatchObject({
      name: s5w.folder,
      public: false,
      retention: { id: 0, name: 'NONE' },
      cache: { maxAge: null, visibility: null },
      createdAt: expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-]\d\d:\d\d$/),
    });
  });

  test('have unique names', async () => {
    expect(await s5w.call('POST', '/v1/folders', { name: s5w.folder })).toMatchObject(
      refusal(409, 'Folder "'),
    );
    const other = await s5w.createFolder();
    expect((await s5w.call('PUT', `/v1/folders/${other}`, { name: s5w.folder })).status).toBe(409);
  });

  test('take letters of any script, and are found by a part of the name in any case', async () => {
    const name = s5w.folderName(' Отчёт_1.0');
    expect((await s5w.call('POST', '/v1/folders', { name })).status).toBe(201);
    expect((await s5w.call('GET', `/v1/folders/${encodeURIComponent(name)}`)).body.name).toBe(name);
    const found = await s5w.call('GET', `/v1/folders?search=${name.slice(9, 45).toUpperCase()}`);
    expect(found.body).toMatchObject({ meta: { total: 1 }, data: [{ name }] });
  });

  test.each(['/nested', ' e\u0301', 'x'.repeat(100)])('refuse a name that ends in %j', async (ending) => {
    const answer = await s5w.call('POST', '/v1/folders', { name: s5w.folderName(ending) });
    expect(answer).toMatchObject(refusal(422, 'Validation failed'));
    expect(answer.body.errors).toHaveProperty('name');
  });

  test('have every field set anew by PUT, which reaches their files', async () => {
    const { body: file } = await s5w.put('a.bin', freshBytes(10));
    const path = `/v1/folders/${s5w.folder}`;
    await s5w.call('PUT', path, { name: s5w.folder, public: true, retention: 2 });
    const { body: opened } = await s5w.call('GET', `/v1/files/${file.id}`);
    expect(opened.public).toBe(true);
    expect(Date.parse(opened.expiresAt) - Date.parse(file.createdAt)).toBe(7 * 86_400_000);

    const { body: folder } = await s5w.call('PUT', path, { name: s5w.folder });
    expect(folder).toMatchObject({ public: false, retention: { id: 0 } });
    expect((await s5w.list()).data).toMatchObject([{ public: false, publicUrl: null, expiresAt: null }]);
  });

  test('take their files and open uploads with them when deleted', async () => {
    const { body: file } = await s5w.put('a.bin', freshBytes(10));
    const { body: upload } = await s5w.start({ size: 10 });
    expect((await s5w.call('DELETE', `/v1/folders/${s5w.folder}`)).status).toBe(204);
    for (const path of [`files/${file.id}`, `uploads/${upload.id}`, `folders/${s5w.folder}`]) {
      expect((await s5w.call('GET', `/v1/${path}`)).status).toBe(404);
    }
  });

  test('must exist for a single request, a start and a listing', async () => {
    const folder = s5w.folderName();
    const missing = refusal(422, `Folder "${folder}" does not exist`);
    expect(await s5w.put('a.bin', 'a', { folder })).toMatchObject(missing);
    expect(await s5w.start({ size: 1, folder })).toMatchObject(missing);
    expect(await s5w.call('GET', `/v1/files?folder=${folder}`)).toMatchObject(missing);
  });
});
