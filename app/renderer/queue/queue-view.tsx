import { Ban, CircleCheck, FolderSync, Inbox, ListX, PanelRight, RotateCw, SearchX } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { ToggleButton, ToggleButtonGroup } from 'react-aria-components';
import { useShallow } from 'zustand/react/shallow';
import type { Input } from '../../shared/contract.ts';
import { FILTERS, type Filter } from '../../shared/upload.ts';
import { EmptyQueue } from '../adding/drop-target.tsx';
import { ask } from '../bridge/bridge.ts';
import { confirm } from '../kit/dialogs.tsx';
import { SearchField } from '../kit/fields.tsx';
import { MoreMenu } from '../kit/menu.tsx';
import { EmptyNote } from '../kit/notes.tsx';
import { SelectionBar } from '../kit/selection-bar.tsx';
import { openSettings } from '../settings/settings-dialog.tsx';
import { numberText, t } from '../texts/texts.ts';
import { countIn } from './counts.ts';
import { isGroup, uploadIdsOf } from './listing.ts';
import { statesOf } from './queue-actions.ts';
import { focusList, QueueList } from './queue-list.tsx';
import { useQueue } from './queue-store.ts';
import { relist, setQueueView } from './queue-sync.ts';
import { commandsFor } from './row-commands.ts';
import { RowMenu } from './row-menu.tsx';
import { clearSelection } from './selection.ts';
import { SidePanel } from './side-panel.tsx';

function FilterCount({ filter }: { filter: Filter }): ReactNode {
  const count = useQueue(({ summary }) => countIn(summary.counts, filter));
  return (
    <span className={filter === 'attention' && count > 0 ? 'count count-alert' : 'count'}>
      {numberText(count)}
    </span>
  );
}

function Filters(): ReactNode {
  const filter = useQueue((state) => state.filter);
  return (
    <ToggleButtonGroup
      className="filters"
      aria-label={t('show')}
      disallowEmptySelection
      selectedKeys={[filter]}
      onSelectionChange={([key]) => void setQueueView({ filter: key as Filter })}
    >
      {FILTERS.map((each) => (
        <ToggleButton key={each} id={each} className="filter">
          {t(`filter_${each}`)} <FilterCount filter={each} />
        </ToggleButton>
      ))}
    </ToggleButtonGroup>
  );
}

function QueueSearch(): ReactNode {
  const search = useQueue((state) => state.search);
  return (
    <SearchField
      label={t('searchUploads')}
      value={search}
      onChange={(text) => void setQueueView({ search: text })}
      onSubmit={focusList}
    />
  );
}

async function actOnQueue(input: Input<'queue.act'>): Promise<void> {
  await ask('queue.act', input);
  await relist();
}

async function cancelAll(): Promise<void> {
  const { counts } = useQueue.getState().summary;
  const count = countIn(counts, 'active') + counts.held + counts.unconfirmed;
  const question = {
    title: t('cancelAllTitle'),
    body: t('cancelAllBody', { count }),
    yes: t('cancelUploads'),
    no: t('keepUploading'),
  };
  if (await confirm({ ...question, destructive: true })) await actOnQueue({ action: 'cancel' });
}

function QueueMenu(): ReactNode {
  const [anyFailed, anyFinished, anyLeft, panelOpen] = useQueue(
    useShallow(({ summary: { counts }, panelOpen: open }) => [
      counts.failed > 0,
      countIn(counts, 'done') > 0,
      countIn(counts, 'active') + counts.held + counts.unconfirmed > 0,
      open,
    ]),
  );
  return (
    <MoreMenu
      label={t('queueActions')}
      commands={[
        {
          label: t('retryAllFailed'),
          icon: RotateCw,
          disabled: !anyFailed,
          run: () => actOnQueue({ action: 'retry', states: ['failed'] }),
        },
        {
          label: t('clearFinished'),
          icon: ListX,
          disabled: !anyFinished,
          run: () => actOnQueue({ action: 'remove', filter: 'done' }),
        },
        {
          label: t(panelOpen ? 'closeDetails' : 'showDetails'),
          icon: PanelRight,
          run: () => useQueue.setState({ panelOpen: !panelOpen }),
        },
        { label: t('watchedFoldersMore'), icon: FolderSync, run: () => openSettings('watches') },
        { label: t('cancelAll'), icon: Ban, destructive: true, disabled: !anyLeft, run: cancelAll },
      ]}
    />
  );
}

function QueueSelectionBar(): ReactNode {
  const selected = useQueue((state) => state.selected);
  const listing = useQueue((state) => state.listing);
  const keys = useMemo(() => [...selected], [selected]);
  const count = useMemo(
    () => (keys.some(isGroup) ? uploadIdsOf(keys, listing).length : keys.length),
    [keys, listing],
  );
  // Draws again when the selected rows' kinds change, and with them the actions that they allow.
  useQueue((state) => [...new Set(statesOf(selected, state).map(({ kind }) => kind))].sort().join());
  const clear = (): void => {
    clearSelection();
    focusList();
  };
  return keys.length > 1 && <SelectionBar count={count} commands={commandsFor(keys)} onClear={clear} />;
}

function Lines(): ReactNode {
  const hasLines = useQueue(({ lines }) => lines.length > 0);
  const isEmpty = useQueue(({ summary }) => countIn(summary.counts, 'all') === 0 && !summary.scanning);
  const filter = useQueue((state) => state.filter);
  const isSearching = useQueue(({ search }) => search.trim() !== '');
  if (hasLines) return <QueueList />;
  if (isEmpty) return <EmptyQueue />;
  if (isSearching) return <EmptyNote icon={SearchX} text={t('noUploadMatches')} />;
  return <EmptyNote icon={filter === 'attention' ? CircleCheck : Inbox} text={t(`empty_${filter}`)} />;
}

export function QueueView(): ReactNode {
  const panelOpen = useQueue((state) => state.panelOpen);
  return (
    <>
      <div className="view-tools">
        <Filters />
        <QueueSearch />
        <QueueMenu />
      </div>
      <div className="view-body">
        <div className="view-main">
          <Lines />
          <QueueSelectionBar />
        </div>
        {panelOpen && <SidePanel />}
      </div>
      <RowMenu />
    </>
  );
}
