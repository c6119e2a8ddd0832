import { CloudOff, FolderOpen, RefreshCw, SearchX } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Selection } from 'react-aria-components';
import type { Destination } from '../../shared/upload.ts';
import { chooseDestination } from '../adding/folder-picker.tsx';
import { useAnswer, useSettled } from '../bridge/hooks.ts';
import { Button, IconButton } from '../kit/button.tsx';
import { SearchField } from '../kit/fields.tsx';
import { Banner, EmptyNote } from '../kit/notes.tsx';
import { Pager } from '../kit/pager.tsx';
import { SelectionBar } from '../kit/selection-bar.tsx';
import { actionCommand } from '../queue/queue-actions.ts';
import { useApp } from '../state/app-store.ts';
import { destinationName } from '../state/destination.ts';
import { showQueue, useView, type Visit } from '../state/view-store.ts';
import { problemText, sizeText, t } from '../texts/texts.ts';
import { fileCommands } from './file-commands.tsx';
import { FileTable, type Order } from './file-table.tsx';

const PAGE_SIZE = 50;
/** The server cuts a long name to make room for a suffix. */
const LONGEST_STEM = 100;

/** The server may have changed the extension or added a number, so only the stem is sure to match. */
function stemOf(name: string): string {
  return Array.from(name.replace(/(?<=.)\.[^.]*$/, ''))
    .slice(0, LONGEST_STEM)
    .join('')
    .trim();
}

function CheckBanner({ visit: { upload } }: { visit: Extract<Visit, { reason: 'check' }> }): ReactNode {
  const commands = (['mark-done', 'upload-again'] as const).map((action) => {
    const command = actionCommand(action, [upload.id]);
    return { ...command, run: () => Promise.resolve(command.run()).then(showQueue) };
  });
  return (
    <Banner
      tone="info"
      text={t('isItHere', { name: upload.name, size: sizeText(upload.size) })}
      detail={t('isItHereHint')}
      commands={commands}
      onDismiss={showQueue}
    />
  );
}

function Contents({ destination, visit }: { destination: Destination; visit: Visit | null }): ReactNode {
  const check = visit?.reason === 'check' ? visit : null;
  const [typed, setTyped] = useState(check ? stemOf(check.upload.name) : '');
  const [order, setOrder] = useState<Order>({
    sort: visit?.reason === 'free-space' ? 'size' : 'created',
    dir: 'desc',
  });
  const [page, setPage] = useState(1);
  const [selection, setSelection] = useState<Selection>(new Set());
  const search = useSettled(typed.trim());
  const version = useView((state) => state.contentsVersion);
  const { value, problem, reload } = useAnswer(
    'files.list',
    { destination, search, page, limit: PAGE_SIZE, ...order },
    version,
  );

  const files = value?.data ?? [];
  const selected = files.filter(({ id }) => selection !== 'all' && selection.has(id));
  const turnTo = (next: number): void => {
    setPage(next);
    setSelection(new Set());
  };
  // Deleting the last files of the last page leaves a page that no longer exists.
  if (value && page > Math.max(1, value.meta.pages)) turnTo(Math.max(1, value.meta.pages));

  function body(): ReactNode {
    if (problem)
      return (
        <EmptyNote icon={CloudOff} text={problemText(problem)}>
          <Button label={t('tryAgain')} onPress={reload} />
        </EmptyNote>
      );
    if (!value) return <EmptyNote icon={FolderOpen} text={t('loading')} />;
    if (files.length === 0)
      return (
        <EmptyNote icon={search ? SearchX : FolderOpen} text={t(search ? 'noFileMatches' : 'folderEmpty')} />
      );
    return (
      <div className="table-scroll" key={value.meta.current}>
        <FileTable
          destination={destination}
          files={files}
          order={order}
          onOrder={(next) => {
            setOrder(next);
            turnTo(1);
          }}
          selection={selection}
          // "All" means the files that the user saw, not those that a later listing brings.
          onSelection={(next) => setSelection(next === 'all' ? new Set(files.map(({ id }) => id)) : next)}
          wantedHash={check?.sha256}
        />
      </div>
    );
  }

  return (
    <>
      <div className="view-tools">
        <div className="contents-title">
          <strong className="clip">{destinationName(destination)}</strong>
          {value && <span className="hint clip">{t('files', { count: value.meta.total })}</span>}
          <Pager page={page} pages={value?.meta.pages ?? 0} onChange={turnTo} />
        </div>
        <SearchField
          label={t('searchFolder')}
          value={typed}
          onChange={(text) => {
            setTyped(text);
            turnTo(1);
          }}
        />
        <IconButton icon={RefreshCw} label={t('refresh')} onPress={reload} />
      </div>
      <div className="view-body">
        <div className="view-main">
          {check && <CheckBanner visit={check} />}
          {body()}
          {selected.length > 0 && (
            <SelectionBar
              count={selected.length}
              commands={fileCommands(destination, selected)}
              onClear={() => setSelection(new Set())}
            />
          )}
        </div>
      </div>
    </>
  );
}

export function ContentsView(): ReactNode {
  const visit = useView((state) => state.visit);
  const chosen = useApp((state) => state.settings.destination);
  const destination = visit?.destination ?? chosen;
  if (destination)
    return <Contents key={JSON.stringify([destination, visit])} destination={destination} visit={visit} />;
  return (
    <div className="view-body">
      <EmptyNote icon={FolderOpen} text={t('chooseFolderToList')}>
        <Button look="primary" label={t('chooseFolder')} onPress={chooseDestination} />
      </EmptyNote>
    </div>
  );
}
