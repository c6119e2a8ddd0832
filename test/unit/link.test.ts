import { expect, test } from 'vitest';
import { Bandwidth } from '../../app/main/pipeline/bandwidth.ts';
import { LIMITS } from '../../app/main/pipeline/limits.ts';
import { Link } from '../../app/main/pipeline/link.ts';

const MIB = 1024 * 1024;
const { signal } = new AbortController();

/** Time passes only when someone waits. */
function steppedClock() {
  const clock = {
    time: 0,
    now: () => clock.time,
    random: () => 0.5,
    after(delayMs: number, callback: () => void) {
      clock.time += delayMs;
      queueMicrotask(callback);
      return () => {};
    },
  };
  return clock;
}

/** Fills the lane again and again, over a link with one shared rate and a 2 MiB window per connection. */
async function settle({
  roundTripMs,
  mibPerSecond,
  bytes,
}: {
  roundTripMs: number;
  mibPerSecond: number;
  bytes?: number;
}) {
  const clock = steppedClock();
  const link = new Link(clock, LIMITS, () => roundTripMs);
  let mostInFlight = 0;
  let running = 0;
  for (let round = 0; round < 30; round += 1) {
    const size = bytes ?? link.chunkSize;
    const stop = new AbortController();
    const asked = Promise.allSettled(Array.from({ length: 200 }, () => link.acquire(size, stop.signal)));
    stop.abort();
    const slots = (await asked).flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
    running = slots.length;
    mostInFlight = Math.max(mostInFlight, running * size);
    clock.time +=
      roundTripMs +
      Math.max((size / (2 * MIB)) * roundTripMs, (running * size * 1000) / (mibPerSecond * MIB));
    for (const slot of slots) slot.succeed();
    for (const slot of slots) slot.release();
  }
  return { link, running, mostInFlight };
}

test('a long fast link gets several large chunks, within 64 MiB', async () => {
  const { running, mostInFlight } = await settle({ roundTripMs: 80, mibPerSecond: 119 });
  expect(running).toBeGreaterThanOrEqual(5);
  expect(mostInFlight).toBeGreaterThan(50 * MIB);
  expect(mostInFlight).toBeLessThanOrEqual(64 * MIB);
});

test('a slow link gets one connection and the smallest chunks', async () => {
  const { link, mostInFlight } = await settle({ roundTripMs: 50, mibPerSecond: 0.25 });
  expect(mostInFlight).toBe(4 * MIB);
  expect(link.chunkSize).toBe(4 * MIB);
});

test('small files go many at once on a fast link, and few on a slow one', async () => {
  expect((await settle({ roundTripMs: 80, mibPerSecond: 119, bytes: 30_000 })).running).toBeGreaterThan(64);
  expect((await settle({ roundTripMs: 50, mibPerSecond: 0.25, bytes: 30_000 })).running).toBeLessThanOrEqual(
    4,
  );
});

test('a small file gets its slot while heavy bodies fill theirs', async () => {
  const link = new Link(steppedClock(), LIMITS, () => 50);
  const order: string[] = [];
  const first = await link.acquire(8 * MIB, signal);
  const second = link.acquire(8 * MIB, signal).then(() => order.push('heavy'));
  await link.acquire(1000, signal).then(() => order.push('small'));
  first.release();
  await second;
  expect(order).toEqual(['small', 'heavy']);
});

test('the limit is met, and can change in the middle of a body', async () => {
  const clock = steppedClock();
  const bandwidth = new Bandwidth(clock);
  bandwidth.setLimit(MIB);
  let sent = 0;
  for await (const slice of bandwidth.meter([Buffer.alloc(30 * MIB)], {
    sliceBytes: MIB,
    signal,
    onSent() {},
  })) {
    sent += slice.length;
    if (sent >= 10 * MIB) bandwidth.setLimit(4 * MIB);
  }
  expect(sent).toBe(30 * MIB);
  expect(clock.time / 1000).toBeCloseTo(10 + 5, 0);
});
