import { Readable } from 'node:stream';
import { describe, expect } from 'vitest';
import {
  ConflictError,
  NotFoundError,
  PayloadTooLargeError,
  S5wError,
  ServerError,
  StreamCutError,
  StreamSizeError,
  ValidationError,
} from '../../app/main/library/index.ts';
import { faults } from '../support/fault-proxy.ts';
import { MIB, sha256 } from '../support/files.ts';
import { CHUNK, CONTENT, failureOf, HASH, PLACE, test } from './bucket.ts';

const SIZE = CONTENT.length;
const WHOLE = { ...PLACE, size: SIZE };

describe('the five steps', () => {
  test('append takes a session, or an id with or without an offset', async ({ bucket: { s5w, trace } }) => {
    const opened = await s5w.start({ ...WHOLE, sha256: HASH });
    expect(opened).toMatchObject({ name: 'a.bin', size: SIZE, offset: 0, chunkSize: CHUNK, file: null });
    expect(Date.parse(opened.expiresAt)).toBeGreaterThan(Date.now());
    const first = await s5w.append(opened, CONTENT.subarray(0, CHUNK));
    expect([first.isComplete(), first.remaining(), first.isDeduplicated()]).toEqual([
      false,
      SIZE - CHUNK,
      false,
    ]);
    await s5w.append(opened.id, CONTENT.subarray(CHUNK, 2 * CHUNK), { offset: CHUNK });
    await s5w.append(opened.id, CONTENT.subarray(2 * CHUNK));
    const last = await s5w.status(opened);
    expect([last.isComplete(), last.remaining()]).toEqual([true, 0]);
    expect((await s5w.complete(last)).content.hash).toBe(HASH);
    expect(trace()).toEqual(['start', 'chunk 0', 'chunk 8', 'chunk', 'status', 'complete']);
    await expect(s5w.abort(last)).rejects.toThrow(NotFoundError);
  });

  test('a broken rule is a typed error, and the session stays', async ({ bucket: { s5w } }) => {
    const session = await s5w.start({ ...PLACE, size: 10 * MIB });
    const append = (size: number) => s5w.append(session, Buffer.alloc(size));
    await expect(append(0)).rejects.toMatchObject({
      name: 'ApiError',
      status: 400,
      message: 'Chunk is empty',
    });
    await expect(append(MIB)).rejects.toThrow('Chunk is too small');
    await expect(append(16 * MIB + 1)).rejects.toThrow(PayloadTooLargeError);
    await expect(append(10 * MIB + 1)).rejects.toThrow(PayloadTooLargeError);
    await append(4 * MIB);
    await expect(append(4 * MIB)).rejects.toThrow(ConflictError);
    await expect(s5w.complete(session)).rejects.toThrow(ConflictError);
    expect((await s5w.status(session.id)).offset).toBe(4 * MIB);
  });

  test('start checks the folder and the quota before any byte', async ({ bucket: { s5w, server } }) => {
    await server.restart({ quotaBytes: MIB });
    await expect(s5w.start({ ...WHOLE, folder: 'nowhere' })).rejects.toThrow(ValidationError);
    await expect(s5w.start(WHOLE)).rejects.toThrow(PayloadTooLargeError);
  });

  test('start with a known hash gives the file and no session', async ({ bucket: { s5w, server } }) => {
    await server.putFile(null, 'known.txt', 'text');
    const session = await s5w.start({ ...PLACE, size: 4, sha256: sha256('text') });
    expect(session).toMatchObject({ id: '', chunkSize: 0, file: { folder: 'inbox' } });
    expect([session.isDeduplicated(), session.isComplete()]).toEqual([true, true]);
  });

  test('complete checks the hash, and the session is then gone', async ({ bucket: { s5w } }) => {
    const session = await s5w.append(
      await s5w.start({ ...PLACE, size: 4, sha256: HASH }),
      Buffer.from('text'),
    );
    await expect(s5w.complete(session)).rejects.toThrow('does not match the declared checksum');
    await expect(s5w.status(session)).rejects.toThrow(NotFoundError);
  });

  test('abort works once', async ({ bucket: { s5w } }) => {
    const session = await s5w.start(WHOLE);
    await s5w.abort(session);
    await expect(s5w.abort(session.id)).rejects.toThrow(NotFoundError);
  });

  test('retries repeats only what is safe to repeat', async ({ bucket }) => {
    const s5w = bucket.client({ retries: 2 });
    const session = await s5w.start({ ...PLACE, size: 4 });
    for (const kind of ['check', 'status', 'chunk', 'complete', 'abort'] as const) {
      bucket.proxy.on(kind, faults.refuse(503, 'Busy'));
    }
    await s5w.check();
    await s5w.status(session);
    await expect(s5w.append(session, Buffer.from('text'))).rejects.toThrow(ServerError);
    await expect(s5w.complete(session)).rejects.toThrow(ServerError);
    await s5w.abort(session);
    expect(bucket.trace().join()).toBe('start,check,check,status,status,chunk 0,complete,abort,abort');
  });
});

