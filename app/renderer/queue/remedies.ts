import { FolderPlus, Globe, HardDrive, KeyRound, Pencil, RotateCw, Server } from 'lucide-react';
import type { Problem } from '../../shared/problem.ts';
import type { Destination } from '../../shared/upload.ts';
import { approvePublic } from '../adding/public-consent.ts';
import { ask, transport } from '../bridge/bridge.ts';
import { editConnection } from '../connections/connection-form.tsx';
import type { Command } from '../kit/menu.tsx';
import { openSettings } from '../settings/settings-dialog.tsx';
import { app, connectionById } from '../state/app-store.ts';
import { refreshFolderFacts } from '../state/destination.ts';
import { contentsChanged, showContents } from '../state/view-store.ts';
import { t } from '../texts/texts.ts';

async function lookAgain({ connectionId }: Destination): Promise<void> {
  await ask('queue.wake', {});
  await Promise.all([transport.call('connections.refresh', { connectionId }), refreshFolderFacts()]);
  contentsChanged();
}

export function tryNowCommand(destination: Destination): Command {
  return { label: t('tryNow'), icon: RotateCw, run: () => lookAgain(destination) };
}

/** The one thing that the user can do in the window about this cause, if there is any. */
export function remedyFor({ code }: Problem, destination: Destination): Command | undefined {
  const { connectionId, folder } = destination;
  const connection = connectionById(app(), connectionId);
  const mend = (work: () => Promise<unknown>) => () => work().then(() => lookAgain(destination));
  switch (code) {
    case 'token-missing':
    case 'token-invalid':
    case 'token-expired':
    case 'token-disabled':
    case 'token-read-only':
    case 'keychain-locked':
    case 'keychain-missing':
    case 'bucket-changed':
      return { label: t('enterToken'), icon: KeyRound, run: mend(() => editConnection(connection)) };
    case 'address-invalid':
    case 'plain-http':
    case 'certificate':
      return { label: t('editConnection'), icon: Pencil, run: mend(() => editConnection(connection)) };
    case 'connection-missing':
      return { label: t('manageConnections'), icon: Server, run: () => openSettings('connections') };
    case 'folder-missing':
      if (folder === null) return undefined;
      return {
        label: t('createFolder'),
        icon: FolderPlus,
        run: mend(() => ask('folders.create', { connectionId, name: folder })),
      };
    case 'folder-turned-public':
      return {
        label: t('uploadPublicly'),
        icon: Globe,
        run: mend(() => ask('queue.acceptPublic', { destination }).then(() => approvePublic(destination))),
      };
    case 'quota':
      return {
        label: t('freeUpSpace'),
        icon: HardDrive,
        run: () => showContents({ reason: 'free-space', destination }),
      };
    default:
      return undefined;
  }
}
