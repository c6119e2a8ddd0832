import { ChevronDown, ChevronRight, Ellipsis, Globe } from 'lucide-react';
import { memo, type MouseEvent, type ReactNode } from 'react';
import type { Group } from '../../shared/summary.ts';
import { storedFileOf, type Destination, type Upload } from '../../shared/upload.ts';
import { FileIcon, FileName } from '../kit/file-name.tsx';
import { hasCommandKey } from '../kit/keys.ts';
import type { Command } from '../kit/menu.tsx';
import { ProgressBar } from '../kit/progress-bar.tsx';
import { attempt } from '../kit/toasts.tsx';
import { useApp } from '../state/app-store.ts';
import { destinationName, sameDestination } from '../state/destination.ts';
import { t } from '../texts/texts.ts';
import { isGroup, type Key } from './listing.ts';
import { isOpen, setOpen, useQueue } from './queue-store.ts';
import { groupCommand, mainCommand, urgentCommands } from './row-commands.ts';
import { openRowMenu, openRowMenuBelow } from './row-menu.tsx';
import { select, showDetails } from './selection.ts';
import { groupStatus, StatusLine, uploadStatus, useObstacle, type Status } from './status.tsx';

export const ROW_HEIGHT = 60;

export function rowElementId(key: Key): string {
  return `row${key}`;
}

/** What a double click or Enter does. */
export function activate(key: Key): void {
  if (isGroup(key)) setOpen(key, !isOpen(useQueue.getState(), key));
  else showDetails(key);
}

interface RowButtonProps {
  command: Omit<Command, 'run'> & { run: (button: Element) => unknown };
  worded?: boolean;
  /** Tab reaches only the buttons of the row under the cursor. */
  tabbable: boolean;
}

/** A bare button: hundreds are made each second while the list scrolls. */
function RowButton({ command: { label, icon: Icon, run }, worded, tabbable }: RowButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={worded ? 'button worded' : 'button quiet icon-only'}
      tabIndex={tabbable ? 0 : -1}
      title={label}
      aria-label={label}
      // The list keeps the focus, which would be lost if this button went away with the row's next state.
      onMouseDown={(event) => event.preventDefault()}
      onDoubleClick={(event) => event.stopPropagation()}
      onClick={(event) => {
        event.stopPropagation();
        event.currentTarget
          .closest<HTMLElement>('[role=treegrid]')
          ?.focus({ preventScroll: true, focusVisible: event.detail === 0 });
        attempt(() => run(event.currentTarget));
      }}
    >
      {Icon && <Icon />}
      {worded && <span className="label">{label}</span>}
    </button>
  );
}

interface CellsProps {
  line: Key;
  name: string;
  status: Status;
  /** Left out where the group above already says it. */
  destination?: Destination;
  isPublic?: boolean;
  urgent: Command[];
  main: Command | undefined;
  tabbable: boolean;
}

function Cells({ line, name, status, destination, isPublic, urgent, main, tabbable }: CellsProps): ReactNode {
  // Naming the chosen private folder on every row would only be noise.
  const isElsewhere = useApp(({ settings }) => !sameDestination(settings.destination, destination ?? null));
  const isOpenToAll = isPublic || destination?.folder === null;
  return (
    <>
      <div role="gridcell" className="row-main">
        <FileIcon name={name} isFolder={isGroup(line)} />
        <div className={status.bar ? 'row-text with-bar' : 'row-text'}>
          <div className="row-title">
            <FileName name={name} />
            {destination && (isElsewhere || isOpenToAll) && (
              <span className={isOpenToAll ? 'row-destination open-to-all' : 'row-destination'}>
                {isOpenToAll && <Globe className="warning" role="img" aria-label={t('public')} />}
                <span className="clip">{destinationName(destination)}</span>
              </span>
            )}
          </div>
          {status.bar && <ProgressBar label={name} {...status.bar} />}
          <StatusLine status={status} />
        </div>
      </div>
      <div role="gridcell" className="row-actions">
        {urgent.map((command) => (
          <RowButton key={command.label} command={command} worded tabbable={tabbable} />
        ))}
        {urgent.length === 0 && main && <RowButton command={main} tabbable={tabbable} />}
        <RowButton
          command={{
            label: t('moreActions'),
            icon: Ellipsis,
            run: (button) => openRowMenuBelow(line, button),
          }}
          tabbable={tabbable}
        />
      </div>
    </>
  );
}

function UploadCells({ upload, tabbable }: { upload: Upload; tabbable: boolean }): ReactNode {
  const { id, name, groupId, destination, state } = upload;
  return (
    <Cells
      line={id}
      name={name}
      status={uploadStatus(upload, useObstacle(destination))}
      destination={groupId === null ? destination : undefined}
      isPublic={storedFileOf(state)?.public}
      urgent={urgentCommands(upload)}
      main={mainCommand(upload)}
      tabbable={tabbable}
    />
  );
}

function GroupCells({
  group,
  open,
  tabbable,
}: {
  group: Group;
  open: boolean;
  tabbable: boolean;
}): ReactNode {
  const { id, name, destination } = group;
  const fold = {
    label: t(open ? 'collapse' : 'expand'),
    icon: open ? ChevronDown : ChevronRight,
    run: () => setOpen(-id, !open),
  };
  return (
    <>
      <div role="gridcell" className="row-fold">
        <RowButton command={fold} tabbable={false} />
      </div>
      <Cells
        line={-id}
        name={name}
        status={groupStatus(group, useObstacle(destination))}
        destination={destination}
        urgent={[]}
        main={groupCommand(group)}
        tabbable={tabbable}
      />
    </>
  );
}

export const Row = memo(function Row({ line, index }: { line: Key; index: number }): ReactNode {
  const upload = useQueue((state) => state.uploads.get(line));
  const group = useQueue((state) => state.groups.get(line));
  const open = useQueue((state) => (isGroup(line) ? isOpen(state, line) : undefined));
  const isSelected = useQueue((state) => state.selected.has(line));
  const isCursor = useQueue((state) => state.cursor === line);

  function showMenu(event: MouseEvent): void {
    event.preventDefault();
    openRowMenu(line, { x: event.clientX, y: event.clientY });
  }

  return (
    // oxlint-disable-next-line jsx-a11y/click-events-have-key-events, jsx-a11y/interactive-supports-focus -- The list has the focus and the keys.
    <div
      role="row"
      id={rowElementId(line)}
      className={isCursor ? 'row cursor' : 'row'}
      style={{ top: index * ROW_HEIGHT, height: ROW_HEIGHT }}
      aria-rowindex={index + 1}
      aria-level={upload?.groupId ? 2 : 1}
      aria-expanded={open}
      aria-selected={isSelected}
      onClick={(event) => select(line, event.shiftKey ? 'range' : hasCommandKey(event) ? 'toggle' : 'only')}
      onDoubleClick={() => activate(line)}
      onContextMenu={showMenu}
    >
      {upload && <UploadCells upload={upload} tabbable={isCursor} />}
      {group && <GroupCells group={group} open={Boolean(open)} tabbable={isCursor} />}
      {!upload && !group && <div role="gridcell" className="row-placeholder" aria-label={t('loading')} />}
    </div>
  );
});
