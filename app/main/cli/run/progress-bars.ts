import cliTruncate from 'cli-truncate';
import { createLogUpdate } from 'log-update';
import { formatBytes, formatDuration, formatPartOf } from '../../../shared/format.ts';
import { describeProblem } from '../../../shared/problem.ts';
import type { Summary } from '../../../shared/summary.ts';
import type { Progress, Upload } from '../../../shared/upload.ts';
import { printable, type Output } from '../output.ts';

const MOST_ROWS = 6;
const BAR_COLUMNS = 20;
const FIGURES_COLUMNS = 42;
const LEAST_NAME_COLUMNS = 12;

function bar(done: number, total: number): string {
  const filled = total === 0 ? 0 : Math.min(BAR_COLUMNS, Math.floor((done / total) * BAR_COLUMNS));
  return '█'.repeat(filled) + '░'.repeat(BAR_COLUMNS - filled);
}

function figures({ bytes, bytesPerSecond, secondsLeft }: Progress, total: number): string {
  const parts = [`${formatPartOf(bytes, total)} of ${formatBytes(total)}`];
  if (bytesPerSecond > 0) parts.push(`${formatBytes(bytesPerSecond)}/s`);
  if (secondsLeft !== null) parts.push(`${formatDuration(secondsLeft)} left`);
  return parts.join(' · ');
}

function retrying(retryAt: number | null): string {
  return retryAt === null ? '' : `Next try in ${formatDuration((retryAt - Date.now()) / 1000)}. `;
}

function uploadLine({ name, size, state, progress, confirmedBytes }: Upload, columns: number): string {
  const nameColumns = Math.max(LEAST_NAME_COLUMNS, columns - BAR_COLUMNS - FIGURES_COLUMNS);
  const shownName = cliTruncate(printable(name), nameColumns, { position: 'middle' });
  const isSending = state.kind === 'active' && state.phase === 'sending' && progress !== null;
  let words = isSending ? figures(progress, size) : '';
  if (state.kind === 'active' && !isSending) words = state.phase;
  if (state.kind === 'waiting') words = retrying(state.retryAt) + describeProblem(state.problem);
  return `${bar(progress?.bytes ?? confirmedBytes, size)} ${shownName}  ${words}`;
}

function overallLines({ current, scanning, bytesPerSecond, secondsLeft, holds }: Summary): string[] {
  const { counts, doneBytes, totalBytes } = current;
  const files = Object.values(counts).reduce((sum, amount) => sum + amount);
  const ended = `${counts.done + counts.skipped + counts.failed} of ${files}${scanning ? '+' : ''} files`;
  const overall = `${bar(doneBytes, totalBytes)} ${ended}  ${figures({ bytes: doneBytes, bytesPerSecond, secondsLeft }, totalBytes)}`;
  return [
    ...holds.map(({ problem, retryAt }) => retrying(retryAt) + describeProblem(problem)),
    ...(files > 1 || scanning ? [overall] : []),
  ];
}

/** The lines at the foot of the terminal: the largest uploads under way, and the whole. */
export class ProgressBars {
  // A hidden cursor would stay hidden after `kill -9`.
  readonly #draw = createLogUpdate(process.stderr, { showCursor: true });

  constructor(output: Output) {
    output.beforeWrite = () => this.clear();
  }

  show(uploads: Iterable<Upload>, summary: Summary): void {
    if (summary.activity === 'idle') return this.clear();
    const columns = process.stderr.columns - 1;
    const rows = [...uploads].toSorted((a, b) => b.size - a.size || a.id - b.id).slice(0, MOST_ROWS);
    const lines = [...rows.map((upload) => uploadLine(upload, columns)), ...overallLines(summary)];
    if (lines.length === 0) return this.clear();
    this.#draw(lines.map((line) => cliTruncate(printable(line), columns)).join('\n'));
  }

  clear(): void {
    this.#draw.clear();
  }
}
