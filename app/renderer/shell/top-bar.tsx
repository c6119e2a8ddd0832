import {
  Check,
  ChevronDown,
  FilePlus,
  Folder,
  FolderPlus,
  Image,
  Laptop,
  Pause,
  Play,
  Plus,
  Server,
  Settings,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Button as AriaButton } from 'react-aria-components';
import { pickAndAdd } from '../adding/add-drop.ts';
import { chooseDestination } from '../adding/folder-picker.tsx';
import { editImageOptions, imageOptionsText, presetFor, useNextDropImage } from '../adding/image-options.tsx';
import { PlaceBadges } from '../adding/place-badges.tsx';
import { editConnection, switchConnection } from '../connections/connection-form.tsx';
import { connectionName } from '../connections/connection-list.tsx';
import { HintedButton, IconButton } from '../kit/button.tsx';
import { DropDown } from '../kit/menu.tsx';
import { attempt } from '../kit/toasts.tsx';
import { openSettings } from '../settings/settings-dialog.tsx';
import { currentConnection, updateSettings, useApp } from '../state/app-store.ts';
import { destinationName, useChosenPlace } from '../state/destination.ts';
import { t } from '../texts/texts.ts';

function ConnectionMenu(): ReactNode {
  const connections = useApp((state) => state.connections);
  const current = useApp(currentConnection);
  const name = current ? connectionName(current) : '';
  return (
    <DropDown
      commands={[
        ...connections.map((connection) => ({
          label: connectionName(connection),
          icon: connection === current ? Check : undefined,
          run: () => switchConnection(connection.id),
        })),
        { label: t('addConnection'), icon: Plus, run: () => editConnection() },
        { label: t('manageConnections'), icon: Settings, run: () => openSettings('connections') },
      ]}
    >
      <AriaButton className="button quiet connection-button" aria-label={t('connectionIs', { name })}>
        {current?.builtIn ? <Laptop /> : <Server />}
        <span className="label">{name}</span>
        <ChevronDown />
      </AriaButton>
    </DropDown>
  );
}

function DestinationButton(): ReactNode {
  const place = useChosenPlace();
  return (
    <AriaButton className="button destination-button" onPress={() => attempt(chooseDestination)}>
      <Folder />
      <span className="visually-hidden">{t('destination')}:</span>
      <span className="label">{place ? destinationName(place.destination) : t('noFolderChosen')}</span>
      {place && <PlaceBadges place={place} />}
      <ChevronDown />
    </AriaButton>
  );
}

function ImageButton(): ReactNode {
  const settings = useApp((state) => state.settings);
  const nextDrop = useNextDropImage();
  const { destination } = settings;
  if (!destination) return null;
  const options = nextDrop ?? presetFor(settings, destination);
  const edit = (): Promise<unknown> => editImageOptions(destination);
  if (!options) return <IconButton icon={Image} label={t('imageOptions')} onPress={edit} />;
  const label = t(nextDrop ? 'imagesNextDrop' : 'imagesPreset', { options: imageOptionsText(options) });
  return <HintedButton className="image-button" look="quiet" icon={Image} label={label} onPress={edit} />;
}

export function TopBar(): ReactNode {
  const paused = useApp((state) => state.settings.paused);
  return (
    <header className="top-bar">
      <h1 className="visually-hidden">S5W Uploader</h1>
      <div className="top-place">
        <ConnectionMenu />
        <DestinationButton />
        <ImageButton />
      </div>
      <div className="top-actions">
        <HintedButton
          look="primary"
          icon={FilePlus}
          label={t('addFiles')}
          onPress={() => pickAndAdd('files')}
        />
        <HintedButton icon={FolderPlus} label={t('addFolder')} onPress={() => pickAndAdd('folders')} />
        <HintedButton
          className="pause-all"
          icon={paused ? Play : Pause}
          label={t(paused ? 'resumeAll' : 'pauseAll')}
          onPress={() => updateSettings({ paused: !paused })}
        />
        <IconButton icon={Settings} label={t('settings')} onPress={() => openSettings('general')} />
      </div>
    </header>
  );
}
