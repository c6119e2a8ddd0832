import { CloudUpload, FilePlus, FolderOpen, FolderPlus } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { Button } from '../kit/button.tsx';
import { isDialogOpen } from '../kit/dialogs.tsx';
import { attempt } from '../kit/toasts.tsx';
import { destinationName, useChosenPlace } from '../state/destination.ts';
import { t } from '../texts/texts.ts';
import { addDrop, pickAndAdd } from './add-drop.ts';
import { readTransfer } from './dropped-files.ts';
import { chooseDestination } from './folder-picker.tsx';
import { PlaceBadges } from './place-badges.tsx';

function DropInvitation({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  const place = useChosenPlace();
  return (
    <div className="drop-target">
      <span className="drop-icon">
        <CloudUpload />
      </span>
      <h2>{title}</h2>
      {place ? (
        <p className="cluster">
          <span>{t('theyGoTo', { folder: destinationName(place.destination) })}</span>
          <PlaceBadges place={place} />
        </p>
      ) : (
        <p>{t('nothingSentYet')}</p>
      )}
      {children}
    </div>
  );
}

export function EmptyQueue(): ReactNode {
  const hasPlace = useChosenPlace() !== null;
  return (
    <DropInvitation title={t('dropHere')}>
      <div className="cluster">
        {!hasPlace && (
          <Button look="primary" icon={FolderOpen} label={t('chooseFolder')} onPress={chooseDestination} />
        )}
        <Button
          look={hasPlace ? 'primary' : 'plain'}
          icon={FilePlus}
          label={t('addFiles')}
          onPress={() => pickAndAdd('files')}
        />
        <Button icon={FolderPlus} label={t('addFolder')} onPress={() => pickAndAdd('folders')} />
      </div>
      <p className="hint">{t('pasteHint')}</p>
    </DropInvitation>
  );
}

/** Makes the whole window take dropped and pasted files. */
export function DropOverlay(): ReactNode {
  const [isDragging, setDragging] = useState(false);

  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    // Each element that a drag crosses reports its own enter and leave.
    let depth = 0;
    const setDepth = (next: number): void => {
      depth = Math.max(0, next);
      setDragging(depth > 0 && !isDialogOpen());
    };
    const onFileDrag = (
      type: `drag${'enter' | 'leave' | 'over'}` | 'drop',
      handle: (data: DataTransfer) => void,
    ): void =>
      addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes('Files')) return;
          event.preventDefault();
          handle(event.dataTransfer);
        },
        { signal },
      );
    const take = (data: DataTransfer, how: 'drop' | 'paste'): void => {
      if (!isDialogOpen()) attempt(async () => addDrop(await readTransfer(data, how)));
    };

    onFileDrag('dragenter', () => setDepth(depth + 1));
    onFileDrag('dragleave', () => setDepth(depth - 1));
    onFileDrag('dragover', (data) => (data.dropEffect = isDialogOpen() ? 'none' : 'copy'));
    onFileDrag('drop', (data) => {
      setDepth(0);
      take(data, 'drop');
    });
    // The pointer reports nothing during a drag, so a move means that it ended without a leave.
    addEventListener('pointermove', () => depth > 0 && setDepth(0), { signal });
    addEventListener(
      'paste',
      (event) => {
        const data = event.clipboardData;
        if (!data?.files.length) return;
        // Office programs copy text together with a picture of it; a text field means the text.
        const isField =
          event.target instanceof HTMLInputElement || event.target instanceof HTMLTextAreaElement;
        if (isField && data.types.includes('text/plain')) return;
        event.preventDefault();
        take(data, 'paste');
      },
      { signal },
    );
    return () => listening.abort();
  }, []);

  return (
    isDragging && (
      <section className="drop-overlay" aria-label={t('dropToUpload')}>
        <DropInvitation title={t('dropToUpload')} />
      </section>
    )
  );
}