describe('relay', () => {
  function* unevenPieces(content: Buffer) {
    const lengths = [1, 0, 70_001, 9 * MIB, 333];
    for (let at = 0, turn = 0; at < content.length; turn++) {
      yield content.subarray(at, (at += lengths[turn % lengths.length]));
    }
  }

  test.for([0, 100_000, SIZE])(
    'sends %i bytes that come in pieces of any length',
    async (size, { bucket }) => {
      const content = CONTENT.subarray(0, size);
      await bucket.s5w.relay(Readable.from(unevenPieces(content)), { ...PLACE, size });
      expect(await bucket.hashes()).toEqual([sha256(content)]);
    },
  );

  test('sends a lost chunk again, although the producer reuses its buffer', async ({ bucket }) => {
    function* reusing() {
      const buffer = Buffer.alloc(MIB);
      for (let at = 0; at < SIZE; at += MIB) yield buffer.subarray(0, CONTENT.copy(buffer, 0, at));
    }
    bucket.proxy.on('chunk', faults.drop(), { skip: 1 });
    await bucket.s5w.relay(reusing(), WHOLE);
    expect(await bucket.hashes()).toEqual([HASH]);
  });

  test.for([
    [SIZE - 1, SIZE, 'shorter'],
    [SIZE, SIZE - 1, 'longer'],
    [9, 10, 'shorter'],
    [11, 10, 'longer'],
    [1, 0, 'longer'],
  ] as const)('%i bytes declared as %i are an error', async ([length, size, word], { bucket }) => {
    const error = await failureOf(
      bucket.s5w.relay(unevenPieces(CONTENT.subarray(0, length)), { ...PLACE, size }),
    );
    expect(error).toBeInstanceOf(StreamSizeError);
    expect(error.message).toContain(word);
    expect(await bucket.hashes()).toEqual([]);
    expect(bucket.proxy.requests('abort')).toHaveLength(bucket.proxy.requests('start').length);
  });

  test("a stream's own failure is the cause, and frees the session", async ({ bucket }) => {
    const cause = new Error('the camera was unplugged');
    async function* failing() {
      yield CONTENT.subarray(0, 9 * MIB);
      throw cause;
    }
    const error = await failureOf(bucket.s5w.relay(failing(), WHOLE));
    expect(error).toBeInstanceOf(StreamCutError);
    expect(error.cause).toBe(cause);
    expect(bucket.trace().at(-1)).toBe('abort');
  });

  test('a stream of text is refused, not stored as other bytes', async ({ bucket }) => {
    const error = await failureOf(bucket.s5w.relay(Readable.from(['some ', 'text']), { ...PLACE, size: 9 }));
    expect(error).toBeInstanceOf(S5wError);
    expect(await bucket.hashes()).toEqual([]);
  });
});
