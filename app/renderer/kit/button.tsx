import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button as AriaButton, Tooltip, TooltipTrigger, type ButtonProps } from 'react-aria-components';
import { attempt } from './toasts.tsx';

interface Props extends Omit<ButtonProps, 'children' | 'className' | 'onPress'> {
  label: string;
  icon?: LucideIcon;
  look?: 'plain' | 'primary' | 'quiet' | 'destructive';
  className?: string;
  onPress?: () => unknown;
}

export function Button({
  label,
  icon: Icon,
  look = 'plain',
  className = '',
  onPress,
  ...rest
}: Props): ReactNode {
  return (
    <AriaButton
      {...rest}
      className={`button ${look} ${className}`}
      onPress={onPress && (() => attempt(onPress))}
    >
      {Icon && <Icon />}
      <span className="label">{label}</span>
    </AriaButton>
  );
}

/** Its label is read out and shown as a tooltip. */
export function IconButton({ className = '', ...props }: Props & { icon: LucideIcon }): ReactNode {
  return (
    <TooltipTrigger delay={500}>
      <Button look="quiet" {...props} className={`icon-only ${className}`} />
      <Tooltip className="tooltip" offset={6} placement="bottom">
        {props.label}
      </Tooltip>
    </TooltipTrigger>
  );
}
