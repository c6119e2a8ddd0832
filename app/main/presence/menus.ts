import type { AppEvent } from '../../shared/contract.ts';
import type { Upload } from '../../shared/upload.ts';
import type { Texts } from './texts.ts';

/** An event that brings the window to the front, and waits for it to listen. */
export type WindowRequest = Extract<AppEvent, { type: 'menu' | 'show-upload' | 'open-paths' }>;
export type Intent =
  WindowRequest | { type: 'show' } | { type: 'pause-all'; paused: boolean } | { type: 'save-diagnostics' };

const EDITING = ['cut', 'copy', 'paste', 'selectAll'] as const;
const ZOOMING = ['resetZoom', 'zoomIn', 'zoomOut'] as const;
const HIDING = ['hide', 'hideOthers', 'unhide'] as const;

type Role =
  | (typeof EDITING | typeof ZOOMING | typeof HIDING)[number]
  | ('about' | 'services' | 'close' | 'quit' | 'undo' | 'redo')
  | ('togglefullscreen' | 'minimize' | 'zoom' | 'windowMenu' | 'help');

/** Electron's menu template as plain data, with an intent in place of a click handler. */
export interface MenuEntry {
  type?: 'separator';
  label?: string;
  role?: Role;
  accelerator?: string;
  enabled?: boolean;
  intent?: Intent;
  submenu?: MenuEntry[];
}

const SEPARATOR: MenuEntry = { type: 'separator' };
const LONGEST_NAME = 48;

/** Electron's own labels for roles are English in every language. */
function roles({ t }: Texts, ...names: Role[]): MenuEntry[] {
  return names.map((role) => ({ role, label: t(role) }));
}

function pauseEntry({ t }: Texts, paused: boolean): MenuEntry {
  return { label: t(paused ? 'resumeAll' : 'pauseAll'), intent: { type: 'pause-all', paused: !paused } };
}

/** One line, shortened in the middle. A single `&` would mark a shortcut letter and vanish. */
function labelOf(name: string): string {
  const letters = Array.from(name.replaceAll(/\p{Cc}/gu, ' '));
  if (letters.length > LONGEST_NAME) letters.splice(LONGEST_NAME / 2, letters.length - LONGEST_NAME + 1, '…');
  return letters.join('').replaceAll('&', '&&');
}

export function trayMenu(
  texts: Texts,
  { headline, paused, recent }: { headline: string; paused: boolean; recent: Pick<Upload, 'id' | 'name'>[] },
): MenuEntry[] {
  const submenu = recent.map(({ id, name }): MenuEntry => ({
    label: labelOf(name),
    intent: { type: 'show-upload', id },
  }));
  return [
    { label: headline, enabled: false },
    pauseEntry(texts, paused),
    { label: texts.t('recent'), ...(submenu.length > 0 ? { submenu } : { enabled: false }) },
    SEPARATOR,
    { label: texts.t('show'), intent: { type: 'show' } },
    ...roles(texts, 'quit'),
  ];
}

export function textFieldMenu(texts: Texts): MenuEntry[] {
  return roles(texts, ...EDITING);
}

export function applicationMenu(texts: Texts, platform: string, paused: boolean): MenuEntry[] {
  const { t } = texts;
  const onMac = (mac: MenuEntry[], others: MenuEntry[] = []): MenuEntry[] =>
    platform === 'darwin' ? mac : others;
  const item = (name: Extract<AppEvent, { type: 'menu' }>['item'], keys?: string): MenuEntry => ({
    label: t(name),
    intent: { type: 'menu', item: name },
    ...(keys && { accelerator: `CmdOrCtrl+${keys}` }),
  });
  const about = roles(texts, 'about');
  const quit = roles(texts, 'quit');
  const settings = item('settings', ',');
  const macMenu = [about, [settings], roles(texts, 'services'), roles(texts, ...HIDING), quit];

  return [
    ...onMac([{ label: 'S5W Uploader', submenu: sections(...macMenu) }]),
    {
      label: t('file'),
      submenu: sections(
        [item('add-files', 'O'), item('add-folder', 'Shift+O')],
        [pauseEntry(texts, paused)],
        [item('connections'), ...onMac([], [settings])],
        [...roles(texts, 'close'), ...onMac([], quit)],
      ),
    },
    {
      label: t('edit'),
      submenu: sections(roles(texts, 'undo', 'redo'), textFieldMenu(texts), [item('search', 'F')]),
    },
    { label: t('view'), submenu: sections(roles(texts, ...ZOOMING), roles(texts, 'togglefullscreen')) },
    ...onMac([{ role: 'windowMenu', label: t('windowMenu'), submenu: roles(texts, 'minimize', 'zoom') }]),
    {
      role: 'help',
      label: t('help'),
      submenu: [{ label: t('saveDiagnostics'), intent: { type: 'save-diagnostics' } }, ...onMac([], about)],
    },
  ];
}

function sections(...groups: MenuEntry[][]): MenuEntry[] {
  return groups.flatMap((group) => [SEPARATOR, ...group]).slice(1);
}
