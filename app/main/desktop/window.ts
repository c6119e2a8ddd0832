import { readFile } from 'node:fs/promises';
import { BrowserWindow, ipcMain, nativeTheme, protocol, session, shell } from 'electron';
import type { IpcMainEvent, IpcMainInvokeEvent, Menu, WebContents } from 'electron';
import type { AppEvent } from '../../shared/contract.ts';
import { externalUrl, isOwnUrl, SCHEME, WINDOW_URL, windowFile } from '../presence/addresses.ts';
import type { WindowRequest } from '../presence/menus.ts';
import type { TaskbarProgress } from '../presence/status.ts';
import { CONTENT_SECURITY_POLICY } from '../service/content-security-policy.ts';
import { CHANNELS } from './channels.ts';
import { FILES } from './files.ts';

export interface WindowOwner {
  call(name: unknown, input: unknown): Promise<unknown>;
  hidesOnClose(): boolean;
  textFieldMenu(): Menu;
  /** Windows is logging out or shutting down, which skips `before-quit`. */
  onSessionEnd(): void;
  onError(error: unknown): void;
}

/** A page that dies sooner than this after a reload would only die again. */
const RELOAD_GAP_MS = 10_000;

async function serveWindowFile(request: Request): Promise<Response> {
  const file = windowFile(request.url, FILES.renderer);
  const body = file && (await readFile(file.path).catch(() => undefined));
  if (!file || !body) return new Response(null, { status: 404 });
  return new Response(body, {
    headers: {
      'content-type': file.type,
      'content-security-policy': CONTENT_SECURITY_POLICY,
      'x-content-type-options': 'nosniff',
    },
  });
}

/** The one window, made when it is first shown. */
export class MainWindow {
  readonly #owner: WindowOwner;
  #window: BrowserWindow | undefined;
  /** Requests that wait for the page to subscribe; `undefined` once it has. */
  #waiting: WindowRequest[] | undefined = [];
  #progress: TaskbarProgress = { value: -1, mode: 'none' };

  constructor(owner: WindowOwner) {
    this.#owner = owner;
    protocol.handle(SCHEME, serveWindowFile);
    session.defaultSession.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
    session.defaultSession.setPermissionCheckHandler(() => false);
    // It would download dictionaries from a third party.
    session.defaultSession.setSpellCheckerEnabled(false);

    ipcMain.handle(CHANNELS.call, (event, name: unknown, input: unknown) => {
      if (!this.#isOurPage(event)) throw new Error('Only the main window may call.');
      return owner.call(name, input);
    });
    ipcMain.on(CHANNELS.listening, (event) => {
      if (!this.#isOurPage(event)) return;
      const waiting = this.#waiting ?? [];
      this.#waiting = undefined;
      for (const request of waiting) this.send(request);
    });
  }

  get current(): BrowserWindow | undefined {
    return this.#window?.isDestroyed() ? undefined : this.#window;
  }

  show(request?: WindowRequest): BrowserWindow {
    const window = this.current ?? this.#open();
    if (window.webContents.isCrashed()) window.webContents.reload();
    if (window.isMinimized()) window.restore();
    window.show();
    // Windows drops the bar with the taskbar button of a hidden window.
    this.setProgress(this.#progress);
    if (request) {
      this.#waiting?.push(request);
      this.send(request);
    }
    return window;
  }

  send(event: AppEvent): void {
    if (!this.#waiting) this.current?.webContents.send(CHANNELS.event, event);
  }

  setProgress(progress: TaskbarProgress): void {
    this.#progress = progress;
    this.current?.setProgressBar(progress.value, { mode: progress.mode });
  }

  #isOurPage({ senderFrame }: IpcMainEvent | IpcMainInvokeEvent): boolean {
    return senderFrame === this.current?.webContents.mainFrame && isOwnUrl(senderFrame.url);
  }

  #open(): BrowserWindow {
    const window = new BrowserWindow({
      name: 'main',
      windowStatePersistence: true,
      title: 'S5W Uploader',
      width: 960,
      height: 640,
      minWidth: 420,
      minHeight: 360,
      ...(process.platform === 'linux' && { icon: FILES.icon }),
      backgroundColor: nativeTheme.shouldUseDarkColors ? '#1b1d21' : '#ffffff',
      webPreferences: {
        preload: FILES.preload,
        contextIsolation: true,
        sandbox: true,
        nodeIntegration: false,
        spellcheck: false,
      },
    });
    this.#window = window;
    this.#waiting = [];

    window.on('close', (event) => {
      if (!this.#owner.hidesOnClose()) return;
      event.preventDefault();
      if (!window.isFullScreen()) return window.hide();
      // On macOS a full-screen window that is hidden leaves a black screen behind.
      window.once('leave-full-screen', () => window.hide());
      window.setFullScreen(false);
    });
    window.on('session-end', () => this.#owner.onSessionEnd());
    this.#guard(window.webContents);
    window.loadURL(WINDOW_URL).catch((error: unknown) => this.#owner.onError(error));
    return window;
  }

  #guard(contents: WebContents): void {
    contents.on('will-navigate', (event) => {
      if (event.url !== WINDOW_URL) event.preventDefault();
    });
    contents.setWindowOpenHandler(({ url }) => {
      const address = externalUrl(url);
      if (address) shell.openExternal(address).catch((error: unknown) => this.#owner.onError(error));
      return { action: 'deny' };
    });
    contents.on('context-menu', (_event, { isEditable }) => {
      if (isEditable) this.#owner.textFieldMenu().popup();
    });

    let reloadedAt = 0;
    contents.on('render-process-gone', (_event, { reason }) => {
      this.#waiting ??= [];
      if (reason === 'clean-exit') return;
      this.#owner.onError(new Error(`The window's process ended: ${reason}`));
      if (Date.now() - reloadedAt < RELOAD_GAP_MS) return;
      reloadedAt = Date.now();
      // Not from inside this event, while Chromium is still taking the old process down.
      setTimeout(() => this.current?.webContents.reload());
    });
  }
}
