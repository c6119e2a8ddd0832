import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { MIB, sha256 } from '../support/files.ts';
import { freshBytes, refusal, useTarget } from './target.ts';

const s5w = await useTarget();
const GONE = refusal(404, 'Upload does not exist or has expired');
const status = (id: string) => s5w.call('GET', `/v1/uploads/${id}`);
const complete = (id: string) => s5w.call('POST', `/v1/uploads/${id}/complete`);
const open = async (size: number, fields = {}): Promise<string> =>
  (await s5w.start({ size, ...fields })).body.id;

test('chunks become a file, and the upload is then gone', async () => {
  const content = freshBytes(4 * MIB + 5);
  const { status: code, body: upload } = await s5w.start({ size: content.length, sha256: sha256(content) });
  expect(code).toBe(201);
  expect(upload).toMatchObject({
    name: 'big.bin',
    size: content.length,
    offset: 0,
    chunkSize: 8 * MIB,
    file: null,
  });
  expect((Date.parse(upload.expiresAt) - Date.now()) / 3_600_000).toBeCloseTo(24, 0);

  expect((await s5w.append(upload.id, content.subarray(0, 4 * MIB), 0)).body.offset).toBe(4 * MIB);
  expect(await complete(upload.id)).toMatchObject(refusal(409, 'Upload is not finished'));
  expect((await status(upload.id)).body.offset).toBe(4 * MIB);
  expect((await s5w.append(upload.id, content.subarray(4 * MIB))).body.offset).toBe(content.length);

  expect(await complete(upload.id)).toMatchObject({
    status: 201,
    body: { folder: s5w.folder, deduplicated: false, content: { hash: sha256(content) } },
  });
  expect(await status(upload.id)).toMatchObject(GONE);
  expect(await complete(upload.id)).toMatchObject(GONE);
});

test('a start with a known hash makes the file at once', async () => {
  const content = freshBytes(100);
  await s5w.put('first.bin', content);
  expect((await s5w.start({ size: 100, sha256: sha256(content).toUpperCase() })).body).toMatchObject({
    id: '',
    chunkSize: 0,
    offset: 100,
    expiresAt: '',
    file: { name: 'big.bin', deduplicated: true, content: { hash: sha256(content) } },
  });
});

test.each([{ size: 0 }, {}, { size: 1, name: '' }, { size: 1, sha256: 'abc' }, { size: 1, maxWidth: 1 }])(
  'a start with %j fails validation',
  async (fields) => {
    expect(await s5w.start(fields)).toMatchObject(refusal(422, 'Validation failed'));
  },
);

test('a start is refused beyond the quota', async () => {
  const size = (await s5w.call('GET', '/v1/check')).body.bytes.quota + 1;
  expect(await s5w.start({ size })).toMatchObject(
    refusal(413, `Bucket quota exceeded: this upload needs ${size} bytes, `),
  );
});

test('a refused chunk changes nothing', async () => {
  const id = await open(5 * MIB);
  const append = (size: number, offset = 0) => s5w.append(id, Buffer.alloc(size), offset);
  expect(await append(0)).toMatchObject(refusal(400, 'Chunk is empty'));
  expect(await append(4 * MIB - 1)).toMatchObject(refusal(400, 'Chunk is too small'));
  expect(await append(16 * MIB + 1)).toMatchObject(refusal(413, 'Chunk is too large'));
  expect(await append(5 * MIB + 1)).toMatchObject(refusal(413, 'This chunk overruns the declared size'));
  expect(await append(4 * MIB, 7)).toMatchObject(
    refusal(409, 'Chunk offset 7 does not continue this upload at 0'),
  );
  expect((await status(id)).body.offset).toBe(0);
});

test('chunks count in the order in which their bodies end, and one that is cut off does not count', async () => {
  const content = freshBytes(12 * MIB);
  const id = await open(content.length);
  const hold = (offset: number, chunk = content.subarray(offset, offset + 4 * MIB)) =>
    s5w.holdBack('PATCH', `/v1/uploads/${id}`, chunk, { 'upload-offset': offset });
  const third = await hold(8 * MIB);
  const second = await hold(4 * MIB);
  const first = await hold(0);
  (await hold(0, Buffer.alloc(4 * MIB))).cut();
  expect((await status(id)).body.offset).toBe(0);

  for (const chunk of [first, second, third]) expect((await chunk.finish()).status).toBe(200);
  const { body: file } = await complete(id);
  const download = await fetch(file.privateUrl, { headers: s5w.authorization() });
  expect(sha256(await download.bytes())).toBe(sha256(content));
});

test('content that does not match its hash is refused, and the upload deleted', async () => {
  const id = await open(10, { sha256: sha256(freshBytes(10)) });
  await s5w.append(id, freshBytes(10));
  expect(await complete(id)).toMatchObject(
    refusal(422, 'Uploaded data does not match the declared checksum'),
  );
  expect(await status(id)).toMatchObject(GONE);
  expect(await s5w.names()).toEqual([]);
});

test('image options fail only at complete, which deletes the upload', async () => {
  const id = await open(10, { format: 'WEBP' });
  expect((await s5w.append(id, freshBytes(10))).status).toBe(200);
  expect((await complete(id)).status).toBeOneOf([422, 501]);
  expect(await status(id)).toMatchObject(GONE);
});

test('an upload can be cancelled once', async () => {
  const id = await open(10);
  expect((await s5w.call('DELETE', `/v1/uploads/${id}`)).status).toBe(204);
  expect(await s5w.call('DELETE', `/v1/uploads/${id}`)).toMatchObject(GONE);
  expect(await s5w.append(id, freshBytes(10))).toMatchObject(GONE);
});

test('an id must be a UUID', async () => {
  expect((await status('abc')).status).toBe(422);
  expect(await status(randomUUID())).toMatchObject(GONE);
});
