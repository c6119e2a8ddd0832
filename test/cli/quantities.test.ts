import { expect, test } from 'vitest';
import { parseDuration, parseRate, parseSize } from '../../app/main/cli/quantities.ts';

test.each([
  ['0', 0],
  ['  1048577\n', 1_048_577],
  ['500k', 512_000],
  ['1.5G', 1.5 * 2 ** 30],
  ['1,5 MiB', 1.5 * 2 ** 20],
  ['10 MB', 10_000_000],
  ['12 bytes', 12],
])('the size %j is %d bytes', (text, bytes) => expect(parseSize(text)).toBe(bytes));

test.each(['', '-1', '1,500', '1e3', 'M', '5 apples', '99999999T'])('%j is no size', (text) =>
  expect(() => parseSize(text)).toThrow('Give a size'),
);

test.each([
  ['2M', 2 * 2 ** 20],
  ['2 MiB/s', 2 * 2 ** 20],
  ['800kB/s', 800_000],
  ['20Mbit', 2_500_000],
  ['8 Mbps', 1_000_000],
])('the rate %j is %d bytes a second', (text, rate) => expect(parseRate(text)).toBe(rate));

test.each(['0', '-2M', 'fast', '2M/h'])('%j is no rate', (text) =>
  expect(() => parseRate(text)).toThrow('Give a rate'),
);

test.each([
  ['90', 90],
  ['500ms', 0.5],
  ['10 min', 600],
  ['1h30m', 5400],
  ['1 hour 30 minutes', 5400],
  ['7d', 604_800],
])('the time %j is %d seconds', (text, seconds) => expect(parseDuration(text)).toBe(seconds));

test.each(['', '0', '1h30', '1 month', '-5m'])('%j is no time', (text) =>
  expect(() => parseDuration(text)).toThrow('Give a time'),
);
