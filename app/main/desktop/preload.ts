import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { AppEvent, Bridge } from '../../shared/contract.ts';
import { CHANNELS } from './channels.ts';

const bridge: Bridge & { pathOf(file: File): string } = {
  call: (name, input) => ipcRenderer.invoke(CHANNELS.call, name, input),
  subscribe(listener) {
    const forward = (_sender: unknown, event: AppEvent): void => listener(event);
    ipcRenderer.on(CHANNELS.event, forward);
    ipcRenderer.send(CHANNELS.listening);
    return () => void ipcRenderer.off(CHANNELS.event, forward);
  },
  pathOf: (file) => webUtils.getPathForFile(file),
};

contextBridge.exposeInMainWorld('s5w', bridge);
