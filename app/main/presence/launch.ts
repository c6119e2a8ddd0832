import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The name under which the system knows the app. It must match `appId` in electron-builder.yml. */
export const APP_ID = 'app.s5w.uploader';
export const HIDDEN_FLAG = '--hidden';

export interface Launch {
  paths: string[];
  /** Started at login: no window until the user asks for it. */
  hidden: boolean;
}

/** `unpackaged` is `electron <app> …`, where the first operand is the app itself. */
export function parseLaunch(argv: string[], workingDirectory: string, unpackaged: boolean): Launch {
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  const before = argv.slice(1, end);
  const operands = [...before.filter((argument) => !argument.startsWith('-')), ...argv.slice(end + 1)];
  return {
    paths: operands
      .slice(unpackaged ? 1 : 0)
      .filter((operand) => operand !== '')
      .map((operand) => pathOf(operand, workingDirectory)),
    hidden: before.includes(HIDDEN_FLAG),
  };
}

function pathOf(operand: string, workingDirectory: string): string {
  try {
    return fileURLToPath(operand);
  } catch {
    // Not a local `file:` address. If it is no path either, its row will say that the file does not exist.
    return resolve(workingDirectory, operand);
  }
}

const GATHER_MS = 300;

/** The system hands over several files as one event or one launch each. Joined, they are one batch. */
export function gatherLaunches(open: (launch: Launch) => void): (launch: Launch) => void {
  const gathered: string[][] = [];
  let timer: NodeJS.Timeout | undefined;
  return (launch) => {
    if (launch.paths.length === 0) return open(launch);
    gathered.push(launch.paths);
    clearTimeout(timer);
    timer = setTimeout(() => open({ paths: gathered.splice(0).flat(), hidden: false }), GATHER_MS);
  };
}

/** A freedesktop.org autostart entry. `Exec` is quoted as an argument, then escaped as a value. */
export function autostartEntry(program: string): string {
  const quoted = `"${program.replaceAll(/["`$\\]/g, '\\$&')}"`;
  const value = quoted.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('%', '%%');
  return `[Desktop Entry]\nType=Application\nName=S5W Uploader\nIcon=${APP_ID}\nExec=${value} ${HIDDEN_FLAG}\n`;
}

const DESKTOPS_WITH_TRAY =
  /\b(ubuntu|unity|pop|cosmic|zorin|kde|xfce|cinnamon|mate|lxqt|lxde|budgie|deepin|dde|ukui|i3)\b/i;

/** Electron cannot tell whether a tray icon is visible, and stock GNOME shows none. An unknown desktop counts as having none. */
export function hasTray(platform: string, currentDesktop = ''): boolean {
  return platform !== 'linux' || DESKTOPS_WITH_TRAY.test(currentDesktop);
}

/** Whether the app goes on without a window. On macOS the dock always leads back to it. */
export function runsWithoutWindow(platform: string, tray: boolean, closeToTray: boolean): boolean {
  return platform === 'darwin' || (tray && closeToTray);
}
