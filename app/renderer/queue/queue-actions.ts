import {
  Ban,
  Check,
  ChevronsUp,
  Image,
  ListX,
  Pause,
  Play,
  RotateCw,
  SearchCheck,
  Upload as UploadIcon,
  type LucideIcon,
} from 'lucide-react';
import { problem } from '../../shared/problem.ts';
import {
  ACTIONS,
  allowedActions,
  type Action,
  type StateKind,
  type UploadState,
} from '../../shared/upload.ts';
import { ask } from '../bridge/bridge.ts';
import { confirm } from '../kit/dialogs.tsx';
import type { Command } from '../kit/menu.tsx';
import { t } from '../texts/texts.ts';
import { kindsIn } from './counts.ts';
import { isGroup, uploadIdsOf, type Key } from './listing.ts';
import { useQueue, type QueueState } from './queue-store.ts';
import { relist } from './queue-sync.ts';

const ICONS: Record<Action, LucideIcon> = {
  pause: Pause,
  resume: Play,
  cancel: Ban,
  retry: RotateCw,
  'send-next': ChevronsUp,
  'check-again': SearchCheck,
  'mark-done': Check,
  'upload-again': UploadIcon,
  'send-original': Image,
  remove: ListX,
};

/** Stands for the rows of a kind that the window has only counted, not read. */
function stateLike(kind: StateKind): UploadState {
  return { kind, problem: problem('unexpected') } as UploadState;
}

/** The states among these lines. Where some are out of sight, all that the view holds. */
export function statesOf(
  keys: Iterable<Key>,
  { uploads, groups, summary, filter }: QueueState,
): UploadState[] {
  const states: UploadState[] = [];
  for (const key of keys) {
    const upload = uploads.get(key);
    const group = groups.get(key);
    if (upload) states.push(upload.state);
    else if (group)
      states.push(
        ...kindsIn(group.counts, filter).map(stateLike),
        ...(group.scanning ? [stateLike('queued')] : []),
      );
    else return kindsIn(summary.counts, filter).map(stateLike);
  }
  return states;
}

export function actionsFor(states: UploadState[]): Action[] {
  const allowed = new Set(states.flatMap(allowedActions));
  return ACTIONS.filter((action) => allowed.has(action));
}

export async function act(action: Action, keys: Key[]): Promise<void> {
  const { filter, search, listing } = useQueue.getState();
  if (action === 'cancel') {
    const count = uploadIdsOf(keys, listing).length;
    const question = {
      title: t('cancelManyTitle'),
      body: t('cancelManyBody', { count }),
      yes: t('cancelUploads'),
      no: t('keepUploading'),
    };
    if (count > 1 && !(await confirm({ ...question, destructive: true }))) return;
  }
  // A group is named as a whole, so that the action also reaches the files that the list has not shown yet.
  const groups = keys.filter(isGroup);
  const ids = keys.filter((key) => !isGroup(key));
  if (ids.length > 0) await ask('queue.act', { action, ids });
  for (const key of groups)
    await ask('queue.act', { action, groupId: -key, filter, search: search.trim() || undefined });
  if (action === 'remove') await relist();
}

export function actionCommand(action: Action, keys: Key[]): Command {
  return {
    label: t(`action_${action}`),
    icon: ICONS[action],
    destructive: action === 'cancel',
    run: () => act(action, keys),
  };
}
