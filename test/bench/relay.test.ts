import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { MIB, seededBytes, sha256 } from '../support/files.ts';
import { WINDOW_BYTES, type LinkModel } from './link.ts';
import { startRelay } from './relay.ts';

const FAST = { roundTripMs: 10, bitsPerSecond: 1e9 };

async function relayToEcho(model: LinkModel) {
  const server = createServer({ allowHalfOpen: true }, (socket) => socket.on('error', () => {}).pipe(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const relay = await startRelay((server.address() as { port: number }).port, model);
  onTestFinished(() => {
    relay.close();
    server.close();
  });
  const echo = (bytes: Buffer) => buffer(connect(relay.port, '127.0.0.1').end(bytes));
  return { relay, echo };
}

test('passes the bytes of several connections intact, in both directions', async () => {
  const { relay, echo } = await relayToEcho(FAST);
  const sent = [0, 1, 1501, 65_537, WINDOW_BYTES, 9 * MIB + 7].map((size) => seededBytes(size, size));
  const total = Buffer.concat(sent).length;

  expect((await Promise.all(sent.map(echo))).map(sha256)).toEqual(sent.map(sha256));
  expect(relay.traffic()).toMatchObject({ connections: 6, bytesUp: total, bytesDown: total, resets: 0 });
});

// Only lower bounds: a busy machine cannot break them.
test.for([
  ['the handshake and the round trip', { ...FAST, roundTripMs: 150 }, [1], 300],
  ['the shared rate', { ...FAST, bitsPerSecond: 8e6 }, [200_000, 200_000], 400],
  ['the window', { ...FAST, roundTripMs: 150 }, [3 * WINDOW_BYTES + 1], 5 * 150],
] as const)('is never quicker than %s', async ([, model, sizes, leastMs]) => {
  const { echo } = await relayToEcho(model);
  const sent = sizes.map((size) => seededBytes(size));
  const start = performance.now();
  await Promise.all(sent.map(echo));
  // A timer may fire a millisecond early.
  expect(performance.now() - start).toBeGreaterThan(leastMs - 2);
});

test('lets a short message overtake a long one', async () => {
  const { relay, echo } = await relayToEcho({ ...FAST, bitsPerSecond: 80_000 });
  // One read of the relay, and six seconds of the link.
  const long = echo(seededBytes(60_000)).catch(() => {});
  await expect.poll(() => relay.traffic().bytesUp).toBeGreaterThan(0);
  await echo(seededBytes(100));
  expect(relay.traffic().bytesUp).toBeLessThan(60_000);
  relay.close();
  await long;
});

test('resets the connection that carries the marked byte, and goes on', async () => {
  const { relay, echo } = await relayToEcho({ ...FAST, resetEveryBytes: MIB });
  await expect(echo(seededBytes(1.5 * MIB))).rejects.toThrow(/ECONNRESET|EPIPE|ENOTCONN/);
  expect(await echo(Buffer.from('next'))).toEqual(Buffer.from('next'));
  expect(relay.traffic().resets).toBe(1);
});
