import {
  CalendarClock,
  CirclePause,
  CloudOff,
  FolderSync,
  HardDriveDownload,
  Play,
  Unplug,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { kindOf, type Problem } from '../../shared/problem.ts';
import type { Hold } from '../../shared/summary.ts';
import type { Destination } from '../../shared/upload.ts';
import { useSpooling } from '../adding/dropped-files.ts';
import { ask } from '../bridge/bridge.ts';
import { useHostLost } from '../bridge/transport.ts';
import { RetryCountdown } from '../kit/countdown.tsx';
import { Banner } from '../kit/notes.tsx';
import { useQueue } from '../queue/queue-store.ts';
import { remedyFor, tryNowCommand } from '../queue/remedies.ts';
import { openSettings } from '../settings/settings-dialog.tsx';
import { currentConnection, updateSettings, useApp } from '../state/app-store.ts';
import { sameDestination, useFolderFacts } from '../state/destination.ts';
import { numberText, problemText, t } from '../texts/texts.ts';

/** One cause on one connection is one banner, however many folders it stops. */
function causeOf({ problem: { code, params }, destination }: Hold): string {
  return JSON.stringify([destination.connectionId, code, params.folder, params.path]);
}

function HoldBanner({ holds }: { holds: Hold[] }): ReactNode {
  const [first] = holds;
  if (!first) return null;
  const { problem, destination, retryAt } = first;
  const count = holds.reduce((sum, { uploads }) => sum + uploads, 0);
  const passes = kindOf(problem) !== 'needs-user';
  const remedy = remedyFor(problem, destination);
  return (
    <Banner
      tone="warning"
      icon={passes ? CloudOff : undefined}
      text={problemText(problem)}
      detail={
        <>
          {count > 0 && t('uploadsWaiting', { count })}{' '}
          {passes && retryAt !== null && <RetryCountdown at={retryAt} />}
        </>
      }
      commands={[...(remedy ? [remedy] : []), tryNowCommand(destination)]}
    />
  );
}

/** The queue's holds, and what is wrong with the chosen place even while nothing is queued for it. */
function HoldBanners(): ReactNode {
  const holds = useQueue((state) => state.summary.holds);
  const isWorking = useQueue((state) => state.summary.activity === 'working');
  const connection = useApp(currentConnection);
  const chosen = useApp((state) => state.settings.destination);
  const folder = useFolderFacts();
  const idle = (problem: Problem, destination: Destination): Hold[] => [
    { problem, destination, uploads: 0, retryAt: null },
  ];

  let all = holds;
  // A working queue knows better than the last check did.
  const isExplained = isWorking || holds.some((hold) => hold.destination.connectionId === connection?.id);
  if (connection?.problem && !isExplained)
    all = [...holds, ...idle(connection.problem, chosen ?? { connectionId: connection.id, folder: null })];
  else if (
    chosen &&
    !isExplained &&
    folder.problem?.code === 'folder-missing' &&
    sameDestination(chosen, folder.destination)
  )
    all = [...holds, ...idle(folder.problem, chosen)];
  return [...Map.groupBy(all, causeOf)].map(([cause, same]) => <HoldBanner key={cause} holds={same} />);
}

function PauseBanner(): ReactNode {
  const pausedBy = useApp((state) => state.pace.pausedBy);
  if (!pausedBy) return null;
  const command =
    pausedBy === 'user'
      ? { label: t('action_resume'), icon: Play, run: () => updateSettings({ paused: false }) }
      : { label: t('editTimetable'), icon: CalendarClock, run: () => openSettings('bandwidth') };
  return <Banner tone="info" icon={CirclePause} text={t(`pausedBy_${pausedBy}`)} commands={[command]} />;
}

function SpoolBanner(): ReactNode {
  const { files, done } = useSpooling();
  return (
    files > 0 && (
      <Banner
        tone="info"
        icon={HardDriveDownload}
        text={t('spooling')}
        detail={t('filesOf', { done: numberText(done), count: files })}
      />
    )
  );
}

export function Banners(): ReactNode {
  const isHostLost = useHostLost();
  const notices = useApp((state) => state.notices);
  const watches = useApp((state) => state.watches);
  return (
    <section className="banners" aria-label={t('notices')}>
      {isHostLost && <Banner tone="warning" icon={Unplug} text={t('hostLost')} detail={t('hostLostHint')} />}
      {notices.map((notice, index) => (
        <Banner
          key={index}
          tone="warning"
          text={problemText(notice)}
          onDismiss={() => ask('app.dismissNotices', {})}
        />
      ))}
      {!isHostLost && <HoldBanners />}
      {watches.map(
        ({ id, path, problem }) =>
          problem && (
            <Banner
              key={id}
              tone="warning"
              text={problemText(problem)}
              detail={t('watchStopped', { path })}
              commands={[
                { label: t('watchedFoldersMore'), icon: FolderSync, run: () => openSettings('watches') },
              ]}
            />
          ),
      )}
      <PauseBanner />
      <SpoolBanner />
    </section>
  );
}
