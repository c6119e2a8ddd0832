import { ArrowUp, House } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { Form, ListBox, ListBoxItem, ListLayout, Virtualizer, type Selection } from 'react-aria-components';
import { create } from 'zustand';
import type { Input, LocalListing } from '../../shared/contract.ts';
import { ask, transport } from '../bridge/bridge.ts';
import { useAnswer } from '../bridge/hooks.ts';
import { Button, IconButton } from '../kit/button.tsx';
import { DialogFrame, openDialog, type Close } from '../kit/dialogs.tsx';
import { Switch, TextField } from '../kit/fields.tsx';
import { FileIcon, FileName } from '../kit/file-name.tsx';
import { ProblemNote } from '../kit/notes.tsx';
import { attempt } from '../kit/toasts.tsx';
import { app } from '../state/app-store.ts';
import { sizeText, t } from '../texts/texts.ts';

type Wanted = Input<'host.pick'>['what'];
type Entry = LocalListing['entries'][number];

const LAYOUT = { rowSize: 32, padding: 4 };
/** The browser opens where it was last used. */
const useLastFolder = create<string | undefined>(() => undefined);

async function fileAt(path: string): Promise<{ folder: string; path: string } | undefined> {
  const name = path.split(/[/\\]/).at(-1) ?? '';
  const parent = await transport.call('host.browse', { path: path.slice(0, path.length - name.length) });
  const file = parent.ok && parent.value.entries.find((entry) => entry.name === name && !entry.isFolder);
  return file ? { folder: parent.value.path, path: file.path } : undefined;
}

function PathBrowser({ what, close }: { what: Wanted; close: Close<string[]> }): ReactNode {
  const lastFolder = useLastFolder();
  const [path, setPath] = useState(lastFolder);
  const [typed, setTyped] = useState<string | null>(null);
  const [selection, setSelection] = useState<Selection>(new Set());
  const [showHidden, setShowHidden] = useState(false);
  const { value: listing, problem, loading, reload } = useAnswer('host.browse', { path });

  const entries = useMemo(
    () =>
      (listing?.entries ?? []).filter(
        ({ name, isFolder }) => (showHidden || !name.startsWith('.')) && (isFolder || what === 'files'),
      ),
    [listing, showHidden, what],
  );
  const picked = entries
    .map((entry) => entry.path)
    .filter((each) => selection === 'all' || selection.has(each));
  const shownPath = typed ?? (problem || loading ? path : undefined) ?? listing?.path ?? '';

  function go(to: string | undefined): void {
    setPath(to);
    setTyped(null);
    setSelection(new Set());
    reload();
  }

  /** A pasted path may be quoted, and may name a file, which is then shown in its folder and selected. */
  async function goToTyped(): Promise<void> {
    const target = shownPath.trim().replace(/^(["'])(.*)\1$/, '$2');
    const file = what === 'files' ? await fileAt(target) : undefined;
    go(file?.folder ?? (target || undefined));
    if (file) setSelection(new Set([file.path]));
  }

  function finish(paths: string[]): void {
    useLastFolder.setState(listing?.path);
    close(paths);
  }

  const takesThisFolder = what !== 'files' && picked.length === 0;
  const isListed = listing !== undefined && !problem && !loading && typed === null;
  return (
    <DialogFrame title={t(what === 'files' ? 'addFiles' : 'chooseLocalFolder')} close={close} size="medium">
      <div className="dialog-body stack">
        <Form
          className="path-bar"
          onSubmit={(event) => {
            event.preventDefault();
            attempt(goToTyped);
          }}
        >
          <IconButton
            icon={ArrowUp}
            label={t('parentFolder')}
            isDisabled={!listing?.parent}
            onPress={() => go(listing?.parent ?? undefined)}
          />
          <IconButton icon={House} label={t('homeFolder')} onPress={() => go(undefined)} />
          <TextField label={t('location')} autoFocus value={shownPath} onChange={setTyped} />
        </Form>
        <Virtualizer layout={ListLayout} layoutOptions={LAYOUT}>
          <ListBox
            key={listing?.path}
            aria-label={t('localFiles')}
            className="picker-list virtual"
            autoFocus={path !== lastFolder}
            items={entries}
            selectionMode={what === 'one-folder' ? 'single' : 'multiple'}
            selectionBehavior="replace"
            escapeKeyBehavior="none"
            selectedKeys={selection}
            onSelectionChange={setSelection}
            renderEmptyState={() => (
              <p className="hint pad">{t(what === 'files' ? 'folderEmpty' : 'noSubfolders')}</p>
            )}
          >
            {(entry: Entry) => (
              <ListBoxItem
                id={entry.path}
                className="option"
                textValue={entry.name}
                onAction={() =>
                  entry.isFolder
                    ? go(entry.path)
                    : finish(picked.includes(entry.path) ? picked : [entry.path])
                }
              >
                <FileIcon name={entry.name} isFolder={entry.isFolder} />
                <FileName name={entry.name} />
                {!entry.isFolder && <span className="hint figure">{sizeText(entry.size)}</span>}
              </ListBoxItem>
            )}
          </ListBox>
        </Virtualizer>
        {listing?.truncated && <p className="hint">{t('listingTruncated')}</p>}
        <ProblemNote problem={problem} />
      </div>
      <div className="dialog-foot">
        <Switch label={t('showHidden')} isOn={showHidden} onChange={setShowHidden} />
        <span className="grow" />
        <Button
          look="primary"
          label={
            takesThisFolder
              ? t('chooseThisFolder')
              : picked.length > 0
                ? t('chooseCount', { count: picked.length })
                : t('choose')
          }
          isDisabled={takesThisFolder ? !isListed : picked.length === 0}
          onPress={() => finish(takesThisFolder && listing ? [listing.path] : picked)}
        />
      </div>
    </DialogFrame>
  );
}

/** The system's dialog on the desktop, our own in a browser. Empty when dismissed. */
export async function pickLocal(what: Wanted): Promise<string[]> {
  if (app().host.kind === 'desktop') return ask('host.pick', { what });
  return (await openDialog<string[]>((close) => <PathBrowser what={what} close={close} />)) ?? [];
}
