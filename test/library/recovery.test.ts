import { writeFileSync } from 'node:fs';
import { describe, expect, vi } from 'vitest';
import {
  ApiError,
  NotFoundError,
  ServerError,
  UploadInterruptedError,
  UploadUnconfirmedError,
  ValidationError,
} from '../../app/main/library/index.ts';
import { faults } from '../support/fault-proxy.ts';
import { MIB, seededBytes, tempFile } from '../support/files.ts';
import { ALWAYS, CHUNK, CONTENT, failureOf, HASH, PLACE, test } from './bucket.ts';

vi.setConfig({ maxConcurrency: 12 });
const SIZE = CONTENT.length;
const UNAVAILABLE = faults.refuse(503, 'Busy');

describe.concurrent('complete', () => {
  test('whose request was lost is repeated only after 30 s', async ({ bucket }) => {
    bucket.proxy.on('complete', faults.drop());
    await bucket.s5w.uploadContent(CONTENT, PLACE);
    const [lost, repeat] = bucket.proxy.requests('complete');
    expect(repeat.startedAt - lost.startedAt).toBeGreaterThanOrEqual(30_000);
    expect(await bucket.hashes()).toEqual([HASH]);
  });

  test('whose answer was lost is unconfirmed, and nothing is guessed from the folder', async ({ bucket }) => {
    bucket.proxy.on('complete', faults.loseAnswer());
    const error = await failureOf(bucket.s5w.uploadContent(CONTENT, PLACE));
    expect(error).toBeInstanceOf(UploadUnconfirmedError);
    expect(error.fileName).toBe('a.bin');
    expect(bucket.proxy.log.at(-1)!.path).toBe(`/v1/uploads/${error.uploadId}`);
    expect(bucket.trace().slice(-2)).toEqual(['complete', 'status']);
    expect(bucket.events().at(-1)).toMatch(/^error upload ID completed but not confirmed: ./);
    expect(await bucket.hashes()).toEqual([HASH]);
  });

  test('that the server finishes after a 504 is not repeated', async ({ bucket }) => {
    bucket.proxy.on('complete', faults.handleLate(5000));
    expect(await failureOf(bucket.s5w.uploadContent(CONTENT, PLACE))).toBeInstanceOf(UploadUnconfirmedError);
    expect(bucket.proxy.requests('complete')).toHaveLength(1);
  });

  test('that fails three times is interrupted, and resume sends no chunk', async ({ bucket }) => {
    const { path, sha256 } = await tempFile('a.bin', SIZE);
    bucket.proxy.on('complete', UNAVAILABLE, { times: 3 });
    bucket.proxy.on('status', faults.drop());
    const error = await failureOf(bucket.s5w.upload(path, PLACE));
    expect(error).toBeInstanceOf(UploadInterruptedError);
    expect(error.offset).toBe(SIZE);
    expect(bucket.events().slice(1, 3)).toEqual([
      'warn upload ID: completing failed (attempt 1/3), retry in 1000 ms: Busy',
      'warn upload ID: completing failed (attempt 2/3), retry in 2000 ms: Busy',
    ]);
    bucket.proxy.log.length = 0;
    expect((await bucket.s5w.resume(error.uploadId, path)).content.hash).toBe(sha256);
    expect(bucket.trace()).toEqual(['status', 'complete']);
  });

  test('that is refused aborts the session', async ({ bucket }) => {
    bucket.proxy.on('complete', faults.refuse(422, 'No'));
    expect(await failureOf(bucket.s5w.uploadContent(CONTENT, PLACE))).toBeInstanceOf(ValidationError);
    expect(bucket.trace().slice(-2)).toEqual(['complete', 'abort']);
  });
});

