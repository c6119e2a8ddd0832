import { spawnSync } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import type { App } from 'electron';
import { actions, draw, emitCancellable, lifecycle, screen, system } from './world.ts';

const events = new EventEmitter();
const ready = Promise.withResolvers<void>();
export const windows = new Set<{ close(): void }>();
let quitting = false;

const TELL_FIRST_INSTANCE = `require('net').connect(process.argv[1]).end(process.argv[2])`;

const members = {
  isPackaged: system.packaged,
  whenReady: () => ready.promise,
  getVersion: () => JSON.parse(readFileSync(join(process.env.STAND_IN_APP!, 'package.json'), 'utf8')).version,
  getLocale: () => (lifecycle.ready ? system.locale : ''),
  getPath: (name) => (name === 'userData' ? system.userData : dirname(system.userData)),
  setAboutPanelOptions() {},
  requestSingleInstanceLock(data) {
    mkdirSync(system.userData, { recursive: true });
    const socket = join(system.userData, 'SingletonSocket');
    const told = spawnSync(process.execPath, ['-e', TELL_FIRST_INSTANCE, socket, JSON.stringify(data)]);
    if (told.status === 0) return false;
    rmSync(socket, { force: true });
    createServer((second) => {
      void json(second).then((sent) => events.emit('second-instance', {}, [], '/', sent));
    }).listen(socket);
    return true;
  },
  quit() {
    if (quitting || !emitCancellable(events, 'before-quit')) return;
    quitting = true;
    for (const window of windows) window.close();
    quitting = windows.size === 0;
    if (quitting) members.exit(0);
  },
  exit(status): void {
    // After the last message to the test has left.
    process.send!({}, () => process.exit(status));
  },
} satisfies Partial<App>;

const notOnLinux = {
  setLoginItemSettings: ({ openAtLogin = false }) => draw({ opensAtLogin: openAtLogin }),
  getLoginItemSettings: () => ({
    openAtLogin: screen.opensAtLogin,
    wasOpenedAtLogin: system.openedAtLogin,
    status: 'enabled',
    executableWillLaunchAtLogin: screen.opensAtLogin,
    launchItems: [],
  }),
} satisfies Partial<App>;

const windowsOnly = { setAppUserModelId() {} } satisfies Partial<App>;

export const app = Object.assign(
  events,
  members,
  system.platform === 'linux' ? {} : notOnLinux,
  system.platform === 'win32' ? windowsOnly : {},
);

export function becomeReady(): void {
  lifecycle.ready = true;
  ready.resolve();
}

export function forgetWindow(window: { close(): void }): void {
  windows.delete(window);
  if (windows.size === 0 && !quitting && !app.emit('window-all-closed')) app.quit();
}

actions.openFile = (path) => void emitCancellable(events, 'open-file', {}, path);
process.on('SIGTERM', () => app.quit());
