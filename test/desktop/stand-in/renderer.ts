import type * as Electron from 'electron';

/** What the test adds to the page, to carry messages. */
export interface PageLink {
  standInInvoke(channel: string, args: unknown[]): Promise<unknown>;
  standInSend(channel: string, args: unknown[]): Promise<void>;
  standInDeliver(channel: string, args: unknown[]): void;
  /** By file name, for the files that the test drops. */
  standInPaths: Record<string, string>;
}

/** Runs in the page before its scripts, sent as source text, so it uses nothing from outside itself. */
export function runPreload(preload: (require: (name: string) => unknown) => void): void {
  const link = globalThis as unknown as PageLink;
  type Listener = Parameters<Electron.IpcRenderer['on']>[1];
  const listeners = new Map<Listener, string>();
  link.standInPaths = {};
  link.standInDeliver = (channel, args) => {
    for (const [listener, wanted] of listeners)
      if (wanted === channel) listener({} as Electron.IpcRendererEvent, ...args);
  };

  /** The context bridge copies data, wraps functions and promises, and passes a `File` as it is. */
  function cross(value: any): any {
    if (typeof value === 'function') return (...args: unknown[]) => cross(value(...args.map(cross)));
    if (value instanceof Promise)
      return value.then(cross, (error) => Promise.reject(new Error(error.message)));
    if (value instanceof Blob || typeof value !== 'object' || value === null) return value;
    if (ArrayBuffer.isView(value)) return structuredClone(value);
    if (Array.isArray(value)) return value.map(cross);
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, cross(member)]));
  }

  const ipcRenderer = {
    invoke: async (channel, ...args) => link.standInInvoke(channel, structuredClone(args)),
    send: (channel, ...args) => void link.standInSend(channel, structuredClone(args)),
    on(channel, listener) {
      listeners.set(listener, channel);
      return this as Electron.IpcRenderer;
    },
    off(_channel, listener) {
      listeners.delete(listener);
      return this as Electron.IpcRenderer;
    },
  } satisfies Partial<Electron.IpcRenderer>;

  const contextBridge = {
    exposeInMainWorld: (key, api) => Object.assign(globalThis, { [key]: Object.freeze(cross(api)) }),
  } satisfies Partial<Electron.ContextBridge>;

  const webUtils = {
    getPathForFile(file) {
      if (!(file instanceof File)) throw new TypeError('getPathForFile expected to receive a File object');
      return link.standInPaths[file.name] ?? '';
    },
  } satisfies Electron.WebUtils;

  preload((name) => {
    if (name !== 'electron') throw new Error(`module not found: ${name}`);
    return { ipcRenderer, contextBridge, webUtils };
  });
}
