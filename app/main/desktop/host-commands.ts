import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { app, clipboard, dialog, type BrowserWindow, type OpenDialogOptions } from 'electron';
import type { Handlers, HOST_COMMANDS, Input } from '../../shared/contract.ts';
import { ProblemError } from '../../shared/problem.ts';

/** Windows and Linux cannot offer files and folders in one dialog. */
const PICKS: Record<Input<'host.pick'>['what'], OpenDialogOptions['properties']> = {
  files: ['openFile', 'multiSelections'],
  folders: ['openDirectory', 'multiSelections'],
  'one-folder': ['openDirectory', 'createDirectory'],
};

export function hostCommands(
  shownWindow: () => BrowserWindow,
  diagnostics: () => Promise<string>,
): Handlers<typeof HOST_COMMANDS> {
  let lastFolder = app.getPath('home');
  return {
    'host.info': () => ({
      kind: 'desktop',
      platform: process.platform,
      version: app.getVersion(),
      canStartAtLogin: app.isPackaged,
    }),
    async 'host.pick'({ what }) {
      const options = { properties: PICKS[what], defaultPath: lastFolder };
      const { canceled, filePaths } = await dialog.showOpenDialog(shownWindow(), options);
      if (canceled || !filePaths[0]) return [];
      lastFolder = dirname(filePaths[0]);
      return filePaths;
    },
    'host.browse'() {
      throw new ProblemError('invalid-input', { reason: "The desktop app uses the system's file dialog." });
    },
    'host.copyText': ({ text }) => clipboard.writeText(text),
    async 'host.saveDiagnostics'() {
      const defaultPath = join(lastFolder, 's5w-diagnostics.txt');
      const { canceled, filePath } = await dialog.showSaveDialog(shownWindow(), {
        defaultPath,
        properties: ['showOverwriteConfirmation', 'createDirectory'],
      });
      if (canceled) return null;
      await writeFile(filePath, await diagnostics(), { mode: 0o600 });
      return { path: filePath };
    },
  };
}
