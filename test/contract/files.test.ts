import { describe, expect, test } from 'vitest';
import { sha256 } from '../support/files.ts';
import { freshBytes, PNG, refusal, useTarget } from './target.ts';

const s5w = await useTarget();

describe('a single request', () => {
  test.each([0, 1, 300_000])('stores %i bytes, and ignores unknown fields', async (size) => {
    const content = freshBytes(size);
    const { status, body } = await s5w.put('a.bin', content, { colour: 'red' });
    expect(status).toBe(201);
    expect(body).toMatchObject({
      id: expect.stringMatching(/^.{16}$/),
      name: 'a.bin',
      folder: s5w.folder,
      content: { size, hash: sha256(content), extension: 'bin' },
      public: false,
      publicUrl: null,
      expiresAt: null,
    });
    const download = await fetch(body.privateUrl, { headers: s5w.authorization() });
    expect(sha256(await download.bytes())).toBe(sha256(content));
  });

  test('needs a file', async () => {
    const form = new FormData();
    form.set('folder', s5w.folder);
    expect((await s5w.call('POST', '/v1/files', form)).status).toBe(400);
  });

  test('makes nothing when its last byte never comes', async () => {
    const form = new FormData();
    form.set('folder', s5w.folder);
    form.set('file', new Blob(['some text']), 'a.txt');
    const encoded = new Response(form);
    const headers = { 'content-type': encoded.headers.get('content-type')! };
    const body = await encoded.bytes();
    const [cut, whole] = await Promise.all(
      [1, 2].map(() => s5w.holdBack('POST', '/v1/files', body, headers)),
    );
    cut.cut();
    expect((await whole.finish()).status).toBe(201);
    expect(await s5w.names()).toEqual(['a.txt']);
  });

  test('shares known content, which outlives the first file', async () => {
    const content = freshBytes(1000);
    const { body: first } = await s5w.put('a.bin', content);
    const { body: second } = await s5w.put('b.bin', content);
    expect([first.deduplicated, second.deduplicated]).toEqual([false, true]);
    expect((await s5w.call('DELETE', `/v1/files/${first.id}`)).status).toBe(204);
    expect((await s5w.call('GET', `/v1/files/${first.id}`)).status).toBe(404);
    const download = await fetch(second.privateUrl, { headers: s5w.authorization() });
    expect(sha256(await download.bytes())).toBe(sha256(content));
  });

  test.each([
    { quality: '0' },
    { quality: '' },
    { maxWidth: '15' },
    { maxHeight: '10001' },
    { format: 'BMP' },
  ])('refuses the image option %j', async (option) => {
    expect(await s5w.put('a.png', PNG, option)).toMatchObject(refusal(422, 'Validation failed'));
  });

  test('takes ORIGINAL as no request, and never ignores another format', async () => {
    expect((await s5w.put('a.png', PNG, { format: 'ORIGINAL' })).body.content.hash).toBe(sha256(PNG));
    const { status, body } = await s5w.put('b.png', PNG, { format: 'WEBP' });
    expect(status === 201 ? body.name : status).toBeOneOf(['b.webp', 501]);
  });
});

