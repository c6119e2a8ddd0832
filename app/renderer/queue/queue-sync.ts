import type { QueueEvent } from '../../shared/contract.ts';
import type { Group, Summary } from '../../shared/summary.ts';
import { FILTERS, type Filter, type Upload } from '../../shared/upload.ts';
import { transport } from '../bridge/bridge.ts';
import { countIn } from './counts.ts';
import { isGroup, toListing, type Key } from './listing.ts';
import { layOut, useQueue } from './queue-store.ts';

const SPEED_SAMPLES = 60;
const MOST_ROWS_KEPT = 600;
const SHORTEST_RELIST_PAUSE_MS = 200;
const LONGEST_RELIST_PAUSE_MS = 3000;
/** A long list is read less often, so that reading it takes about a tenth of the time. */
const RELIST_PAUSE_FACTOR = 10;

let inSight: Key[] = [];
/** Rows that were read or asked for since the last revision. */
const fresh = new Set<Key>();
let reading: Promise<void> | undefined;
let nextReading: Promise<void> | undefined;
let relistAfter = 0;
let relistTimer: ReturnType<typeof setTimeout> | undefined;
let sampledAt = 0;

function keep(uploads: Upload[], groups: Group[]): void {
  const state = useQueue.getState();
  const next = { uploads: new Map(state.uploads), groups: new Map(state.groups) };
  for (const upload of uploads) if (fresh.has(upload.id)) next.uploads.set(upload.id, upload);
  for (const group of groups) if (fresh.has(-group.id)) next.groups.set(-group.id, group);
  useQueue.setState(next);
}

async function readRows(keys: Key[]): Promise<void> {
  const ids = keys.filter((key) => !isGroup(key));
  const groupIds = keys.filter(isGroup).map((key) => -key);
  // Each answer is kept as it comes, so that it cannot overwrite an event that came after it.
  await Promise.all([
    ids.length > 0 && transport.call('queue.get', { ids }).then((read) => read.ok && keep(read.value, [])),
    groupIds.length > 0 &&
      transport.call('queue.groups', { ids: groupIds }).then((read) => read.ok && keep([], read.value)),
  ]);
}

/** Rows in sight keep their old text until the new one comes; all others are dropped. */
function forgetRows(): void {
  const { uploads, groups } = useQueue.getState();
  const isInSight = ([key]: [Key, unknown]): boolean => inSight.includes(key);
  fresh.clear();
  useQueue.setState({
    uploads: new Map([...uploads].filter(isInSight)),
    groups: new Map([...groups].filter(isInSight)),
  });
}

export function watchRows(keys: Key[]): void {
  inSight = keys;
  if (fresh.size > MOST_ROWS_KEPT) forgetRows();
  const missing = [...new Set(keys)].filter((key) => !fresh.has(key));
  for (const key of missing) fresh.add(key);
  if (missing.length > 0) void readRows(missing);
}

async function readList(): Promise<void> {
  clearTimeout(relistTimer);
  relistTimer = undefined;
  const startedAt = performance.now();
  const { filter, search } = useQueue.getState();
  const result = await transport.call('queue.list', { filter, search: search.trim() || undefined });
  const view = useQueue.getState();
  if (result.ok && view.filter === filter && view.search === search)
    layOut({ listing: toListing(result.value.ids, result.value.groupIds) });
  const now = performance.now();
  const pause = (now - startedAt) * RELIST_PAUSE_FACTOR;
  relistAfter = now + Math.min(LONGEST_RELIST_PAUSE_MS, Math.max(SHORTEST_RELIST_PAUSE_MS, pause));
}

/** One read at a time, and one more for all who asked meanwhile, so that typing a search piles up no work. */
export function relist(): Promise<void> {
  if (!reading) return (reading = readList().finally(() => (reading = undefined)));
  return (nextReading ??= reading.then(() => {
    nextReading = undefined;
    return relist();
  }));
}

function relistSoon(): void {
  if (reading) void reading.then(relistSoon);
  else relistTimer ??= setTimeout(() => void relist(), relistAfter - performance.now());
}

function sampleSpeed(summary: Summary): number[] {
  const { speeds } = useQueue.getState();
  if (summary.activity !== 'working') return speeds.length > 0 ? [] : speeds;
  if (performance.now() - sampledAt < 1000) return speeds;
  sampledAt = performance.now();
  return [...speeds, summary.bytesPerSecond].slice(-SPEED_SAMPLES);
}

export function applyQueueEvent({ uploads, groups, summary }: Extract<QueueEvent, { type: 'queue' }>): void {
  const { summary: before, filter } = useQueue.getState();
  keep(uploads, groups);
  useQueue.setState({ summary, speeds: sampleSpeed(summary) });
  if (summary.revision !== before.revision) {
    forgetRows();
    watchRows(inSight);
    relistSoon();
  } else if (
    filter !== 'all' &&
    FILTERS.some((each) => countIn(summary.counts, each) !== countIn(before.counts, each))
  ) {
    relistSoon();
  }
}

/** Reads everything anew: at the start, and after the host was lost. */
export async function loadQueue(): Promise<void> {
  forgetRows();
  watchRows(inSight);
  const summary = transport.call('queue.summary', {}).then((result) => {
    if (result.ok) useQueue.setState({ summary: result.value });
  });
  await Promise.all([summary, relist()]);
}

export async function setQueueView(view: { filter?: Filter; search?: string }): Promise<void> {
  useQueue.setState({ ...view, folds: new Map(), scrollTo: { index: 0 } });
  await relist();
}
