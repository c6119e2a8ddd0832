import { expect, test } from 'vitest';
import { Bandwidth } from '../../app/main/pipeline/bandwidth.ts';
import { systemClock as clock } from '../../app/main/pipeline/clock.ts';
import { LIMITS } from '../../app/main/pipeline/limits.ts';
import { Link } from '../../app/main/pipeline/link.ts';
import { sendChunks } from '../../app/main/pipeline/send-chunks.ts';
import { bytesSource } from '../../app/main/pipeline/source.ts';
import { S5wApi } from '../../app/main/s5w/api.ts';
import { HttpTransport } from '../../app/main/s5w/http-transport.ts';
import { faults, startFaultProxy, type Fault } from '../support/fault-proxy.ts';
import { MIB, seededBytes, sha256 } from '../support/files.ts';
import { startTestServer } from '../support/server.ts';

const bytes = seededBytes(48 * MIB + 5);

async function uploadThrough(fault: Fault) {
  const server = await startTestServer();
  const proxy = await startFaultProxy(server.url);
  const api = new S5wApi(new HttpTransport({ address: proxy.url, token: server.token }));
  try {
    await server.createFolder('in');
    proxy.on('chunk', fault, { times: Infinity });
    // A long round trip, so that the link opens several connections.
    const link = new Link(clock, LIMITS, () => 2000);
    let session = await api.startUpload({ name: 'a.bin', folder: 'in', size: bytes.length });
    while (!session.isComplete()) {
      await sendChunks({
        api,
        link,
        clock,
        session,
        bandwidth: new Bandwidth(clock),
        source: bytesSource(bytes),
        signal: new AbortController().signal,
        chunkSize: () => 4 * MIB,
        maxInFlight: 4,
        onConfirmed: (confirmed) => (session = confirmed),
      });
    }
    expect((await api.completeUpload(session.id)).content.hash).toBe(sha256(bytes));
    return { link, chunks: proxy.requests('chunk') };
  } finally {
    await Promise.all([api.close(), proxy.close()]);
    await server.close();
  }
}

test('chunks travel together and are handled in order', async () => {
  const { chunks } = await uploadThrough(faults.delay(100));
  const atOnce = chunks.map(
    ({ startedAt }) =>
      chunks.filter((other) => other.startedAt <= startedAt && startedAt < other.endedAt!).length,
  );
  expect(Math.max(...atOnce)).toBeGreaterThanOrEqual(3);
  expect(chunks.map(({ status }) => status)).toEqual(Array(13).fill(200));
});

test('a proxy that allows one request at a time gets one connection', async () => {
  let isBusy = false;
  const { link, chunks } = await uploadThrough(async ({ forward, respond }) => {
    if (isBusy) return respond({ status: 503, headers: { connection: 'close' }, body: 'one at a time' });
    isBusy = true;
    const answer = await forward();
    isBusy = false;
    respond(answer);
  });
  expect(link.mayHoldChunks).toBe(false);
  expect(chunks.filter(({ status }) => status === 200)).toHaveLength(13);
});
