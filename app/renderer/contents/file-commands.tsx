import { Download, FolderInput, Link2, Pencil, Share2, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { StoredFile } from '../../shared/entities.ts';
import type { Destination } from '../../shared/upload.ts';
import { pickFolder } from '../adding/folder-picker.tsx';
import { pickLocal } from '../adding/path-browser.tsx';
import { retentionText } from '../adding/place-badges.tsx';
import { ask, problemIn } from '../bridge/bridge.ts';
import { useTask } from '../bridge/hooks.ts';
import { confirm, FormDialog, openDialog, type Close } from '../kit/dialogs.tsx';
import { TextField } from '../kit/fields.tsx';
import type { Command } from '../kit/menu.tsx';
import { toast } from '../kit/toasts.tsx';
import { copyLinks, type RemoteFile } from '../links/copy-links.ts';
import { shareFiles } from '../links/link-dialog.tsx';
import { destinationName, isPublic } from '../state/destination.ts';
import { contentsChanged } from '../state/view-store.ts';
import { problemText, t } from '../texts/texts.ts';

/** Goes on past a file that fails, and names each one that did. Gives the results of the others. */
async function forEachFile<Value>(
  files: StoredFile[],
  work: (fileId: string) => Promise<Value>,
): Promise<Value[]> {
  const results: Value[] = [];
  for (const { id, name } of files) {
    try {
      results.push(await work(id));
    } catch (error) {
      toast({ text: `${name}: ${problemText(problemIn(error))}`, tone: 'danger' });
    }
  }
  return results;
}

function RenameDialog({ connectionId, file, close }: RemoteFile & { close: Close }): ReactNode {
  const [name, setName] = useState(file.name);

  async function rename(): Promise<void> {
    if (name.trim() !== file.name)
      await ask('files.rename', { connectionId, fileId: file.id, name: name.trim() });
    contentsChanged();
    close();
  }

  return (
    <FormDialog
      title={t('renameTitle')}
      close={close}
      task={useTask()}
      submitLabel={t('renameButton')}
      cannotSubmit={!name.trim()}
      onSubmit={rename}
    >
      <TextField
        label={t('name')}
        autoFocus
        value={name}
        onChange={setName}
        onFocus={({ target }) => target.setSelectionRange(0, name.replace(/(?<=.)\.\w+$/, '').length)}
      />
    </FormDialog>
  );
}

async function download(connectionId: string, files: StoredFile[]): Promise<void> {
  const [directory] = await pickLocal('one-folder');
  if (!directory) return;
  toast({ text: t('downloading', { count: files.length }), tone: 'accent', lasting: true });
  const [first, ...more] = await forEachFile(files, (fileId) =>
    ask('files.download', { connectionId, fileId, directory }),
  );
  if (!first) return;
  const text =
    more.length > 0 ? t('downloadedTo', { count: more.length + 1, path: directory }) : t('savedAs', first);
  toast({ text, lasting: true });
}

async function move(from: Destination, files: StoredFile[]): Promise<void> {
  const { connectionId } = from;
  const place = await pickFolder({ title: t('moveTitle'), connectionId, current: from });
  if (!place || place.destination.folder === from.folder) return;
  const folder = destinationName(place.destination);
  const retention = retentionText(place);
  if (isPublic(place) || retention) {
    const agreed = await confirm({
      title: t(isPublic(place) ? 'movePublicTitle' : 'moveExpiringTitle'),
      body: [
        isPublic(place) && t('movePublicBody', { folder }),
        retention && t('moveExpiringBody', { folder, time: retention }),
      ]
        .filter(Boolean)
        .join(' '),
      yes: t('moveButton'),
    });
    if (!agreed) return;
  }
  const moved = await forEachFile(files, (fileId) =>
    ask('files.move', { connectionId, fileId, folder: place.destination.folder }),
  );
  contentsChanged();
  if (moved.length > 0) toast({ text: t('movedTo', { count: moved.length, folder }) });
}

export function confirmDeletion(files: StoredFile[]): Promise<boolean> {
  return confirm({
    title:
      files.length === 1
        ? t('deleteOneTitle', { name: files[0]?.name })
        : t('deleteManyTitle', { count: files.length }),
    body: t('deleteBody'),
    yes: t('deleteButton'),
    destructive: true,
  });
}

export async function deleteFiles(connectionId: string, files: StoredFile[]): Promise<void> {
  if (!(await confirmDeletion(files))) return;
  const deleted = await forEachFile(files, (fileId) => ask('files.delete', { connectionId, fileId }));
  contentsChanged();
  if (deleted.length > 0) toast({ text: t('deleted', { count: deleted.length }) });
  // Uploads that a full quota holds can go on now.
  await ask('queue.wake', {});
}

export function linkCommands(files: RemoteFile[]): Command[] {
  if (files.length > 1) return [{ label: t('copyLinksMore'), icon: Link2, run: () => shareFiles(files) }];
  return [
    { label: t('copyLink'), icon: Link2, run: () => copyLinks(files) },
    { label: t('linkOptions'), icon: Share2, run: () => shareFiles(files) },
  ];
}

export function fileCommands(destination: Destination, files: StoredFile[]): Command[] {
  const { connectionId } = destination;
  const remote = files.map((file) => ({ connectionId, file }));
  const rename = (only: RemoteFile): Command => ({
    label: t('rename'),
    icon: Pencil,
    run: () => openDialog((close) => <RenameDialog {...only} close={close} />),
  });
  return [
    ...linkCommands(remote),
    { label: t('download'), icon: Download, run: () => download(connectionId, files) },
    ...(remote.length === 1 ? remote.map(rename) : []),
    { label: t('move'), icon: FolderInput, run: () => move(destination, files) },
    { label: t('delete'), icon: Trash2, destructive: true, run: () => deleteFiles(connectionId, files) },
  ];
}
