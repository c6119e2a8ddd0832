import {
  ArrowUp,
  Ban,
  CircleAlert,
  CircleCheck,
  CircleHelp,
  CircleMinus,
  CirclePause,
  Clock,
  Fingerprint,
  Hourglass,
  Package,
  ScanSearch,
  SearchCheck,
  TriangleAlert,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { StoredFile } from '../../shared/entities.ts';
import type { Group } from '../../shared/summary.ts';
import type { Destination, Phase, Upload } from '../../shared/upload.ts';
import { imageTypeName } from '../adding/image-options.tsx';
import { RetryCountdown } from '../kit/countdown.tsx';
import { useApp } from '../state/app-store.ts';
import { sameDestination } from '../state/destination.ts';
import {
  durationText,
  facts,
  numberText,
  partText,
  problemText,
  sizeText,
  speedText,
  t,
} from '../texts/texts.ts';
import { arrivedIn, countIn, fractionOf } from './counts.ts';
import { useQueue } from './queue-store.ts';

export interface Status {
  icon: LucideIcon;
  tone?: 'accent' | 'success' | 'warning' | 'danger';
  /** The state in a word or two; `text` tells the rest. */
  word: string;
  text?: string;
  retryAt?: number;
  bar?: { fraction: number; muted?: boolean };
}

/** Why queued uploads to a place do not start. */
export type Obstacle = 'paused' | 'hold' | null;

export function useObstacle(destination: Destination): Obstacle {
  const isPaused = useApp(({ pace }) => pace.pausedBy !== null);
  // A hold without a time to try again is that of single rows, such as one file that is too large for the quota.
  const isHeld = useQueue(({ summary }) =>
    summary.holds.some((hold) => hold.retryAt !== null && sameDestination(hold.destination, destination)),
  );
  return isPaused ? 'paused' : isHeld ? 'hold' : null;
}

const PHASE_ICONS: Record<Phase, LucideIcon> = {
  preparing: Hourglass,
  hashing: Fingerprint,
  sending: ArrowUp,
  finishing: Package,
  checking: SearchCheck,
};

export function timeLeftText(seconds: number | null | undefined): string | null {
  return typeof seconds === 'number' ? t('timeLeft', { time: durationText(seconds) }) : null;
}

function activeStatus({ size, progress, confirmedBytes, setback, inDoubt }: Upload, phase: Phase): Status {
  const moves = phase === 'hashing' || phase === 'sending';
  const bytes =
    (moves ? progress?.bytes : undefined) ??
    (phase === 'finishing' || (phase === 'checking' && inDoubt) ? size : confirmedBytes);
  const isSending = phase === 'sending' && Boolean(progress?.bytesPerSecond);
  return {
    icon: PHASE_ICONS[phase],
    tone: 'accent',
    word: t(`phase_${phase}`),
    text: facts(
      moves ? partText(bytes, size) : sizeText(size),
      isSending && speedText(progress?.bytesPerSecond ?? 0),
      isSending && timeLeftText(progress?.secondsLeft),
      setback && problemText(setback),
    ),
    bar: { fraction: size > 0 ? bytes / size : 0, muted: phase === 'hashing' },
  };
}

function storedText({ name, size, image }: Upload, file: StoredFile): string {
  const { applied, source, result } = file.processed ?? {};
  return facts(
    applied
      ? `${sizeText(source?.size ?? size)} → ${sizeText(file.content.size)}, ${imageTypeName(result?.mime ?? file.content.mime)}`
      : sizeText(file.content.size),
    applied === false && image && file.content.mime.startsWith('image/') && t('imageUnchanged'),
    file.name !== name && t('storedAs', { name: file.name }),
  );
}

export function uploadStatus(upload: Upload, obstacle: Obstacle): Status {
  const { state, size, confirmedBytes, setback } = upload;
  const sent = confirmedBytes > 0 ? partText(confirmedBytes, size) : sizeText(size);
  const bar = confirmedBytes > 0 ? { fraction: confirmedBytes / size, muted: true } : undefined;
  switch (state.kind) {
    case 'queued':
      return {
        icon: obstacle === 'paused' ? CirclePause : Clock,
        word: t(obstacle ? 'waiting' : 'queued'),
        text: facts(sent, obstacle && t(`obstacle_${obstacle}`), setback && problemText(setback)),
        bar,
      };
    case 'active':
      return activeStatus(upload, state.phase);
    case 'waiting':
      return {
        icon: Clock,
        tone: 'warning',
        word: t('waiting'),
        text: problemText(state.problem),
        retryAt: state.retryAt,
        bar,
      };
    case 'held':
      return { icon: TriangleAlert, tone: 'warning', word: t('held'), text: problemText(state.problem) };
    case 'paused':
      return { icon: CirclePause, word: t('paused'), text: sent, bar };
    case 'unconfirmed':
      return { icon: CircleHelp, tone: 'warning', word: t('unconfirmed'), text: problemText(state.problem) };
    case 'cancelling':
      return { icon: Hourglass, word: t('cancelling') };
    case 'done': {
      const text = state.file ? storedText(upload, state.file) : t('markedDone');
      if (!state.secondCopy) return { icon: CircleCheck, tone: 'success', word: t('done'), text };
      return {
        icon: TriangleAlert,
        tone: 'warning',
        word: t('done'),
        text: facts(text, t('secondCopy', { name: state.secondCopy.name })),
      };
    }
    case 'skipped':
      return state.reason === 'already-there'
        ? {
            icon: CircleCheck,
            tone: 'success',
            word: t('alreadyThere'),
            text: state.file && storedText(upload, state.file),
          }
        : { icon: CircleMinus, word: t('skipped'), text: t(`skip_${state.reason}`) };
    case 'failed':
      return { icon: CircleAlert, tone: 'danger', word: t('failed'), text: problemText(state.problem) };
    case 'cancelled':
      if (!state.file && !state.unsure) return { icon: Ban, word: t('cancelled'), text: sizeText(size) };
      return {
        icon: TriangleAlert,
        tone: 'warning',
        word: t('cancelled'),
        text: t(state.file ? 'cancelledButMade' : 'cancelledUnsure'),
      };
  }
}

export function groupStatus(group: Group, obstacle: Obstacle): Status {
  const { counts, scanning, doneBytes, totalBytes } = group;
  const [total, left, troubled] = [
    countIn(counts, 'all'),
    countIn(counts, 'active'),
    countIn(counts, 'attention'),
  ];
  const arrived = arrivedIn(counts);
  const text = facts(
    arrived === total
      ? t('files', { count: total })
      : t('filesOf', { done: numberText(arrived), count: total }),
    doneBytes === totalBytes ? sizeText(totalBytes) : partText(doneBytes, totalBytes),
    troubled > 0 && t('needAttention', { count: troubled }),
    counts.skipped > 0 && t('skippedCount', { count: counts.skipped }),
    counts.cancelled > 0 && t('cancelledCount', { count: counts.cancelled }),
  );
  const bar = { fraction: fractionOf(group), muted: true };
  if (scanning) return { icon: ScanSearch, tone: 'accent', word: t('scanning'), text, bar };
  if (left > 0) {
    if (counts.paused === left) return { icon: CirclePause, word: t('paused'), text, bar };
    if (counts.cancelling === left) return { icon: Hourglass, word: t('cancelling'), text };
    if (counts.active > 0 && !obstacle)
      return { icon: ArrowUp, tone: 'accent', word: t('phase_sending'), text, bar: { ...bar, muted: false } };
    return { icon: Clock, word: t(obstacle || counts.waiting > 0 ? 'waiting' : 'queued'), text, bar };
  }
  if (troubled > 0) return { icon: TriangleAlert, tone: 'warning', word: t('incomplete'), text };
  if (counts.cancelled > 0) return { icon: Ban, word: t('cancelled'), text };
  return { icon: CircleCheck, tone: 'success', word: t('done'), text };
}

export function StatusLine({
  status: { icon: Icon, tone, word, text, retryAt },
}: {
  status: Status;
}): ReactNode {
  return (
    <p className="status" title={facts(word, text)}>
      <span className={`status-word ${tone ?? ''}`}>
        <Icon />
        {word}
      </span>
      {text && ` · ${text}`} {retryAt !== undefined && <RetryCountdown at={retryAt} />}
    </p>
  );
}
