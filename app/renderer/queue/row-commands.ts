import { FolderSearch, Link2, PanelRight, Trash2 } from 'lucide-react';
import type { StoredFile } from '../../shared/entities.ts';
import type { Group } from '../../shared/summary.ts';
import {
  allowedActions,
  storedFileOf,
  type Action,
  type Upload,
  type UploadState,
} from '../../shared/upload.ts';
import { ask, inPieces } from '../bridge/bridge.ts';
import { confirmDeletion, linkCommands } from '../contents/file-commands.tsx';
import type { Command } from '../kit/menu.tsx';
import { toast } from '../kit/toasts.tsx';
import { copyLinks, type RemoteFile } from '../links/copy-links.ts';
import { shareFiles } from '../links/link-dialog.tsx';
import { contentsChanged, showContents } from '../state/view-store.ts';
import { t } from '../texts/texts.ts';
import { uploadIdsOf, type Key } from './listing.ts';
import { actionCommand, actionsFor, statesOf } from './queue-actions.ts';
import { useQueue } from './queue-store.ts';
import { remedyFor } from './remedies.ts';
import { showDetails } from './selection.ts';

/** Which action a row's one button takes, where several are allowed. */
const MAIN_ACTIONS: Action[] = ['pause', 'resume', 'retry'];

function hasArrived({ kind }: UploadState): boolean {
  return kind === 'done' || kind === 'skipped';
}

function remoteFilesOf({ state, destination: { connectionId } }: Upload): RemoteFile[] {
  const file = hasArrived(state) ? storedFileOf(state) : undefined;
  return file ? [{ connectionId, file }] : [];
}

export async function copyLinksOf(keys: Key[]): Promise<void> {
  const files: RemoteFile[] = [];
  for (const ids of inPieces(
    uploadIdsOf(keys, useQueue.getState().listing).sort((one, other) => one - other),
  ))
    files.push(...(await ask('queue.get', { ids })).flatMap(remoteFilesOf));
  if (files.length === 0) toast({ text: t('nothingToLink'), tone: 'danger' });
  else await (files.length === 1 ? copyLinks(files) : shareFiles(files));
}

function copyLinksCommand(keys: Key[]): Command {
  return { label: t('copyLinksMore'), icon: Link2, run: () => copyLinksOf(keys) };
}

function checkFolderCommand(upload: Upload): Command {
  const run = async (): Promise<void> => {
    const { sha256 } = await ask('queue.details', { id: upload.id });
    showContents({ reason: 'check', destination: upload.destination, upload, sha256 });
  };
  return { label: t('checkFolder'), icon: FolderSearch, run };
}

function deleteUnwantedCommand(id: number, file: StoredFile, label: string): Command {
  const run = async (): Promise<void> => {
    if (!(await confirmDeletion([file]))) return;
    await ask('queue.deleteUnwanted', { id });
    contentsChanged();
  };
  return { label, icon: Trash2, destructive: true, run };
}

/** What the row asks the user to do. These buttons show their words. */
export function urgentCommands(upload: Upload): Command[] {
  const { id, state, destination } = upload;
  switch (state.kind) {
    case 'unconfirmed':
      return [
        checkFolderCommand(upload),
        ...(['check-again', 'mark-done', 'upload-again'] as const).map((action) =>
          actionCommand(action, [id]),
        ),
      ];
    case 'held':
      return [remedyFor(state.problem, destination) ?? actionCommand('retry', [id])];
    case 'failed':
      return [
        actionCommand(allowedActions(state).includes('send-original') ? 'send-original' : 'retry', [id]),
      ];
    case 'cancelled':
      if (state.file) return [deleteUnwantedCommand(id, state.file, t('deleteFromServer'))];
      return state.unsure ? [checkFolderCommand(upload)] : [];
    case 'done':
      return state.secondCopy ? [deleteUnwantedCommand(id, state.secondCopy, t('deleteSecondCopy'))] : [];
    default:
      return [];
  }
}

function mainAmong(actions: Action[], key: Key): Command | undefined {
  const action = MAIN_ACTIONS.find((each) => actions.includes(each));
  return action && actionCommand(action, [key]);
}

/** The row's one everyday button. */
export function mainCommand(upload: Upload): Command | undefined {
  const files = remoteFilesOf(upload);
  return files.length > 0 ? linkCommands(files)[0] : mainAmong(allowedActions(upload.state), upload.id);
}

export function groupCommand({ id, counts }: Group): Command | undefined {
  const states = statesOf([-id], useQueue.getState());
  // Cancelled files alone are no reason to offer "Retry" for a whole folder.
  const actions = actionsFor(states).filter((action) => action !== 'retry' || counts.failed > 0);
  return mainAmong(actions, -id) ?? (states.some(hasArrived) ? copyLinksCommand([-id]) : undefined);
}

/** Everything that one upload allows, the most helpful first. */
export function uploadCommands(upload: Upload): Command[] {
  const files = remoteFilesOf(upload);
  const commands = [
    ...urgentCommands(upload),
    ...(files.length > 0 ? linkCommands(files) : []),
    ...allowedActions(upload.state).map((action) => actionCommand(action, [upload.id])),
  ];
  return commands.filter(
    ({ label }, index) => commands.findIndex((other) => other.label === label) === index,
  );
}

/** What the menu and the selection bar offer for these lines. */
export function commandsFor(keys: Key[]): Command[] {
  const state = useQueue.getState();
  const only = keys.length === 1 ? state.uploads.get(keys[0] ?? 0) : undefined;
  if (only)
    return [
      ...uploadCommands(only),
      { label: t('details'), icon: PanelRight, run: () => showDetails(only.id) },
    ];
  const states = statesOf(keys, state);
  return [
    ...(states.some(hasArrived) ? [copyLinksCommand(keys)] : []),
    ...actionsFor(states).map((action) => actionCommand(action, keys)),
  ];
}
