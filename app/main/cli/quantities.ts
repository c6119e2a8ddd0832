import { InvalidArgumentError } from 'commander';

type Units = [spelling: RegExp, worth: number][];

const PREFIXES = ['k', 'm', 'g', 't'];

function prefixed(suffix: string, base: number, worth = 1): Units {
  return PREFIXES.map((prefix, index) => [new RegExp(`^${prefix}${suffix}$`), worth * base ** (index + 1)]);
}

/** As in `dd`: `M` and `MiB` are binary, `MB` is decimal. */
const SIZES: Units = [[/^(b|bytes?)?$/, 1], ...prefixed('(ib?)?', 1024), ...prefixed('b', 1000)];
const RATES: Units = [...SIZES, ...prefixed('(bits?|bps)', 1000, 1 / 8)];
const DURATIONS: Units = [
  [/^ms$/, 0.001],
  [/^(s|secs?|seconds?)?$/, 1],
  [/^(m|mins?|minutes?)$/, 60],
  [/^(h|hrs?|hours?)$/, 3600],
  [/^(d|days?)$/, 86_400],
  [/^(w|weeks?)$/, 604_800],
];

/** A comma counts as a decimal mark only where it cannot be one that groups thousands. */
const TERM = /^(\d+(?:\.\d+|,\d{1,2})?|\.\d+)\s*([a-z]*)$/;

function amountOf(term: string, units: Units): number {
  const [, digits = 'NaN', unit = ''] = TERM.exec(term.trim().toLowerCase()) ?? [];
  return Number(digits.replace(',', '.')) * (units.find(([spelling]) => spelling.test(unit))?.[1] ?? NaN);
}

function demand(value: number, isValid: boolean, advice: string): number {
  if (!isValid) throw new InvalidArgumentError(advice);
  return value;
}

export function parseSize(text: string): number {
  const bytes = Math.round(amountOf(text, SIZES));
  return demand(bytes, Number.isSafeInteger(bytes), 'Give a size such as 1048576, 500K or 1.5G.');
}

/** Bytes per second. */
export function parseRate(text: string): number {
  const rate = Math.round(amountOf(text.replace(/\/s(ec)?\s*$/i, ''), RATES));
  return demand(
    rate,
    Number.isSafeInteger(rate) && rate > 0,
    'Give a rate above zero, such as 500K, 2M or 20Mbit.',
  );
}

/** Seconds. */
export function parseDuration(text: string): number {
  const terms = text.split(/(?<=[a-z])\s*(?=\d)/i);
  // The 30 of `1h30` would be read as seconds, which is hardly what was meant.
  const isAmbiguous = terms.length > 1 && /\d\s*$/.test(text);
  const seconds = terms.reduce((sum, term) => sum + amountOf(term, DURATIONS), 0);
  return demand(
    seconds,
    seconds > 0 && !isAmbiguous,
    'Give a time above zero, such as 90s, 10m, 1h30m or 7d.',
  );
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = /^\s*\d+\s*$/.test(text) ? Number(text) : NaN;
    return demand(value, value >= least && value <= most, `Give a whole number from ${least} to ${most}.`);
  };
}
