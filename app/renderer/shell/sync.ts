import { create } from 'zustand';
import type { AppEvent } from '../../shared/contract.ts';
import type { Problem } from '../../shared/problem.ts';
import { addDrop, pickAndAdd } from '../adding/add-drop.ts';
import { useSpooling } from '../adding/dropped-files.ts';
import { ask, problemIn, transport } from '../bridge/bridge.ts';
import { useHostLost } from '../bridge/transport.ts';
import { isDialogOpen } from '../kit/dialogs.tsx';
import { shortcutOf } from '../kit/keys.ts';
import { attempt, toast } from '../kit/toasts.tsx';
import { copyText } from '../links/copy-links.ts';
import { applyQueueEvent, loadQueue } from '../queue/queue-sync.ts';
import { revealUpload } from '../queue/selection.ts';
import { openSettings } from '../settings/settings-dialog.tsx';
import { app, currentConnection, showState, useMaybeApp } from '../state/app-store.ts';
import { refreshFolderFacts, sameDestination } from '../state/destination.ts';
import { contentsChanged } from '../state/view-store.ts';
import { t } from '../texts/texts.ts';

type MenuItem = Extract<AppEvent, { type: 'menu' }>['item'];

/** Whether the first load is through, or why it failed. */
export const useStartup = create<{ ready: boolean; problem: Problem | null }>(() => ({
  ready: false,
  problem: null,
}));

const firstLoad = Promise.withResolvers<void>();

function refreshPlace(): void {
  const connectionId = currentConnection(app())?.id;
  if (connectionId) void transport.call('connections.refresh', { connectionId });
  void refreshFolderFacts();
}

async function runMenuItem(item: MenuItem): Promise<void> {
  if (item === 'settings' || item === 'connections')
    await openSettings(item === 'settings' ? 'general' : item);
  else if (isDialogOpen()) return;
  else if (item === 'search') document.querySelector<HTMLInputElement>('main .search input')?.focus();
  else await pickAndAdd(item === 'add-files' ? 'files' : 'folders');
}

/** Events that need the window to be there. */
async function handleOnceLoaded(event: Exclude<AppEvent, { type: 'queue' }>): Promise<void> {
  await firstLoad.promise;
  switch (event.type) {
    case 'state':
      return showState({ ...event.state, host: app().host });
    case 'batch-finished':
      return contentsChanged();
    case 'links-ready': {
      const text = event.count === 1 ? t('linkCopied') : t('linksCopied', { count: event.count });
      return app().host.kind === 'desktop' ? toast({ text }) : copyText(event.text, text);
    }
    case 'show-upload':
      return revealUpload(event.id);
    case 'menu':
      return runMenuItem(event.item);
    case 'open-paths':
      return addDrop({ paths: event.paths, loose: [] });
  }
}

async function load(): Promise<void> {
  try {
    const state = Promise.all([ask('host.info', {}), ask('app.state', {})]).then(([host, rest]) =>
      showState({ ...rest, host }),
    );
    await Promise.all([state, loadQueue()]);
    useStartup.setState({ ready: true, problem: null });
    firstLoad.resolve();
    refreshPlace();
  } catch (error) {
    useStartup.setState({ problem: problemIn(error) });
  }
}

/** The desktop's menus own these shortcuts; a browser has no such menus. */
function onBrowserShortcut(event: KeyboardEvent): void {
  const items: Record<string, MenuItem> = {
    o: event.shiftKey ? 'add-folder' : 'add-files',
    f: 'search',
    ',': 'settings',
  };
  const item = items[shortcutOf(event) ?? ''];
  if (!item) return;
  event.preventDefault();
  attempt(() => runMenuItem(item));
}

function followTheUser(): void {
  if (app().host.kind === 'browser') {
    addEventListener('keydown', onBrowserShortcut);
    addEventListener('beforeunload', (event) => useSpooling.getState().files > 0 && event.preventDefault());
  }
  // Free space and a folder's visibility can change elsewhere while the window is in the background.
  addEventListener('focus', refreshPlace);
  addEventListener('online', () => void transport.call('queue.wake', {}));
  useMaybeApp.subscribe((now, before) => {
    if (now && before && !sameDestination(now.settings.destination, before.settings.destination))
      void refreshFolderFacts();
  });
}

export function startSync(): void {
  transport.subscribe((event) =>
    event.type === 'queue' ? applyQueueEvent(event) : attempt(() => handleOnceLoaded(event)),
  );
  useHostLost.subscribe((isLost) => isLost || void load());
  void firstLoad.promise.then(followTheUser);
  void load();
}
