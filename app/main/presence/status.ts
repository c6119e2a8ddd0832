import { formatBytes, formatDuration } from '../../shared/format.ts';
import type { Summary } from '../../shared/summary.ts';
import type { Texts } from './texts.ts';

export const TRAY_STATES = ['idle', 'working', 'paused', 'attention'] as const;
export type TrayState = (typeof TRAY_STATES)[number];

/** As Electron takes it: a negative value clears the bar. */
export interface TaskbarProgress {
  value: number;
  mode: 'none' | 'normal' | 'paused' | 'error';
}

export interface Status {
  state: TrayState;
  /** Changes seldom, because replacing a tray menu closes it on some systems. */
  headline: string;
  tooltip: string;
  progress: TaskbarProgress;
}

const PROGRESS_MODES = { idle: 'none', working: 'normal', paused: 'paused', blocked: 'error' } as const;
const STILL_MOVING_MS = 30_000;

function percentDone({ current }: Summary): number {
  // Rounded down: 100% beside unfinished work reads as a hang.
  return Math.min(99, Math.floor((100 * current.doneBytes) / Math.max(1, current.totalBytes)));
}

function describe(summary: Summary, { t, language }: Texts): [TrayState, string] {
  const { counts, activity } = summary;
  const left = counts.queued + counts.active + counts.waiting;
  const needAttention = counts.held + counts.unconfirmed + counts.failed;
  if (activity === 'paused') return ['paused', t('paused', { count: left + counts.paused + counts.held })];
  if (activity === 'working') {
    if (summary.scanning && left === 0) return ['working', t('scanning')];
    if (counts.active === 0 && (counts.waiting > 0 || summary.holds.length > 0))
      return ['working', t('retrying', { count: left })];
    const percent = (percentDone(summary) / 100).toLocaleString(language, { style: 'percent' });
    if (left > 0) return ['working', t('uploading', { count: left, percent })];
  }
  if (activity === 'blocked') return ['attention', t('attention', { count: needAttention + left })];
  if (needAttention > 0) return ['attention', t('attention', { count: needAttention })];
  if (counts.paused > 0) return ['paused', t('paused', { count: counts.paused })];
  return ['idle', t('idle')];
}

export function statusOf(summary: Summary, texts: Texts): Status {
  const { t, language } = texts;
  const { activity, bytesPerSecond, secondsLeft } = summary;
  const [state, headline] = describe(summary, texts);
  const lines = ['S5W Uploader', headline];
  if (state === 'working' && bytesPerSecond > 0) {
    const speed = t('speed', { size: formatBytes(bytesPerSecond, language) });
    const time = secondsLeft === null ? [] : [t('timeLeft', { time: formatDuration(secondsLeft, language) })];
    lines.push([speed, ...time].join(' · '));
  }
  return {
    state,
    headline,
    tooltip: lines.join('\n'),
    progress: {
      value: activity === 'idle' ? -1 : percentDone(summary) / 100,
      mode: PROGRESS_MODES[activity],
    },
  };
}

/** Attempts to reach a server that is gone do not count: they must not keep a laptop awake. */
export function bytesAreMoving({ counts, bytesPerSecond, lastProgressAt }: Summary, now: number): boolean {
  return counts.active > 0 && (bytesPerSecond > 0 || now - lastProgressAt < STILL_MOVING_MS);
}
