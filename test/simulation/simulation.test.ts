import { expect, test } from 'vitest';
import { simulate } from './simulate.ts';

const SEEDS = 400;

async function traceOf(seed: number): Promise<string[]> {
  const lines: string[] = [];
  await simulate(seed, (line) => lines.push(line));
  return lines;
}

test(`${SEEDS} seeds keep the five promises (to replay one: npm run simulate -- --seed N)`, async () => {
  const broken = [];
  for (let seed = 1; seed <= SEEDS; seed += 1) {
    const violation = await simulate(seed);
    if (violation) broken.push({ seed, rule: violation.rule, message: violation.message });
  }
  expect(broken).toEqual([]);
});

test('a seed replays exactly, whatever ran before it', async () => {
  const seeds = Array.from({ length: 30 }, (_, at) => at + 1);
  const traces = new Map<number, string[]>();
  for (const seed of seeds) traces.set(seed, await traceOf(seed));
  for (const seed of seeds.toReversed()) expect(await traceOf(seed)).toEqual(traces.get(seed));
  expect(new Set([...traces.values()].map(String)).size).toBe(seeds.length);
});
