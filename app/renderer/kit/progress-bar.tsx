import type { ReactNode } from 'react';

interface Props {
  label: string;
  fraction: number;
  /** For progress that is not sending: paused, or hashing. */
  muted?: boolean;
}

export function ProgressBar({ label, fraction, muted }: Props): ReactNode {
  const filled = Math.min(1, fraction);
  return (
    <div
      className={muted ? 'bar bar-muted' : 'bar'}
      role="progressbar"
      aria-label={label}
      aria-valuenow={Math.floor(filled * 100)}
    >
      <div style={{ transform: `scaleX(${filled})` }} />
    </div>
  );
}
