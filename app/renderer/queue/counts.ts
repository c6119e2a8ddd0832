import type { Counts, Totals } from '../../shared/summary.ts';
import { FILTER_OF, type Filter, type StateKind } from '../../shared/upload.ts';

const KINDS = Object.keys(FILTER_OF) as StateKind[];

export function kindsIn(counts: Counts, filter: Filter): StateKind[] {
  return KINDS.filter((kind) => counts[kind] > 0 && (filter === 'all' || FILTER_OF[kind] === filter));
}

export function countIn(counts: Counts, filter: Filter): number {
  return kindsIn(counts, filter).reduce((sum, kind) => sum + counts[kind], 0);
}

export function arrivedIn(counts: Counts): number {
  return counts.done + counts.skipped;
}

export function fractionOf({ doneBytes, totalBytes }: Totals): number {
  return totalBytes > 0 ? doneBytes / totalBytes : 0;
}
