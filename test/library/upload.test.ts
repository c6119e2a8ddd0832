import { appendFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import {
  FileChangedError,
  ForbiddenError,
  PayloadTooLargeError,
  S5wError,
  ServerError,
  SINGLE_REQUEST_LIMIT,
  TransportError,
  UnauthorizedError,
  ValidationError,
} from '../../app/main/library/index.ts';
import { faults } from '../support/fault-proxy.ts';
import { KIB, MIB, tempFile, tempFolder } from '../support/files.ts';
import { ALWAYS, CHUNK, CONTENT, failureOf, HASH, PLACE, test } from './bucket.ts';

const IN_CHUNKS = ['start', 'chunk 0', 'chunk 8', 'chunk 16', 'complete'];

describe('the route', () => {
  test.for([
    [0, undefined, ['single']],
    [1, undefined, ['single']],
    [16 * MIB, undefined, ['single']],
    [16 * MIB + 1, undefined, IN_CHUNKS],
    [32 * MIB - 64 * KIB, SINGLE_REQUEST_LIMIT, ['single']],
    [1, 0, ['start', 'chunk 0', 'complete']],
  ] as const)('%i bytes with the threshold %s', async ([size, chunkThreshold, requests], { bucket }) => {
    const { path, sha256 } = await tempFile('50%; "a".bin', size);
    const file = await bucket.client({ chunkThreshold }).upload(path, { folder: 'inbox' });
    expect(file).toMatchObject({ name: '50%; "a".bin', folder: 'inbox', content: { size, hash: sha256 } });
    expect(bucket.trace()).toEqual(requests);
  });

  test.for([{ chunkThreshold: SINGLE_REQUEST_LIMIT + 1 }, { retries: -1 }, { transferTimeout: NaN }])(
    'the setting %o is refused by name',
    (config, { bucket }) => {
      expect(() => bucket.client(config)).toThrow(Object.keys(config)[0]);
    },
  );

  test.for([
    ['single', 'small'],
    ['start', CONTENT],
  ] as const)('%s is never repeated, whatever retries says', async ([kind, content], { bucket }) => {
    bucket.proxy.on(kind, faults.loseAnswer());
    const error = await failureOf(bucket.client({ retries: 5 }).uploadContent(content, PLACE));
    expect(error).toBeInstanceOf(TransportError);
    expect(error.mayHaveArrived).toBe(true);
    expect(bucket.trace()).toEqual([kind]);
  });

  test('transferTimeout ends a single request', async ({ bucket }) => {
    bucket.proxy.on('single', faults.silence());
    const error = await failureOf(bucket.client({ transferTimeout: 300 }).uploadContent('text', PLACE));
    expect(error).toBeInstanceOf(TransportError);
    expect(error.message).toContain('300 ms');
  });
});

describe('the place', () => {
  test.for<any>([
    {},
    { folder: '' },
    { folder: ' ' },
    { folder: null },
    { folder: 'inbox', publicRoot: true },
  ])('%j is refused by every call before any request', async (place, { bucket: { s5w, trace } }) => {
    const options = { ...place, name: 'a.bin', size: 1 };
    const { path } = await tempFile('a.bin', 1);
    const calls = [
      s5w.upload(path, options),
      s5w.uploadContent('a', options),
      s5w.relay([Buffer.from('a')], options),
      s5w.start(options),
    ];
    for (const error of await Promise.all(calls.map(failureOf)))
      expect(error.message).toContain('publicRoot');
    expect(trace()).toEqual([]);
  });

  test('the root takes an explicit choice', async ({ bucket }) => {
    const file = await bucket.s5w.uploadContent('привет', { name: 'a.txt', publicRoot: true });
    expect(await (await fetch(file.publicUrl!)).text()).toBe('привет');
  });
});

describe('deduplication', () => {
  test('known content is not sent', async ({ bucket }) => {
    await bucket.server.putFile(null, 'known.bin', CONTENT);
    const calls: unknown[] = [];
    const file = await bucket.s5w.uploadContent(CONTENT, {
      ...PLACE,
      onStart: () => calls.push('start'),
      onProgress: (...progress) => calls.push(progress),
    });
    expect(file).toMatchObject({ name: 'a.bin', deduplicated: true });
    expect(calls).toEqual([[CONTENT.length, CONTENT.length]]);
    expect(bucket.trace()).toEqual(['start']);
    expect(bucket.events()).toEqual([
      `debug upload deduplicated: a.bin (${CONTENT.length} bytes) → file FILE, nothing sent`,
    ]);
  });

  test('can be turned off for a client or a call', async ({ bucket }) => {
    await bucket.server.putFile(null, 'known.bin', CONTENT);
    await bucket.client({ deduplicate: false }).uploadContent(CONTENT, PLACE);
    await bucket.s5w.uploadContent(CONTENT, { ...PLACE, deduplicate: false });
    expect(bucket.trace()).toEqual([...IN_CHUNKS, ...IN_CHUNKS]);
  });

  test('no hash is sent with image options', async ({ bucket }) => {
    let started;
    bucket.proxy.on('start', async ({ receive, reset }) => {
      started = JSON.parse(String(await receive()));
      reset();
    });
    await failureOf(
      bucket.s5w.uploadContent(CONTENT, { ...PLACE, imageOptions: { format: 'WEBP', maxWidth: 300 } }),
    );
    expect(started).toEqual({ ...PLACE, size: CONTENT.length, format: 'WEBP', maxWidth: 300 });
  });
});

describe('an upload in chunks', () => {
  test('awaits onStart, reports each offset, and logs each request', async ({ bucket }) => {
    const calls: unknown[] = [];
    await bucket.s5w.uploadContent(CONTENT, {
      ...PLACE,
      onStart: async ({ offset }) => calls.push([offset, await sleep(200).then(bucket.trace)]),
      onProgress: (offset) => calls.push(offset),
    });
    expect(calls).toEqual([[0, ['start']], 0, CHUNK, 2 * CHUNK, CONTENT.length]);
    expect(bucket.events()).toEqual([
      `debug upload ID started: a.bin, ${CONTENT.length} bytes in chunks of ${CHUNK}`,
      'debug upload ID completed: a.bin → file FILE',
    ]);
    expect(bucket.log.filter((line) => /^debug (POST|PATCH) \/v1\/\S+ → 20[01]/.test(line))).toHaveLength(5);
    expect(bucket.log.join()).not.toContain(bucket.server.token);
  });

  test('takes the chunk size that the server asks for', async ({ bucket }) => {
    bucket.proxy.on(
      'start',
      faults.rewrite((session) => ({ ...session, chunkSize: 12 * MIB })),
    );
    await bucket.s5w.uploadContent(CONTENT, PLACE);
    expect(bucket.trace()).toEqual(['start', 'chunk 0', 'chunk 12', 'complete']);
  });

  test('overlaps its chunks on a long round trip, and recovers from a lost one', async ({ bucket }) => {
    const { proxy } = bucket;
    proxy.on('start', faults.delay(80));
    proxy.on('chunk', faults.delay(proxy.waitFor('chunk', 3), faults.drop()), { skip: 1 });
    await bucket.client({ connections: undefined }).uploadContent(CONTENT, PLACE);
    expect(await bucket.hashes()).toEqual([HASH]);
    expect(bucket.trace().slice(0, 5)).toEqual(['start', 'chunk 0', 'chunk 8', 'chunk 16', 'status']);
    expect(proxy.requests(({ status }) => status === 409)).toEqual([]);
  });

  test('aborts its session when the file ends early', async ({ bucket }) => {
    const { path } = await tempFile('a.bin', CONTENT.length);
    const error = await failureOf(
      bucket.s5w.upload(path, { ...PLACE, onStart: () => truncateSync(path, 9 * MIB) }),
    );
    expect(error).toBeInstanceOf(FileChangedError);
    expect(error.message).toMatch(/ended at 9437184.*changed during the upload/);
    expect(bucket.proxy.requests('abort')).toMatchObject([{ status: 204 }]);
  });

  test('keeps the size that the file had at the start', async ({ bucket }) => {
    const { path, sha256 } = await tempFile('a.bin', CONTENT.length);
    await bucket.s5w.upload(path, { ...PLACE, onStart: () => appendFileSync(path, 'more') });
    expect(await bucket.hashes()).toEqual([sha256]);
  });
});

describe('errors', () => {
  test('refusals are typed and carry the words of the server', async ({ bucket }) => {
    const send = (options = {}, s5w = bucket.s5w) =>
      failureOf(s5w.uploadContent('text', { ...PLACE, ...options }));
    expect(await send({}, bucket.client({ token: `s5w_${'0'.repeat(64)}` }))).toBeInstanceOf(
      UnauthorizedError,
    );
    expect(await send({ folder: 'nowhere' })).toMatchObject({
      status: 422,
      message: 'Folder "nowhere" does not exist',
    });
    const invalid = await send({ imageOptions: { quality: 101 } });
    expect(invalid).toBeInstanceOf(ValidationError);
    expect(invalid.fieldErrors).toHaveProperty('quality');
    expect(await send({ imageOptions: { quality: 80 } })).toBeInstanceOf(ServerError);
    bucket.proxy.on('single', faults.refuse(403, 'Access token has expired'));
    expect(await send()).toBeInstanceOf(ForbiddenError);
    await bucket.server.restart({ quotaBytes: 1 });
    expect(await send()).toBeInstanceOf(PayloadTooLargeError);
  });

  test('a missing file and a folder are named', async ({ bucket }) => {
    for (const path of [join(tempFolder(), 'missing.bin'), tempFolder()]) {
      const error = await failureOf(bucket.s5w.upload(path, PLACE));
      expect(error).toBeInstanceOf(S5wError);
      expect(error.message).toContain(path);
    }
  });

  test('plain HTTP beyond the local network needs consent', ({ bucket }) => {
    expect(() => bucket.client({ url: 'http://files.example.com' })).toThrow('allowPlainHttp');
    expect(() => bucket.client({ url: 'http://files.example.com', allowPlainHttp: true })).not.toThrow();
  });
});

describe('an AbortSignal', () => {
  test('ends every call that waits for the server, with its reason', async ({ bucket: { s5w, proxy } }) => {
    const session = await s5w.start({ ...PLACE, size: 1 });
    const { path } = await tempFile('a.bin', 1);
    proxy.on('any', faults.silence(), ALWAYS);
    const stop = new AbortController();
    const options = { ...PLACE, size: 1, signal: stop.signal };
    const calls = [
      s5w.upload(path, options),
      s5w.uploadContent('a', options),
      s5w.relay([Buffer.from('a')], options),
      s5w.resume(session, path, options),
      s5w.start(options),
      s5w.append(session, Buffer.from('a'), options),
      s5w.status(session, options),
      s5w.complete(session, options),
      s5w.abort(session, options),
      s5w.check(options),
    ];
    await proxy.waitFor('any', 1 + calls.length);
    stop.abort(new Error('enough'));
    for (const error of await Promise.all(calls.map(failureOf))) expect(error).toBe(stop.signal.reason);
  });

  test('keeps the session, so that resume can go on', async ({ bucket }) => {
    const { path, sha256 } = await tempFile('a.bin', CONTENT.length);
    const stop = new AbortController();
    let id;
    const stopped = bucket.s5w.upload(path, {
      ...PLACE,
      signal: stop.signal,
      onStart: (session) => (id = session.id),
      onProgress: (offset) => offset > 0 && stop.abort(),
    });
    expect((await failureOf(stopped)).name).toBe('AbortError');
    expect((await bucket.s5w.resume(id, path)).content.hash).toBe(sha256);
    expect(bucket.proxy.bodyBytes('chunk')).toBe(CONTENT.length);
  });
});
