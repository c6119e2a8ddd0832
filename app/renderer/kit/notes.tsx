import { CircleAlert, Info, TriangleAlert, X, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Problem } from '../../shared/problem.ts';
import { problemText, t } from '../texts/texts.ts';
import { Button, IconButton } from './button.tsx';
import type { Command } from './menu.tsx';

export function ProblemNote({ problem }: { problem: Problem | null }): ReactNode {
  return (
    problem && (
      <p className="problem-note" role="alert">
        <CircleAlert />
        <span>{problemText(problem)}</span>
      </p>
    )
  );
}

export function CommandButtons({ commands, look }: { commands: Command[]; look?: 'quiet' }): ReactNode {
  return commands.map(({ label, icon, run }) => (
    <Button key={label} label={label} icon={icon} look={look} onPress={run} />
  ));
}

interface BannerProps {
  tone: 'info' | 'warning';
  icon?: LucideIcon;
  text: string;
  detail?: ReactNode;
  commands?: Command[];
  onDismiss?: () => unknown;
}

export function Banner({ tone, icon, text, detail, commands = [], onDismiss }: BannerProps): ReactNode {
  const Icon = icon ?? (tone === 'info' ? Info : TriangleAlert);
  return (
    <div className={`banner banner-${tone}`}>
      <Icon />
      <p>
        <strong role={tone === 'info' ? 'status' : 'alert'}>{text}</strong> {detail}
      </p>
      <div className="cluster">
        <CommandButtons commands={commands} />
        {onDismiss && <IconButton icon={X} label={t('dismiss')} onPress={onDismiss} />}
      </div>
    </div>
  );
}

export function EmptyNote(props: { icon: LucideIcon; text: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty-note">
      <props.icon />
      <p>{props.text}</p>
      {props.children}
    </div>
  );
}

/** Terms whose value is missing are left out. */
export function FactList({ entries }: { entries: [term: string, value: ReactNode][] }): ReactNode {
  return (
    <dl className="fact-list">
      {entries
        .filter(([, value]) => Boolean(value))
        .map(([term, value]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
