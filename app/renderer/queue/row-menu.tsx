import { useRef, type ReactNode } from 'react';
import { Popover } from 'react-aria-components';
import { create } from 'zustand';
import { CommandMenu, type Command } from '../kit/menu.tsx';
import { t } from '../texts/texts.ts';
import type { Key } from './listing.ts';
import { useQueue } from './queue-store.ts';
import { commandsFor } from './row-commands.ts';
import { select } from './selection.ts';

/** The commands are fixed when the menu opens, so that none moves under the pointer. */
const useRowMenu = create<{ x: number; y: number; commands: Command[] } | null>(() => null);

/** Opens for the selection if the line is part of it, else for that line alone. */
export function openRowMenu(key: Key, { x, y }: { x: number; y: number }): void {
  if (!useQueue.getState().selected.has(key)) select(key, 'only');
  const commands = commandsFor([...useQueue.getState().selected]);
  if (commands.length > 0) useRowMenu.setState({ x, y, commands }, true);
}

export function openRowMenuBelow(key: Key, element: Element): void {
  const { right, bottom } = element.getBoundingClientRect();
  openRowMenu(key, { x: right, y: bottom });
}

/** One menu serves all rows, which keeps rows cheap to draw while scrolling. */
export function RowMenu(): ReactNode {
  const menu = useRowMenu();
  const anchor = useRef<HTMLDivElement>(null);
  const close = (): void => useRowMenu.setState(null, true);
  if (!menu) return null;
  return (
    <>
      <div ref={anchor} className="menu-anchor" style={{ left: menu.x, top: menu.y }} />
      <Popover
        isOpen
        onOpenChange={close}
        triggerRef={anchor}
        placement={menu.x > innerWidth / 2 ? 'bottom end' : 'bottom start'}
        offset={2}
        className="popover"
        aria-label={t('moreActions')}
      >
        <CommandMenu
          commands={menu.commands}
          aria-label={t('moreActions')}
          autoFocus="first"
          onClose={close}
        />
      </Popover>
    </>
  );
}
