import { ask } from '../bridge/bridge.ts';
import { showQueue } from '../state/view-store.ts';
import type { Key } from './listing.ts';
import { setOpen, useQueue } from './queue-store.ts';
import { setQueueView } from './queue-sync.ts';

export type SelectMode = 'only' | 'toggle' | 'range' | 'move';

export function select(key: Key, mode: SelectMode): void {
  const { lines, selected, anchor } = useQueue.getState();
  const index = lines.indexOf(key);
  const from = anchor === null ? -1 : lines.indexOf(anchor);
  const moved = { cursor: key, scrollTo: { index } };
  if (mode === 'move') {
    useQueue.setState(moved);
  } else if (mode === 'range' && from >= 0) {
    const range = lines.slice(Math.min(from, index), Math.max(from, index) + 1);
    useQueue.setState({ ...moved, selected: new Set(range) });
  } else {
    const next = new Set(mode === 'toggle' ? selected : []);
    if (!next.delete(key)) next.add(key);
    useQueue.setState({ ...moved, selected: next, anchor: key });
  }
}

export function selectAll(): void {
  useQueue.setState(({ lines }) => ({ selected: new Set(lines) }));
}

export function clearSelection(): void {
  useQueue.setState({ selected: new Set() });
}

export function showDetails(id: number): void {
  select(id, 'only');
  useQueue.setState({ panelOpen: true });
}

/** Brings an upload into sight from anywhere, whatever hides it. */
export async function revealUpload(id: number): Promise<void> {
  showQueue();
  const [[upload]] = await Promise.all([
    ask('queue.get', { ids: [id] }),
    setQueueView({ filter: 'all', search: '' }),
  ]);
  if (!upload) return;
  if (upload.groupId !== null) setOpen(-upload.groupId, true);
  showDetails(id);
}
