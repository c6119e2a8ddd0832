import { emptyCounts, type Activity, type Counts, type Summary } from '../../app/shared/summary.ts';

/** A quarter done. */
export function summaryWith(
  activity: Activity,
  some: Partial<Counts> = {},
  rest: Partial<Summary> = {},
): Summary {
  const counts = { ...emptyCounts(), ...some };
  return {
    activity,
    scanning: false,
    counts,
    current: { counts, totalBytes: 400, doneBytes: 100 },
    bytesPerSecond: 0,
    secondsLeft: null,
    lastProgressAt: 0,
    holds: [],
    revision: 1,
    ...rest,
  };
}
