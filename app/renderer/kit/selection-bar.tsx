import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Toolbar } from 'react-aria-components';
import { t } from '../texts/texts.ts';
import { IconButton } from './button.tsx';
import { MoreMenu, type Command } from './menu.tsx';
import { CommandButtons } from './notes.tsx';

const MOST_BUTTONS = 3;

export function SelectionBar(props: { count: number; commands: Command[]; onClear: () => void }): ReactNode {
  const overflow = props.commands.filter(({ destructive }) => !destructive).slice(MOST_BUTTONS);
  return (
    <Toolbar className="selection-bar" aria-label={t('selectionActions')}>
      <strong role="status">{t('selectedCount', { count: props.count })}</strong>
      <CommandButtons
        commands={props.commands.filter((command) => !overflow.includes(command))}
        look="quiet"
      />
      {overflow.length > 0 && <MoreMenu label={t('moreActions')} commands={overflow} />}
      <IconButton icon={X} label={t('clearSelection')} onPress={props.onClear} />
    </Toolbar>
  );
}
