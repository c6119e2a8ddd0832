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
