import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button as AriaButton, Tooltip, TooltipTrigger, type ButtonProps } from 'react-aria-components';
import { attempt } from './toasts.tsx';

interface Props extends Omit<ButtonProps, 'children' | 'className' | 'onPress' | 'isPending'> {
  label: string;
  icon?: LucideIcon;
  look?: 'plain' | 'primary' | 'quiet' | 'destructive';
  className?: string;
  onPress?: () => unknown;
  /** Not React Aria's `isPending`, whose announcement points at the button even after its dialog has closed. */
  isBusy?: boolean;
}

export function Button({
  label,
  icon: Icon,
  look = 'plain',
  className = '',
  onPress,
  isBusy,
  ...rest
}: Props): ReactNode {
  return (
    <AriaButton
      {...rest}
      className={`button ${look} ${className}`}
      data-busy={isBusy || undefined}
      aria-disabled={isBusy || undefined}
      onPress={onPress && (() => attempt(onPress))}
    >
      {Icon && <Icon />}
      <span className="label">{label}</span>
    </AriaButton>
  );
}

/** For a button whose label is hidden, always or in a narrow window. */
export function HintedButton(props: Props): ReactNode {
  return (
    <TooltipTrigger delay={500}>
      <Button {...props} />
      <Tooltip className="tooltip" offset={6} placement="bottom">
        {props.label}
      </Tooltip>
    </TooltipTrigger>
  );
}

export function IconButton({ className = '', ...props }: Props & { icon: LucideIcon }): ReactNode {
  return <HintedButton look="quiet" {...props} className={`icon-only ${className}`} />;
}
