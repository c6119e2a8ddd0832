import { create } from 'zustand';
import { emptyCounts, type Group, type Summary } from '../../shared/summary.ts';
import type { Filter, Upload } from '../../shared/upload.ts';
import { toLines, type Key, type Listing } from './listing.ts';

export interface QueueState {
  summary: Summary;
  /** Bytes per second, one sample a second, oldest first. */
  speeds: number[];
  filter: Filter;
  search: string;
  listing: Listing;
  lines: Key[];
  /** Groups that the user opened or closed in this view. */
  folds: Map<Key, boolean>;
  /** Only the rows in or near sight; the rest stay in the worker. */
  uploads: Map<number, Upload>;
  groups: Map<Key, Group>;
  selected: Set<Key>;
  cursor: Key | null;
  /** Where a Shift selection starts. */
  anchor: Key | null;
  /** A new object asks the list to scroll there. */
  scrollTo: { index: number } | null;
  panelOpen: boolean;
}

export const useQueue = create<QueueState>(() => ({
  summary: {
    activity: 'idle',
    scanning: false,
    counts: emptyCounts(),
    current: { counts: emptyCounts(), totalBytes: 0, doneBytes: 0 },
    bytesPerSecond: 0,
    secondsLeft: null,
    lastProgressAt: 0,
    holds: [],
    revision: -1,
  },
  speeds: [],
  filter: 'all',
  search: '',
  listing: { top: [], members: new Map() },
  lines: [],
  folds: new Map(),
  uploads: new Map(),
  groups: new Map(),
  selected: new Set(),
  cursor: null,
  anchor: null,
  scrollTo: null,
  panelOpen: false,
}));

/** Groups open by themselves where the user is looking for particular files. */
export function isOpen({ folds, search, filter }: QueueState, group: Key): boolean {
  return folds.get(group) ?? (search.trim() !== '' || filter === 'attention');
}

/** Lays the lines out again. What is out of the view leaves the selection, so no action hits an unseen row. */
export function layOut(change: Partial<Pick<QueueState, 'listing' | 'folds'>>): void {
  const state = { ...useQueue.getState(), ...change };
  const lines = toLines(state.listing, (group) => isOpen(state, group));
  const kept = state.selected.size > 0 ? lines.filter((key) => state.selected.has(key)) : [];
  // When the cursor's row goes, the keyboard goes on from its neighbour; an open panel must not change its subject.
  const neighbour = (gone: Key): Key | null =>
    state.panelOpen ? null : (lines[Math.min(state.lines.indexOf(gone), lines.length - 1)] ?? null);
  useQueue.setState({
    ...change,
    lines,
    selected: kept.length === state.selected.size ? state.selected : new Set(kept),
    cursor: state.cursor === null || lines.includes(state.cursor) ? state.cursor : neighbour(state.cursor),
  });
}

export function setOpen(group: Key, open: boolean): void {
  layOut({ folds: new Map(useQueue.getState().folds).set(group, open) });
}
