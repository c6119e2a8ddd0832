import { Ellipsis, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Menu, MenuItem, MenuTrigger, Popover, type MenuProps } from 'react-aria-components';
import { IconButton } from './button.tsx';
import { attempt } from './toasts.tsx';

/** Something the user can do, wherever it is offered: a button, a menu or a banner. */
export interface Command {
  label: string;
  icon?: LucideIcon;
  destructive?: boolean;
  disabled?: boolean;
  run: () => unknown;
}

export function CommandMenu({ commands, ...rest }: { commands: Command[] } & MenuProps<object>): ReactNode {
  return (
    <Menu {...rest} className="menu">
      {commands.map(({ label, icon: Icon, destructive, disabled, run }, index) => (
        <MenuItem
          key={index}
          className={destructive ? 'option danger' : 'option'}
          textValue={label}
          isDisabled={disabled}
          onAction={() => attempt(run)}
        >
          {Icon ? <Icon /> : <span className="icon-space" />}
          {label}
        </MenuItem>
      ))}
    </Menu>
  );
}

/** `children` is the button that opens it. */
export function DropDown({ commands, children }: { commands: Command[]; children: ReactNode }): ReactNode {
  return (
    <MenuTrigger>
      {children}
      <Popover className="popover" offset={4}>
        <CommandMenu commands={commands} />
      </Popover>
    </MenuTrigger>
  );
}

export function MoreMenu({ label, commands }: { label: string; commands: Command[] }): ReactNode {
  return (
    <DropDown commands={commands}>
      <IconButton icon={Ellipsis} label={label} />
    </DropDown>
  );
}
