import type { MenuItemConstructorOptions } from 'electron';

/** What the pretended system is like. The test passes it in `STAND_IN_SYSTEM`. */
export interface System {
  userData: string;
  platform: NodeJS.Platform;
  locale: string;
  keyring: boolean;
  proxy: string;
  packaged: boolean;
  openedAtLogin: boolean;
}

export type MenuView = Pick<MenuItemConstructorOptions, 'label' | 'role' | 'enabled' | 'accelerator'> & {
  submenu?: MenuView[];
};

/** What a person at the machine would see. */
export interface Screen {
  window: 'none' | 'shown' | 'hidden';
  progress: number[];
  tray: { icon: string; tooltip: string; menu: MenuView[] };
  menu: MenuView[];
  notifications: { title?: string; body?: string }[];
  keptAwake: boolean;
  clipboard: string;
  opened: string[];
  theme: string;
  opensAtLogin: boolean;
  errorBox?: string;
}

/** The test's side: it owns Chromium, so that the app's process can be killed under it. */
export interface BrowserSide {
  load(url: string, preload: string): Promise<void>;
  deliver(channel: string, args: unknown[]): void;
  draw(screen: Screen): void;
  /** The user's answer to a file dialog. None dismisses it. */
  choosePaths(): string[];
}

/** The app's side: what Chromium, the system and the user do to it. */
export interface MainSide {
  fetch(url: string): Promise<{ status: number; headers: Record<string, string>; body: Uint8Array }>;
  /** `subframe` stands for a sender that is not the window's own page. */
  invoke(channel: string, args: unknown[], sender?: { subframe?: boolean; url?: string }): Promise<unknown>;
  send(channel: string, args: unknown[]): void;
  openWindow(url: string): string;
  mayNavigate(url: string): boolean;
  closeWindow(): void;
  crashPage(): void;
  click(menu: 'tray' | 'application', label: string): void;
  clickNotification(index: number): void;
  openFile(path: string): void;
  wakeFromSleep(): void;
}
