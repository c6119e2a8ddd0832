import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Toolbar } from 'react-aria-components';
import { t } from '../texts/texts.ts';
import { IconButton } from './button.tsx';
import type { Command } from './menu.tsx';
import { CommandButtons } from './notes.tsx';

export function SelectionBar(props: { count: number; commands: Command[]; onClear: () => void }): ReactNode {
  return (
    <Toolbar className="selection-bar" aria-label={t('selectionActions')}>
      <strong role="status">{t('selectedCount', { count: props.count })}</strong>
      <CommandButtons commands={props.commands} look="quiet" />
      <IconButton icon={X} label={t('clearSelection')} onPress={props.onClear} />
    </Toolbar>
  );
}