describe('names', () => {
  test.each([
    ['  a/b\\c\td.txt ', 'some text', 'a-b-c-d.txt'],
    ['README', 'some text', 'README.txt'],
    ['notes.md', 'some text', 'notes.md'],
    ['cars.txt', 'BMW and other cars', 'cars.txt'],
    ['wide.txt', Buffer.from('\ufeffsome text', 'utf16le'), 'wide.txt'],
    ['a.jpg', PNG, 'a.png'],
    ['a.PNG', PNG, 'a.PNG'],
    ['scan.2024', PNG, 'scan.2024.png'],
    ['-50%; "e\u0301" 🙂.txt', 'some text', '-50%; "e\u0301" 🙂.txt'],
    ['🙂'.repeat(255), 'some text', `${'🙂'.repeat(251)}.txt`],
  ])('%j is stored as the server sees fit', async (name, content, stored) => {
    const filename = `file${/\.\w+$/.exec(name.trim())?.[0] ?? ''}`;
    expect((await s5w.send(content, { folder: s5w.folder, name }, filename)).body.name).toBe(stored);
  });

  test('have at most 255 code points', async () => {
    expect(await s5w.put('a'.repeat(256), 'a')).toMatchObject(refusal(422, 'Validation failed'));
  });

  test('from the multipart filename are cut at a semicolon and percent-decoded', async () => {
    const { body } = await s5w.send('some text', { folder: s5w.folder }, 'a%20b.txt;c.txt');
    expect(body.name).toBe('a b.txt');
  });

  test('are case-sensitive and not normalised', async () => {
    const names = ['\u00e9.txt', 'e\u0301.txt', '\u00c9.txt'];
    for (const name of names) await s5w.put(name, 'some text');
    expect(await s5w.names({ dir: 'asc' })).toEqual(names);
  });

  test('get a number when taken, and the eleventh is refused', async () => {
    const answers = await Promise.all(Array.from({ length: 10 }, () => s5w.put('x.bin', freshBytes(9))));
    const numbered = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((number) => `x (${number}).bin`);
    expect(new Set(answers.map(({ body }) => body.name))).toEqual(new Set([...numbered, 'x.bin']));
    expect(await s5w.put('x.bin', freshBytes(9))).toMatchObject(refusal(409, 'Could not pick a free name'));
  });
});

test('PUT renames and moves, but not onto a taken name', async () => {
  const { body: file } = await s5w.put('a.txt', 'some text');
  await s5w.put('b.txt', 'some text');
  const move = (name: string, folder: string) => s5w.call('PUT', `/v1/files/${file.id}`, { name, folder });
  expect((await move('b.txt', s5w.folder)).status).toBe(409);
  const other = await s5w.createFolder({ retention: 1 });
  expect((await move('b.txt', other)).body).toMatchObject({
    id: file.id,
    folder: other,
    expiresAt: expect.any(String),
  });
  expect((await s5w.list()).meta.total).toBe(1);
  expect((await s5w.list({ folder: other })).meta.total).toBe(1);
});

describe('the listing', () => {
  test('comes in pages, newest first, and sorts', async () => {
    await s5w.put('b.bin', freshBytes(30));
    await s5w.put('c.png', PNG);
    await s5w.put('a.bin', freshBytes(40));
    expect(await s5w.names()).toEqual(['a.bin', 'c.png', 'b.bin']);
    expect(await s5w.names({ sort: 'name', dir: 'asc' })).toEqual(['a.bin', 'b.bin', 'c.png']);
    expect(await s5w.names({ sort: 'size' })).toEqual(['c.png', 'a.bin', 'b.bin']);
    expect(await s5w.names({ sort: 'type' })).toEqual(['c.png', 'a.bin', 'b.bin']);
    expect(await s5w.list({ limit: 2, page: 2 })).toMatchObject({
      meta: { current: 2, size: 2, total: 3, pages: 2, previous: 1, next: null },
      data: [{ name: 'b.bin' }],
    });
    expect(await s5w.names({ page: 9 })).toEqual([]);
  });

  test('searches without regard to case, with wildcards that a backslash escapes', async () => {
    for (const name of ['A_b.txt', 'a-b.txt', 'Ёж 5%.txt']) await s5w.put(name, 'some text');
    expect(await s5w.names({ search: 'a_B' })).toEqual(['a-b.txt', 'A_b.txt']);
    expect(await s5w.names({ search: 'a\\_B' })).toEqual(['A_b.txt']);
    expect(await s5w.names({ search: 'ёж%\\%' })).toEqual(['Ёж 5%.txt']);
  });

  test.each(['limit=0', 'limit=101', 'page=0', 'sort=colour'])('refuses %s', async (query) => {
    expect(await s5w.call('GET', `/v1/files?${query}`)).toMatchObject(refusal(422, 'Validation failed'));
  });
});
