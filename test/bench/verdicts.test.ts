import { expect, test } from 'vitest';
import { fasterThan, judge, memoryUnder, noContentSent, perFileGrowth } from './floors.ts';
import { requireArrival } from './inputs.ts';

const run = (seconds: number, rest = {}) => ({ seconds, files: 1, bytes: 1, ...rest });

test.for([
  ['met', fasterThan('tus', 3), { s5w: run(1), tus: run(3) }],
  ['missed', fasterThan('tus', 3), { s5w: run(1), tus: run(2.9) }],
  ['unjudged', fasterThan('tus', 3), { s5w: run(1) }],
  ['missed', memoryUnder(250), { s5w: run(1, { peakMib: 100 }), stdin: run(1, { peakMib: 250 }) }],
  ['missed', memoryUnder(250), { s5w: run(1) }],
  ['missed', perFileGrowth(1.3), { s5w: run(14, { files: 10 }), baseline: run(1) }],
  ['missed', noContentSent(), { s5w: run(1, { server: { requests: { 'POST /v1/files': 1 } } }) }],
] as const)('judges floor %# as %s', ([outcome, floor, runs]) => {
  expect(judge(floor, runs).outcome).toBe(outcome);
});

test('accepts only each file once', () => {
  expect(() => requireArrival(['a', 'b'], ['b', 'a'])).not.toThrow();
  for (const arrived of [['a'], ['a', 'a'], ['a', 'x'], ['a', 'b', 'b']]) {
    expect(() => requireArrival(['a', 'b'], arrived)).toThrow('the server has');
  }
});
