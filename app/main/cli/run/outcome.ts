import { isAbsolute, relative } from 'node:path';
import type { StoredFile } from '../../../shared/entities.ts';
import { formatBytes } from '../../../shared/format.ts';
import { problem, type Problem } from '../../../shared/problem.ts';
import type { SkipReason, Upload, UploadState } from '../../../shared/upload.ts';
import { causeOf, type Cause } from '../causes.ts';
import type { LinkFields } from '../links.ts';

export const STANDARD_INPUT = '-';
export const ENDINGS = ['done', 'skipped', 'failed', 'interrupted', 'unconfirmed'] as const;
export type Ending = (typeof ENDINGS)[number];

/** The line that a file gets. Scripts rely on these names. */
export interface Outcome extends Partial<Cause>, Partial<LinkFields> {
  path: string;
  state: Ending;
  /** The upload's number in the queue, for `retry` and `cancel`. */
  id?: number;
  file?: StoredFile;
  secondCopy?: StoredFile;
  reason?: SkipReason;
}

export const SKIP_REASONS: Record<SkipReason, string> = {
  'already-there': 'already there',
  'not-a-file': 'not a regular file',
  'folder-link': 'a link to a folder',
};

export function problemOfState(state: UploadState): Problem | undefined {
  return 'problem' in state ? state.problem : undefined;
}

/** `undefined` while the upload may still go on. */
export function finalOutcome({ id, path, state }: Upload): Outcome | undefined {
  if (state.kind === 'done')
    return { path, state: 'done', file: state.file, secondCopy: state.secondCopy, id };
  if (state.kind === 'skipped') return { path, state: 'skipped', reason: state.reason, file: state.file, id };
  if (state.kind === 'failed') return { path, state: 'failed', ...causeOf(state.problem), id };
  return undefined;
}

/** For an upload that is left when the command ends. `shared` is the cause for one that has none of its own. */
export function leftOutcome({ id, path, state, inDoubt }: Upload, shared: Cause): Outcome {
  const own = problemOfState(state);
  const cause = own ? causeOf(own) : shared;
  if (state.kind === 'unconfirmed' || inDoubt) return { path, state: 'unconfirmed', ...cause, id };
  if (path !== STANDARD_INPUT) return { path, state: 'interrupted', ...cause, id };
  return {
    path,
    state: 'failed',
    ...(cause.code === 'stopped' ? causeOf(problem('stream-cut')) : cause),
    id,
  };
}

/** As short as the user would type it. */
export function shownPath(path: string): string {
  if (!isAbsolute(path)) return path;
  const below = relative('', path);
  return below === '' || below.startsWith('..') ? path : below;
}

export function placeOf(folder: string | null, name: string): string {
  return folder === null ? `${name} in the public root` : `${folder}/${name}`;
}

function describeSize({ content, processed }: StoredFile): string {
  const size = formatBytes(content.size);
  return processed?.applied && processed.source
    ? `${formatBytes(processed.source.size)} → ${size}, ${content.extension.toUpperCase()}`
    : size;
}

export function describeOutcome({ path, state, file, reason }: Outcome): string {
  const place = file ? ` → ${placeOf(file.folder, file.name)}` : '';
  const remark = reason ? SKIP_REASONS[reason] : file && describeSize(file);
  return `${state.padEnd(7)} ${shownPath(path)}${place}${remark ? ` (${remark})` : ''}`;
}
