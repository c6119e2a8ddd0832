import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useLayoutEffect, useRef, type ReactNode } from 'react';
import { t } from '../texts/texts.ts';
import { onListKeyDown } from './list-keys.ts';
import { useQueue } from './queue-store.ts';
import { watchRows } from './queue-sync.ts';
import { Row, ROW_HEIGHT, rowElementId } from './row.tsx';

/** Rows read beyond each edge of the view, so that they are there when they scroll in. */
const READ_AHEAD = 20;
/** Leaves room for the selection bar over the last rows. */
const END_PADDING = 64;
const rowHeight = (): number => ROW_HEIGHT;

export function focusList(): void {
  document.querySelector<HTMLElement>('.queue-list')?.focus();
}

export function QueueList(): ReactNode {
  const lines = useQueue((state) => state.lines);
  const cursor = useQueue((state) => state.cursor);
  const scrollTo = useQueue((state) => state.scrollTo);
  const scroller = useRef<HTMLDivElement>(null);
  // oxlint-disable-next-line react/incompatible-library -- Only the React Compiler minds, and it is not used.
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: rowHeight,
    overscan: 3,
    paddingEnd: END_PADDING,
  });
  const shown = virtualizer.getVirtualItems().map(({ index }) => ({ index, line: lines[index] ?? 0 }));

  // Rounded, so that scrolling asks for rows in a few large reads and not in one each frame.
  const first = Math.max(0, Math.floor((shown[0]?.index ?? 0) / READ_AHEAD) * READ_AHEAD - READ_AHEAD);
  const last = Math.ceil((shown.at(-1)?.index ?? 0) / READ_AHEAD) * READ_AHEAD + READ_AHEAD;
  useEffect(
    () => watchRows([...lines.slice(first, last + 1), ...(cursor === null ? [] : [cursor])]),
    [lines, first, last, cursor],
  );

  // New rows come in at the top. What the user has scrolled to must stay under their pointer.
  const linesBefore = useRef(lines);
  useLayoutEffect(() => {
    const list = scroller.current;
    if (list?.scrollTop) {
      const top = Math.floor(list.scrollTop / ROW_HEIGHT);
      const now = lines.indexOf(linesBefore.current[top] ?? 0);
      if (now >= 0 && now !== top) list.scrollTop += (now - top) * ROW_HEIGHT;
    }
    linesBefore.current = lines;
  }, [lines]);

  useEffect(() => {
    if (scrollTo && scrollTo.index >= 0) virtualizer.scrollToIndex(scrollTo.index);
  }, [scrollTo, virtualizer]);

  return (
    <div
      ref={scroller}
      className={cursor === null ? 'queue-list no-cursor' : 'queue-list'}
      role="treegrid"
      tabIndex={0}
      aria-label={t('uploads')}
      aria-multiselectable
      aria-rowcount={lines.length}
      aria-activedescendant={
        cursor !== null && shown.some(({ line }) => line === cursor) ? rowElementId(cursor) : undefined
      }
      onKeyDown={onListKeyDown}
    >
      <div role="rowgroup" style={{ height: virtualizer.getTotalSize() }}>
        {shown.map(({ index, line }) => (
          <Row key={line} line={line} index={index} />
        ))}
      </div>
    </div>
  );
}
