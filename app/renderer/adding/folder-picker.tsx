import { Check, Folder as FolderIcon, FolderPlus, HardDrive } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { ListBox, ListBoxItem } from 'react-aria-components';
import type { Folder } from '../../shared/entities.ts';
import type { Destination } from '../../shared/upload.ts';
import { ask } from '../bridge/bridge.ts';
import { useAnswer, useSettled, useTask } from '../bridge/hooks.ts';
import { Button } from '../kit/button.tsx';
import { DialogFrame, openDialog, type Close } from '../kit/dialogs.tsx';
import { SearchField } from '../kit/fields.tsx';
import { ProblemNote } from '../kit/notes.tsx';
import { Pager } from '../kit/pager.tsx';
import { app, currentConnection, updateSettings } from '../state/app-store.ts';
import { destinationName, sameDestination, useFolderFacts, type Place } from '../state/destination.ts';
import { t } from '../texts/texts.ts';
import { PlaceBadges } from './place-badges.tsx';

const FIRST_FOLDER = 'Uploads';

interface Request {
  title: string;
  connectionId: string;
  current: Destination | null;
}

function FolderPicker({ title, connectionId, current, close }: Request & { close: Close<Place> }): ReactNode {
  const [typed, setTyped] = useState('');
  const [page, setPage] = useState(1);
  const name = typed.trim().normalize();
  const search = useSettled(name);
  const folders = useAnswer('folders.list', { connectionId, search, page });
  const creating = useTask();

  const placeOf = (folder: Folder | null): Place => ({
    destination: { connectionId, folder: folder?.name ?? null },
    folder,
  });
  const found = folders.value?.data ?? [];
  const isSettled = search === name && !folders.loading && !folders.problem;
  const exact = found.find((folder) => folder.name === name);
  const places = [...found.map(placeOf), ...(name ? [] : [placeOf(null)])];
  const isBucketBare = isSettled && !name && found.length === 0;
  const newName = isBucketBare ? FIRST_FOLDER : name;

  const create = async (): Promise<void> =>
    close(placeOf(await ask('folders.create', { connectionId, name: newName })));

  /** Enter takes the folder that the text can only mean, and creates one only when nothing is like it. */
  async function submit(): Promise<void> {
    if (!name) return isBucketBare ? create() : undefined;
    const { data } = await ask('folders.list', { connectionId, search: name });
    const meant = data.length === 1 ? data[0] : data.find((folder) => folder.name === name);
    if (meant) close(placeOf(meant));
    else if (data.length === 0) await create();
  }

  return (
    <DialogFrame title={title} close={close} size="medium">
      <div className="dialog-body stack">
        <SearchField
          label={t('searchOrNameFolder')}
          autoFocus
          value={typed}
          onChange={(text) => {
            setTyped(text);
            setPage(1);
          }}
          onSubmit={() => creating.run(submit)}
        />
        <ListBox
          aria-label={t('folders')}
          className="picker-list"
          renderEmptyState={() => (
            <p className="hint pad">{isSettled ? t('noFolderMatches') : t('loading')}</p>
          )}
        >
          {places.map((place) => (
            <ListBoxItem
              key={place.destination.folder ?? '/'}
              id={place.destination.folder ?? '/'}
              className="option"
              textValue={destinationName(place.destination)}
              onAction={() => close(place)}
            >
              {place.folder ? <FolderIcon /> : <HardDrive />}
              <span className="clip">{destinationName(place.destination)}</span>
              {sameDestination(place.destination, current) && (
                <Check className="accent" aria-label={t('chosen')} />
              )}
              <span className="grow" />
              <PlaceBadges place={place} />
            </ListBoxItem>
          ))}
        </ListBox>
        {isBucketBare && <p className="hint">{t('noFoldersYet')}</p>}
        <ProblemNote problem={creating.problem ?? folders.problem} />
      </div>
      <div className="dialog-foot">
        <Pager page={page} pages={folders.value?.meta.pages ?? 0} onChange={setPage} />
        <span className="grow" />
        {folders.problem && <Button label={t('tryAgain')} onPress={folders.reload} />}
        <Button
          icon={FolderPlus}
          look={newName && !exact ? 'primary' : 'plain'}
          label={newName && !exact ? t('createFolderNamed', { name: newName }) : t('typeToCreateFolder')}
          isDisabled={!newName || Boolean(exact)}
          isBusy={creating.busy}
          onPress={() => creating.run(create)}
        />
      </div>
    </DialogFrame>
  );
}

export function pickFolder(request: Request): Promise<Place | undefined> {
  return openDialog<Place>((close) => <FolderPicker {...request} close={close} />);
}

/** Lets the user choose where drops go. */
export async function chooseDestination(): Promise<Place | undefined> {
  const connectionId = currentConnection(app())?.id;
  if (!connectionId) return undefined;
  const place = await pickFolder({
    title: t('chooseFolderTitle'),
    connectionId,
    current: app().settings.destination,
  });
  if (!place) return undefined;
  useFolderFacts.setState({ ...place, problem: null });
  await updateSettings({ connectionId, destination: place.destination });
  return place;
}
