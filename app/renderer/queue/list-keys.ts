import type { KeyboardEvent } from 'react';
import type { Action } from '../../shared/upload.ts';
import { hasCommandKey, shortcutOf } from '../kit/keys.ts';
import { attempt } from '../kit/toasts.tsx';
import { isGroup } from './listing.ts';
import { act, actionsFor, statesOf } from './queue-actions.ts';
import { setOpen, useQueue } from './queue-store.ts';
import { copyLinksOf } from './row-commands.ts';
import { openRowMenuBelow } from './row-menu.tsx';
import { activate, ROW_HEIGHT, rowElementId } from './row.tsx';
import { clearSelection, select, selectAll } from './selection.ts';

async function actOnSelection(...preferred: Action[]): Promise<void> {
  const state = useQueue.getState();
  const allowed = actionsFor(statesOf(state.selected, state));
  const action = preferred.find((each) => allowed.includes(each));
  if (action) await act(action, [...state.selected]);
}

function movement(event: KeyboardEvent): (() => void) | undefined {
  const { lines, cursor } = useQueue.getState();
  const page = Math.max(1, Math.floor(event.currentTarget.clientHeight / ROW_HEIGHT) - 1);
  const steps: Record<string, number> = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: page,
    PageUp: -page,
    End: Infinity,
    Home: -Infinity,
  };
  const step = steps[event.key];
  if (step === undefined) return undefined;
  const from = cursor === null ? -1 : lines.indexOf(cursor);
  const line = lines[Math.min(lines.length - 1, Math.max(0, from + step))];
  const mode = event.shiftKey ? 'range' : hasCommandKey(event) ? 'move' : 'only';
  return () => line !== undefined && select(line, mode);
}

function handlerFor(event: KeyboardEvent): (() => unknown) | undefined {
  const { cursor, selected, uploads, panelOpen } = useQueue.getState();
  const shortcut = shortcutOf(event);
  if (shortcut === 'a') return selectAll;
  if (shortcut === 'c' && selected.size > 0) return () => copyLinksOf([...selected]);
  if (event.key === 'Escape')
    return panelOpen ? () => useQueue.setState({ panelOpen: false }) : clearSelection;
  if (event.key === 'Delete' || event.key === 'Backspace') return () => actOnSelection('cancel', 'remove');
  if (event.key === ' ' && !hasCommandKey(event)) return () => actOnSelection('pause', 'resume');
  if (cursor === null) return movement(event);

  const list = event.currentTarget;
  const groupId = uploads.get(cursor)?.groupId;
  switch (event.shiftKey && event.key === 'F10' ? 'ContextMenu' : event.key) {
    case ' ':
      return () => select(cursor, 'toggle');
    case 'Enter':
      return () => activate(cursor);
    case 'ArrowRight':
      return () => isGroup(cursor) && setOpen(cursor, true);
    case 'ArrowLeft':
      return () => (isGroup(cursor) ? setOpen(cursor, false) : groupId && select(-groupId, 'only'));
    case 'ContextMenu':
      return () => openRowMenuBelow(cursor, document.getElementById(rowElementId(cursor)) ?? list);
    default:
      return movement(event);
  }
}

export function onListKeyDown(event: KeyboardEvent): void {
  const handle = event.target === event.currentTarget ? handlerFor(event) : undefined;
  if (!handle) return;
  event.preventDefault();
  attempt(handle);
}
