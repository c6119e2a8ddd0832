import { createCipheriv } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type * as Electron from 'electron';
import type { MenuView } from './link.ts';
import { actions, browser, draw, needsReady, screen, system } from './world.ts';

type Template = Electron.MenuItemConstructorOptions[];
const menus: Record<'tray' | 'application', Template> = { tray: [], application: [] };
const submenuOf = (item: Template[number]): Template | undefined => item.submenu as Template | undefined;
const flatten = (items: Template): Template =>
  items.flatMap((item) => [item, ...flatten(submenuOf(item) ?? [])]);

function viewOf(items: Template): MenuView[] {
  return items.map((item) => {
    const { label, role, enabled, accelerator } = item;
    return { label, role, enabled, accelerator, submenu: submenuOf(item) && viewOf(submenuOf(item)!) };
  });
}

const templates = new WeakMap<Electron.Menu, Template>();

export const Menu = {
  buildFromTemplate(template) {
    if (
      flatten(template as Template).some(({ label, role, type }) => !label && !role && type !== 'separator')
    )
      throw new TypeError('Invalid template for MenuItem: must have at least one of label, role or type');
    const menu = {} as Electron.Menu;
    templates.set(menu, template as Template);
    return menu;
  },
  setApplicationMenu(menu) {
    menus.application = templates.get(menu!)!;
    draw({ menu: viewOf(menus.application) });
  },
} satisfies Partial<typeof Electron.Menu>;

actions.click = (menu, label) => {
  const item = flatten(menus[menu]).find((candidate) => candidate.label === label);
  if (!item) throw new Error(`The ${menu} menu has no "${label}"`);
  if (item.role === 'quit') process.emit('SIGTERM', 'SIGTERM');
  else item.click!({} as Electron.MenuItem, undefined, {});
};

export class Tray
  extends EventEmitter
  implements Pick<Electron.Tray, 'setImage' | 'setToolTip' | 'setContextMenu'>
{
  constructor(...[image]: ConstructorParameters<typeof Electron.Tray>) {
    super();
    needsReady('Tray');
    this.setImage(image);
  }

  setImage(image: Electron.NativeImage | string): void {
    // Electron throws, too, when it cannot load the file.
    readFileSync(image as string);
    draw({ tray: { ...screen.tray, icon: basename(image as string) } });
  }

  setToolTip(tooltip: string): void {
    draw({ tray: { ...screen.tray, tooltip } });
  }

  setContextMenu(menu: Electron.Menu | null): void {
    menus.tray = templates.get(menu!)!;
    draw({ tray: { ...screen.tray, menu: viewOf(menus.tray) } });
  }
}

const notifications: Notification[] = [];
actions.clickNotification = (index) => void notifications[index]!.emit('click', {});

export class Notification extends EventEmitter implements Pick<Electron.Notification, 'show' | 'close'> {
  static isSupported: typeof Electron.Notification.isSupported = () => true;
  readonly #options: Electron.NotificationConstructorOptions;

  constructor(options: Electron.NotificationConstructorOptions) {
    super();
    this.#options = options;
  }

  show(): void {
    notifications.push(this);
    draw({ notifications: [...screen.notifications, this.#options] });
  }

  close(): void {}
}

const blockers = new Set<number>();
let nextBlocker = 0;

export const powerSaveBlocker = {
  start() {
    blockers.add(nextBlocker);
    draw({ keptAwake: true });
    return nextBlocker++;
  },
  stop(id) {
    const stopped = blockers.delete(id);
    draw({ keptAwake: blockers.size > 0 });
    return stopped;
  },
} satisfies Partial<Electron.PowerSaveBlocker>;

export const powerMonitor = new EventEmitter();
actions.wakeFromSleep = () => void powerMonitor.emit('resume');

/** A stream cipher undoes itself. */
function scramble(bytes: Buffer): Buffer {
  needsReady('safeStorage');
  return createCipheriv('aes-128-ctr', Buffer.alloc(16, 1), Buffer.alloc(16)).update(bytes);
}

/** Chromium starts a ciphertext with its key's tag. On Linux, `v10` is the fixed key used without a keyring. */
const KEY_TAG = Buffer.from(system.platform === 'linux' && system.keyring ? 'v11' : 'v10');

export const safeStorage = {
  isAsyncEncryptionAvailable: async () => true,
  encryptStringAsync: async (text) => Buffer.concat([KEY_TAG, scramble(Buffer.from(text))]),
  decryptStringAsync: async (bytes) => ({
    result: scramble(bytes.subarray(KEY_TAG.length)).toString(),
    shouldReEncrypt: false,
  }),
} satisfies Partial<Electron.SafeStorage>;

const defaultSession = {
  resolveProxy: async () => system.proxy,
  setPermissionRequestHandler() {},
  setPermissionCheckHandler() {},
  setSpellCheckerEnabled() {},
} satisfies Partial<Electron.Session>;

export const session = {
  get defaultSession() {
    needsReady('Session');
    return defaultSession;
  },
};

export const dialog = {
  async showOpenDialog() {
    const filePaths = await browser.choosePaths();
    return { canceled: filePaths.length === 0, filePaths };
  },
  async showSaveDialog() {
    const [filePath = ''] = await browser.choosePaths();
    return { canceled: filePath === '', filePath };
  },
  showErrorBox: (title, content) => draw({ errorBox: `${title}: ${content}` }),
} satisfies Partial<Electron.Dialog>;

export const clipboard = {
  writeText: async (text) => draw({ clipboard: text }),
} satisfies Partial<Electron.Clipboard>;

export const shell = {
  openExternal: async (url) => draw({ opened: [...screen.opened, url] }),
} satisfies Partial<Electron.Shell>;

export const nativeTheme = {
  shouldUseDarkColors: false,
  set themeSource(theme: Electron.NativeTheme['themeSource']) {
    draw({ theme });
  },
} satisfies Partial<Electron.NativeTheme>;
