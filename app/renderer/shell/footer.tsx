import { CalendarClock, Check, Gauge, HardDrive } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Summary } from '../../shared/summary.ts';
import { Button } from '../kit/button.tsx';
import { DropDown } from '../kit/menu.tsx';
import { ProgressBar } from '../kit/progress-bar.tsx';
import { arrivedIn, countIn, fractionOf } from '../queue/counts.ts';
import { useQueue } from '../queue/queue-store.ts';
import { timeLeftText } from '../queue/status.tsx';
import { MEGABYTE } from '../settings/bandwidth-page.tsx';
import { openSettings } from '../settings/settings-dialog.tsx';
import { currentConnection, updateSettings, useApp } from '../state/app-store.ts';
import { facts, numberText, partText, sizeText, speedText, t } from '../texts/texts.ts';

const QUICK_LIMITS = [null, ...[0.25, 1, 5, 10, 50].map((rate) => rate * MEGABYTE)];

function SpeedGraph(): ReactNode {
  const speeds = useQueue((state) => state.speeds);
  if (speeds.length < 2) return null;
  const top = Math.max(1, ...speeds) * 1.1;
  const points = speeds
    .map((speed, index) => `${(index / (speeds.length - 1)) * 100},${20 - (speed / top) * 19}`)
    .join(' ');
  return (
    <svg
      className="speed-graph"
      viewBox="0 0 100 20"
      preserveAspectRatio="none"
      role="img"
      aria-label={t('speedGraph')}
    >
      <polygon points={`0,20 ${points} 100,20`} />
      <polyline points={points} />
    </svg>
  );
}

function restingText({ counts }: Summary): string {
  const troubled = countIn(counts, 'attention');
  const text = facts(
    troubled > 0 && t('needAttention', { count: troubled }),
    counts.paused > 0 && t('pausedCount', { count: counts.paused }),
  );
  return text || t(arrivedIn(counts) > 0 ? 'allFinished' : 'ready');
}

function OverallProgress(): ReactNode {
  const summary = useQueue((state) => state.summary);
  const { activity, current, bytesPerSecond, secondsLeft } = summary;
  if (activity === 'idle')
    return (
      <p className="overall clip" role="status">
        {restingText(summary)}
      </p>
    );
  const isMoving = activity === 'working' && bytesPerSecond > 0;
  const files = {
    done: numberText(arrivedIn(current.counts)),
    count: countIn(current.counts, 'all') - current.counts.cancelled,
  };
  return (
    <div className="overall">
      <ProgressBar
        label={t('overallProgress')}
        fraction={fractionOf(current)}
        muted={activity !== 'working'}
      />
      <span className="clip">
        <span className="overall-files">{t('filesOf', files)} · </span>
        {facts(partText(current.doneBytes, current.totalBytes), isMoving && timeLeftText(secondsLeft))}
      </span>
      <span className="grow" />
      <SpeedGraph />
      {isMoving && <strong className="speed">{speedText(bytesPerSecond)}</strong>}
    </div>
  );
}

function LimitMenu(): ReactNode {
  const chosen = useApp((state) => state.settings.limit);
  const inForce = useApp((state) => state.pace.limit);
  const label = inForce === null ? t('noLimit') : t('limitOf', { speed: speedText(inForce) });
  const textOf = (limit: number | null): string => (limit === null ? t('noLimit') : speedText(limit));
  return (
    <DropDown
      commands={[
        ...QUICK_LIMITS.map((limit) => ({
          label: textOf(limit),
          icon: limit === chosen ? Check : undefined,
          run: () => updateSettings({ limit }),
        })),
        { label: t('limitAndTimetable'), icon: CalendarClock, run: () => openSettings('bandwidth') },
      ]}
    >
      <Button
        look="quiet"
        className={inForce === null ? 'limit-button unlimited' : 'limit-button'}
        icon={inForce === chosen ? Gauge : CalendarClock}
        label={label}
        aria-label={t('speedLimitIs', { limit: label })}
      />
    </DropDown>
  );
}

export function Footer(): ReactNode {
  const free = useApp((state) => currentConnection(state)?.check?.bytes.free);
  return (
    <footer className="footer">
      <OverallProgress />
      <LimitMenu />
      {free !== undefined && (
        <span className="free-space">
          <HardDrive />
          {t('sizeFree', { size: sizeText(free) })}
        </span>
      )}
    </footer>
  );
}
