import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { app, Menu, nativeTheme, Notification, powerSaveBlocker, Tray } from 'electron';
import type { MenuItemConstructorOptions } from 'electron';
import { APP_ID, autostartEntry, HIDDEN_FLAG } from '../presence/launch.ts';
import type { Intent, MenuEntry } from '../presence/menus.ts';
import type { Desktop } from '../presence/presence.ts';
import type { TrayState } from '../presence/status.ts';
import { FILES } from './files.ts';
import type { MainWindow } from './window.ts';

const NOTIFICATIONS_KEPT = 50;

export function buildMenu(entries: MenuEntry[], act: (intent: Intent) => void): Menu {
  const item = ({ intent, submenu, ...rest }: MenuEntry): MenuItemConstructorOptions => ({
    ...rest,
    ...(intent && { click: () => act(intent) }),
    ...(submenu && { submenu: submenu.map(item) }),
  });
  return Menu.buildFromTemplate(entries.map(item));
}

function trayIcon(state: TrayState): string {
  const ending = { darwin: 'Template.png', win32: '.ico' }[process.platform as string] ?? '.png';
  return join(FILES.trayIcons, state + ending);
}

async function setStartAtLogin(start: boolean): Promise<void> {
  if (process.platform !== 'linux')
    return app.setLoginItemSettings({ openAtLogin: start, args: [HIDDEN_FLAG] });
  const entry = join(app.getPath('appData'), 'autostart', `${APP_ID}.desktop`);
  if (!start) return rmSync(entry, { force: true });
  mkdirSync(dirname(entry), { recursive: true });
  // An AppImage runs from a mount that is gone after it quits.
  writeFileSync(entry, autostartEntry(process.env.APPIMAGE ?? process.execPath));
}

/** The tray, menus, notifications and power, as `Presence` drives them. */
export function openDesktop(window: MainWindow, act: (intent: Intent) => void): Desktop {
  const tray = new Tray(trayIcon('idle'));
  // On macOS a click opens the menu.
  if (process.platform !== 'darwin') tray.on('click', () => act({ type: 'show' }));
  /** A notification that is collected loses its click. */
  const notifications: Notification[] = [];
  let blocker: number | undefined;

  return {
    platform: process.platform,
    locale: app.getLocale(),
    apply: {
      theme: (theme) => (nativeTheme.themeSource = theme),
      applicationMenu: (entries) => Menu.setApplicationMenu(buildMenu(entries, act)),
      trayState: (state) => tray.setImage(trayIcon(state)),
      trayTooltip: (text) => tray.setToolTip(text),
      trayMenu: (entries) => tray.setContextMenu(buildMenu(entries, act)),
      progress: (progress) => window.setProgress(progress),
      keepAwake(awake) {
        if (blocker !== undefined) powerSaveBlocker.stop(blocker);
        blocker = awake ? powerSaveBlocker.start('prevent-app-suspension') : undefined;
      },
    },
    showWindow: (request) => window.show(request),
    notify(text, onClick) {
      if (!Notification.isSupported()) return;
      const notification = new Notification(text);
      notification.on('click', onClick);
      notification.show();
      if (notifications.push(notification) > NOTIFICATIONS_KEPT) notifications.shift()?.close();
    },
    setStartAtLogin,
    network: () => JSON.stringify(networkInterfaces()),
  };
}