describe.concurrent('a chunk', () => {
  test.for([
    ['is lost', faults.drop()],
    ['is cut off', faults.cutAfter(MIB)],
    ['gets a 503', UNAVAILABLE],
    ['gets a 409', faults.refuse(409, 'Chunk offset 1 does not continue this upload at 2')],
  ] as const)('that %s is sent again after asking the server', async ([, fault], { bucket }) => {
    bucket.proxy.on('chunk', fault, { skip: 1 });
    await bucket.s5w.uploadContent(CONTENT, PLACE);
    expect(bucket.trace()).toEqual([
      'start',
      'chunk 0',
      'chunk 8',
      'status',
      'chunk 8',
      'chunk 16',
      'complete',
    ]);
    expect(bucket.events().slice(1, 3)).toEqual([
      expect.stringContaining(`warn upload ID: chunk at ${CHUNK} failed (attempt 1/3), retry in 1000 ms: `),
      `debug upload ID: the server holds ${CHUNK} of ${SIZE} bytes, continuing`,
    ]);
    expect(await bucket.hashes()).toEqual([HASH]);
  });

  test('whose answer is lost is not sent again, and still counts as progress', async ({ bucket }) => {
    bucket.proxy.on('chunk', faults.loseAnswer());
    const offsets: number[] = [];
    await bucket.s5w.uploadContent(CONTENT, { ...PLACE, onProgress: (offset) => offsets.push(offset) });
    expect(bucket.trace()).toEqual(['start', 'chunk 0', 'status', 'chunk 8', 'chunk 16', 'complete']);
    expect(offsets).toEqual([0, CHUNK, 2 * CHUNK, SIZE]);
  });

  test('is guarded by its offset when the server cannot be asked either', async ({ bucket }) => {
    bucket.proxy.on('chunk', faults.loseAnswer());
    bucket.proxy.on('status', faults.drop());
    await bucket.s5w.uploadContent(CONTENT, PLACE);
    expect(bucket.trace().slice(1, 6)).toEqual(['chunk 0', 'status', 'chunk 0', 'status', 'chunk 8']);
    expect(await bucket.hashes()).toEqual([HASH]);
  });

  test('that outlasts transferTimeout is sent again', async ({ bucket }) => {
    bucket.proxy.on('chunk', faults.silence());
    await bucket.client({ transferTimeout: 5000, chunkThreshold: 0 }).uploadContent('text', PLACE);
    expect(bucket.trace()).toEqual(['start', 'chunk 0', 'status', 'chunk 0', 'complete']);
  });

  test('that fails three times in a row, 1 s and 2 s apart, interrupts and keeps the session', async ({
    bucket,
  }) => {
    bucket.proxy.on('chunk', UNAVAILABLE, { skip: 1, ...ALWAYS });
    const error = await failureOf(bucket.s5w.uploadContent(CONTENT, PLACE));
    expect(error).toBeInstanceOf(UploadInterruptedError);
    expect(error).toMatchObject({ offset: CHUNK, size: SIZE, cause: expect.any(ServerError) });
    const [, first, second, third, ...more] = bucket.proxy.requests('chunk');
    expect(more).toEqual([]);
    expect(second.startedAt - first.startedAt).toBeGreaterThanOrEqual(1000);
    expect(third.startedAt - second.startedAt).toBeGreaterThanOrEqual(2000);
    expect(bucket.events().at(-1)).toBe(
      `error upload ID interrupted at ${CHUNK} of ${SIZE} after 3 attempts: Busy`,
    );
    expect((await bucket.s5w.status(error.uploadId)).offset).toBe(CHUNK);
  });

  test('that succeeds resets the count of failures', async ({ bucket }) => {
    for (const start of [0, CHUNK])
      bucket.proxy.on(({ offset }) => offset === start, UNAVAILABLE, { times: 2 });
    await bucket.s5w.uploadContent(CONTENT, PLACE);
    expect(bucket.log.join().match(/attempt \d/g)).toEqual([
      'attempt 1',
      'attempt 2',
      'attempt 1',
      'attempt 2',
    ]);
  });

  test.for([400, 404, 413, 422])(
    'refused with %i aborts, even if the abort fails',
    async (status, { bucket }) => {
      bucket.proxy.on('chunk', faults.refuse(status, 'No'));
      bucket.proxy.on('abort', faults.drop());
      const error = await failureOf(bucket.s5w.uploadContent(CONTENT, PLACE));
      expect(error).toBeInstanceOf(ApiError);
      expect(error.status).toBe(status);
      expect(bucket.trace()).toEqual(['start', 'chunk 0', 'abort']);
      expect(bucket.events().at(-1)).toBe('error upload ID refused at 0: No');
    },
  );
});

describe.concurrent('resume', () => {
  async function halfDone(s5w) {
    const { path } = await tempFile('a.bin', SIZE, 1);
    const session = await s5w.start({ ...PLACE, size: SIZE, sha256: HASH });
    await s5w.append(session, CONTENT.subarray(0, 5 * MIB));
    return { path, id: session.id };
  }

  test("goes on from the server's offset, in another client", async ({ bucket }) => {
    const { id, path } = await halfDone(bucket.s5w);
    const offsets: number[] = [];
    await bucket.client().resume(id, path, { onProgress: (offset) => offsets.push(offset) });
    expect(offsets).toEqual([5 * MIB, 13 * MIB, SIZE]);
    expect(bucket.events()[0]).toBe(`debug upload ID resumed at ${5 * MIB} of ${SIZE} bytes`);
    expect(await bucket.hashes()).toEqual([HASH]);
  });

  test('refuses a file of another size and keeps the session', async ({ bucket }) => {
    const { id } = await halfDone(bucket.s5w);
    await expect(bucket.s5w.resume(id, (await tempFile('b.bin', 5)).path)).rejects.toThrow(
      'not the same file',
    );
    expect((await bucket.s5w.status(id)).offset).toBe(5 * MIB);
  });

  test('is stopped by the hash when the content differs', async ({ bucket }) => {
    const { id, path } = await halfDone(bucket.s5w);
    writeFileSync(path, seededBytes(SIZE, 'other'));
    await expect(bucket.s5w.resume(id, path)).rejects.toThrow(ValidationError);
    expect(await bucket.hashes()).toEqual([]);
  });

  test('says when the session is gone', async ({ bucket }) => {
    const { id, path } = await halfDone(bucket.s5w);
    await bucket.s5w.abort(id);
    await expect(bucket.s5w.resume(id, path)).rejects.toThrow(NotFoundError);
  });
});
