import { FolderOpen, FolderSync, Plus, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { ImageOptions } from '../../shared/entities.ts';
import type { Watch } from '../../shared/settings.ts';
import { pickFolder } from '../adding/folder-picker.tsx';
import { ImageFields, imageOptionsText, presetFor, tidyImageOptions } from '../adding/image-options.tsx';
import { pickLocal } from '../adding/path-browser.tsx';
import { PlaceBadges } from '../adding/place-badges.tsx';
import { consentToPublic } from '../adding/public-consent.ts';
import { ask } from '../bridge/bridge.ts';
import { useTask } from '../bridge/hooks.ts';
import { connectionName } from '../connections/connection-list.tsx';
import { Button, IconButton } from '../kit/button.tsx';
import { FormDialog, openDialog, type Close } from '../kit/dialogs.tsx';
import { Switch, TextField } from '../kit/fields.tsx';
import { FactList, ProblemNote } from '../kit/notes.tsx';
import { app, connectionById, currentConnection, useApp } from '../state/app-store.ts';
import { chosenPlace, destinationName, isPublic } from '../state/destination.ts';
import { facts, t } from '../texts/texts.ts';

function WatchDialog({ connectionId, close }: { connectionId: string; close: Close }): ReactNode {
  const [path, setPath] = useState('');
  const [place, setPlace] = useState(chosenPlace);
  const [patterns, setPatterns] = useState('');
  const [image, setImage] = useState<ImageOptions | null>(
    (place && presetFor(app().settings, place.destination)) ?? null,
  );

  async function save(): Promise<void> {
    if (!place) return;
    const { destination } = place;
    // A watch uploads unattended, so the folder's visibility is looked up now rather than remembered.
    const folder =
      destination.folder === null
        ? null
        : await ask('folders.get', { connectionId, name: destination.folder });
    if (isPublic({ destination, folder }) && !(await consentToPublic(destination))) return;
    const exclude = patterns
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
    await ask('watches.add', {
      path: path.trim(),
      destination,
      exclude,
      image: tidyImageOptions(image ?? {}) ?? {},
    });
    close();
  }

  return (
    <FormDialog
      title={t('watchFolderTitle')}
      size="medium"
      close={close}
      task={useTask()}
      submitLabel={t('startWatching')}
      cannotSubmit={!path.trim() || !place}
      onSubmit={save}
    >
      <div className="field-with-button">
        <TextField label={t('localFolder')} autoFocus value={path} onChange={setPath} />
        <Button
          icon={FolderOpen}
          label={t('browse')}
          onPress={async () => setPath((await pickLocal('one-folder'))[0] ?? path)}
        />
      </div>
      <div className="field-with-button">
        <div className="field">
          <span>{t('destination')}</span>
          <div className="cluster">
            <strong>{place ? destinationName(place.destination) : t('notChosen')}</strong>
            {place && <PlaceBadges place={place} />}
          </div>
        </div>
        <Button
          label={t('chooseFolder')}
          onPress={async () =>
            setPlace(
              (await pickFolder({
                title: t('chooseFolderTitle'),
                connectionId,
                current: place?.destination ?? null,
              })) ?? place,
            )
          }
        />
      </div>
      <TextField
        label={t('ignorePatterns')}
        hint={t('ignorePatternsHint')}
        placeholder={'*.log\nnode_modules'}
        lines={3}
        value={patterns}
        onChange={setPatterns}
      />
      <Switch
        label={t('processImages')}
        isOn={image !== null}
        onChange={(isOn) => setImage(isOn ? {} : null)}
      />
      {image && <ImageFields value={image} onChange={setImage} />}
    </FormDialog>
  );
}

function WatchCard({
  watch: { id, path, destination, exclude, image, problem },
}: {
  watch: Watch;
}): ReactNode {
  const connection = useApp((state) => connectionById(state, destination.connectionId));
  return (
    <li className="stack tight">
      <div className="cluster">
        <FolderSync />
        <h3 className="grow">{path}</h3>
        <IconButton icon={Trash2} label={t('stopWatching')} onPress={() => ask('watches.remove', { id })} />
      </div>
      <FactList
        entries={[
          [t('destination'), facts(connection && connectionName(connection), destinationName(destination))],
          [t('ignored'), exclude.join(', ')],
          [t('images'), image && tidyImageOptions(image) && imageOptionsText(image)],
        ]}
      />
      <ProblemNote problem={problem} />
    </li>
  );
}

export function WatchesPage(): ReactNode {
  const watches = useApp((state) => state.watches);
  const connectionId = useApp((state) => currentConnection(state)?.id);
  return (
    <>
      <p className="hint">{t('watchesHint')}</p>
      <ul className="cards">
        {watches.map((watch) => (
          <WatchCard key={watch.id} watch={watch} />
        ))}
      </ul>
      <div className="cluster">
        <Button
          icon={Plus}
          label={t('watchFolder')}
          isDisabled={!connectionId}
          onPress={() =>
            connectionId && openDialog((close) => <WatchDialog connectionId={connectionId} close={close} />)
          }
        />
      </div>
    </>
  );
}
