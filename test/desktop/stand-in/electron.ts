// Stands in for the `electron` module in the main process. It has only what the app uses, so a new call fails a test.
import { app } from './app.ts';
import { shell } from './system.ts';
import { ipcMain } from './window.ts';

export * from './system.ts';
export { BrowserWindow, protocol } from './window.ts';
export { app, ipcMain };

/** As electron-store imports it. */
export default { app, ipcMain, shell };
