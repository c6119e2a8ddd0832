export const KIB = 1024;
export const MIB = 1024 * KIB;

const BYTE_UNITS = ['byte', 'kilobyte', 'megabyte', 'gigabyte', 'terabyte'] as const;
const formats = new Map<string, Intl.NumberFormat>();

function formatUnit(value: number, locale: string, unit: string | undefined, digits: number): string {
  const key = `${locale} ${unit} ${digits}`;
  let format = formats.get(key);
  if (!format) {
    format = new Intl.NumberFormat(locale, {
      ...(unit && { style: 'unit', unit, unitDisplay: unit === 'byte' ? 'long' : 'short' }),
      minimumFractionDigits: digits,
      maximumFractionDigits: digits,
    });
    formats.set(key, format);
  }
  return format.format(value);
}

function scaleOf(bytes: number): { divisor: number; unit: string | undefined; digits: number } {
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log10(Math.max(1, bytes * 1.0005)) / 3));
  const divisor = 1000 ** power;
  return { divisor, unit: BYTE_UNITS[power], digits: power > 0 && bytes / divisor < 9.95 ? 1 : 0 };
}

/** Decimal units, as file managers show them: `4.0 GB`. */
export function formatBytes(bytes: number, locale = 'en'): string {
  const { divisor, unit, digits } = scaleOf(bytes);
  return formatUnit(bytes / divisor, locale, unit, digits);
}

/** The bare number for `part` in the unit of `total`: the `1.2` of `1.2 of 4.0 GB`. */
export function formatPartOf(part: number, total: number, locale = 'en'): string {
  const { divisor, digits } = scaleOf(total);
  return formatUnit(part / divisor, locale, undefined, digits);
}

/** One rounded unit, so that the figure stays steady: `40 sec`, `3 min`, `1.5 hr`. */
export function formatDuration(seconds: number, locale = 'en'): string {
  if (seconds < 58)
    return formatUnit(Math.max(1, seconds < 15 ? seconds : Math.round(seconds / 5) * 5), locale, 'second', 0);
  if (seconds < 5400) return formatUnit(seconds / 60, locale, 'minute', 0);
  if (seconds < 172_800) return formatUnit(seconds / 3600, locale, 'hour', 1);
  return formatUnit(seconds / 86_400, locale, 'day', 0);
}
