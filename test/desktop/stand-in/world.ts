import { createBirpc } from 'birpc';
import type { EventEmitter } from 'node:events';
import type { BrowserSide, MainSide, Screen, System } from './link.ts';

export const system: System = JSON.parse(process.env.STAND_IN_SYSTEM!);

export const screen: Screen = {
  window: 'none',
  progress: [],
  tray: { icon: '', tooltip: '', menu: [] },
  menu: [],
  notifications: [],
  keptAwake: false,
  clipboard: '',
  opened: [],
  theme: 'system',
  opensAtLogin: false,
};

/** Each module adds what the test can do to it. */
export const actions: Partial<MainSide> = {};

// The channel uses V8's serializer, as Electron's IPC does: functions throw, and prototypes are lost.
export const browser = createBirpc<BrowserSide, Partial<MainSide>>(actions, {
  post: (message) => process.send!(message),
  on: (listener) => process.on('message', listener),
  eventNames: ['deliver', 'draw'],
  timeout: -1,
});
process.on('disconnect', () => process.exit(1));

export function draw(change: Partial<Screen>): void {
  void browser.draw(Object.assign(screen, change));
}

export const lifecycle = { ready: false };

export function needsReady(what: string): void {
  if (!lifecycle.ready) throw new Error(`${what} can only be used when the app is ready`);
}

/** Whether the event's default action goes ahead. */
export function emitCancellable(
  emitter: EventEmitter,
  name: string,
  details = {},
  ...args: unknown[]
): boolean {
  let prevented = false;
  emitter.emit(name, { ...details, preventDefault: () => (prevented = true) }, ...args);
  return !prevented;
}
