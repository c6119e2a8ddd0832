import { EventEmitter } from 'node:events';
import type * as Electron from 'electron';
import { forgetWindow, windows } from './app.ts';
import { actions, browser, draw, emitCancellable, lifecycle, needsReady, screen } from './world.ts';

/** The methods of an Electron class that the stand-in has, checked against their declarations. */
type Like<Real, Keys extends keyof Real> = Pick<Real, Keys>;

const secureSchemes = new Set<string>();
const schemeHandlers = new Map<string, Parameters<Electron.Protocol['handle']>[1]>();

export const protocol = {
  registerSchemesAsPrivileged(schemes) {
    if (lifecycle.ready)
      throw new Error('registerSchemesAsPrivileged must be called before the app is ready');
    for (const { scheme, privileges } of schemes)
      if (privileges?.standard && privileges.secure) secureSchemes.add(scheme);
  },
  handle(scheme, handler) {
    needsReady('protocol.handle');
    schemeHandlers.set(scheme, handler);
  },
} satisfies Partial<Electron.Protocol>;

actions.fetch = async (url) => {
  const scheme = new URL(url).protocol.slice(0, -1);
  if (!secureSchemes.has(scheme)) throw new Error(`${scheme}: is not a standard, secure scheme`);
  const response = await schemeHandlers.get(scheme)!(new Request(url));
  return {
    status: response.status,
    headers: Object.fromEntries(response.headers),
    body: await response.bytes(),
  };
};

class WebContents
  extends EventEmitter
  implements Like<Electron.WebContents, 'send' | 'reload' | 'isCrashed' | 'setWindowOpenHandler'>
{
  readonly mainFrame: { url: string } = { url: '' } satisfies Partial<Electron.WebFrameMain>;
  readonly preload: string;
  crashed = false;

  constructor(preload: string) {
    super();
    this.preload = preload;
  }

  send(channel: string, ...args: unknown[]): void {
    void browser.deliver(channel, structuredClone(args));
  }

  reload(): void {
    this.crashed = false;
    void browser.load(this.mainFrame.url, this.preload);
  }

  isCrashed(): boolean {
    return this.crashed;
  }

  setWindowOpenHandler(
    handler: (details: Electron.HandlerDetails) => Electron.WindowOpenHandlerResponse,
  ): void {
    const referrer = { url: '', policy: 'default' } as const;
    actions.openWindow = (url) =>
      handler({ url, frameName: '', features: '', disposition: 'foreground-tab', referrer }).action;
  }
}

type WindowMethod =
  | ('loadURL' | 'show' | 'hide' | 'close' | 'setProgressBar')
  | ('isDestroyed' | 'isMinimized' | 'isFullScreen');

let contents: WebContents | undefined;

export class BrowserWindow extends EventEmitter implements Like<Electron.BrowserWindow, WindowMethod> {
  readonly webContents: WebContents;

  constructor({ webPreferences = {} }: Electron.BrowserWindowConstructorOptions) {
    super();
    needsReady('BrowserWindow');
    const { sandbox, contextIsolation, nodeIntegration, preload } = webPreferences;
    if (!sandbox || !contextIsolation || nodeIntegration || !preload)
      throw new Error('The stand-in runs only a sandboxed, isolated window with a preload');
    const webContents = (contents = this.webContents = new WebContents(preload));
    windows.add(this);
    actions.closeWindow = () => this.close();
    actions.mayNavigate = (url) => emitCancellable(webContents, 'will-navigate', { url });
    actions.crashPage = () => {
      webContents.crashed = true;
      const details: Electron.RenderProcessGoneDetails = { reason: 'crashed', exitCode: 1 };
      webContents.emit('render-process-gone', {}, details);
    };
  }

  loadURL(url: string): Promise<void> {
    this.webContents.mainFrame.url = url;
    return browser.load(url, this.webContents.preload);
  }

  show(): void {
    this.#draw({ window: 'shown' });
  }

  hide(): void {
    this.#draw({ window: 'hidden' });
  }

  close(): void {
    if (!emitCancellable(this, 'close')) return;
    this.#draw({ window: 'none' });
    forgetWindow(this);
  }

  setProgressBar(progress: number): void {
    this.#draw({ progress: [...screen.progress, progress] });
  }

  isDestroyed = (): boolean => !windows.has(this);
  isMinimized = (): boolean => false;
  isFullScreen = (): boolean => false;

  #draw(change: Parameters<typeof draw>[0]): void {
    if (this.isDestroyed()) throw new Error('Object has been destroyed');
    draw(change);
  }
}

const invokeHandlers = new Map<string, Parameters<Electron.IpcMain['handle']>[1]>();

export const ipcMain = Object.assign(new EventEmitter(), {
  handle(channel, listener) {
    if (invokeHandlers.has(channel))
      throw new Error(`Attempted to register a second handler for '${channel}'`);
    invokeHandlers.set(channel, listener);
  },
} satisfies Partial<Electron.IpcMain>);

actions.send = (channel, args) => void ipcMain.emit(channel, { senderFrame: contents!.mainFrame }, ...args);

actions.invoke = async (channel, args, { subframe, url } = {}) => {
  const { mainFrame } = contents!;
  const ownUrl = mainFrame.url;
  const event: { senderFrame: object | null } = { senderFrame: subframe ? { url: ownUrl } : mainFrame };
  mainFrame.url = url ?? ownUrl;
  try {
    const answer: unknown = invokeHandlers.get(channel)!(event as Electron.IpcMainInvokeEvent, ...args);
    // A frame may be gone after the first `await`.
    event.senderFrame = null;
    return structuredClone(await answer);
  } catch (error) {
    throw new Error(`Error invoking remote method '${channel}': ${String(error)}`);
  } finally {
    mainFrame.url = ownUrl;
  }
};
