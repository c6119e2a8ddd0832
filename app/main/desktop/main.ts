import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { app, dialog, powerMonitor, protocol, session } from 'electron';
import ElectronStore from 'electron-store';
import { z } from 'zod';
import { ProblemError } from '../../shared/problem.ts';
import { proxyUrl, SCHEME } from '../presence/addresses.ts';
import {
  APP_ID,
  gatherLaunches,
  hasTray,
  parseLaunch,
  runsWithoutWindow,
  type Launch,
} from '../presence/launch.ts';
import { textFieldMenu, type Intent } from '../presence/menus.ts';
import { Presence } from '../presence/presence.ts';
import { textsFor } from '../presence/texts.ts';
import { startService } from '../service/index.ts';
import type { Service } from '../service/service-port.ts';
import { FILES } from './files.ts';
import { hostCommands } from './host-commands.ts';
import { keychain } from './keychain.ts';
import { buildMenu, openDesktop } from './system.ts';
import { MainWindow } from './window.ts';

/** The queue is saved as it goes, so a close that takes longer is not worth waiting for. */
const CLOSE_LIMIT_MS = 3000;

const launchSchema = z.object({ paths: z.array(z.string()), hidden: z.boolean() });

interface Running {
  open(launch: Launch): void;
  close(): Promise<void>;
}

let quitting = false;

async function run(): Promise<Running> {
  const directory = join(app.getPath('userData'), 'state');
  const { electron, chrome } = process.versions;
  const service: Service = await startService({
    settingsDirectory: directory,
    queue: { directory, runs: 'all' },
    workerPath: FILES.worker,
    openStore: (options) => new ElectronStore(options),
    keychain,
    resolveProxy: async (url) => proxyUrl(await session.defaultSession.resolveProxy(url)),
    interactive: true,
    host: hostCommands(
      () => window.show(),
      () => service.diagnostics({ app: app.getVersion(), electron, chrome }),
    ),
  });
  const onError = (error: unknown): void =>
    service.logger.error(error instanceof Error ? (error.stack ?? error.message) : String(error));
  process.on('uncaughtExceptionMonitor', onError);
  process.on('unhandledRejection', onError);

  const act = (intent: Intent): void => presence.act(intent);
  const tray = hasTray(process.platform, process.env.XDG_CURRENT_DESKTOP);
  const window: MainWindow = new MainWindow({
    call: (name, input) => service.callUntrusted(name, input),
    hidesOnClose: () =>
      !quitting && runsWithoutWindow(process.platform, tray, presence.settings?.closeToTray ?? false),
    textFieldMenu: () => buildMenu(textFieldMenu(presence.texts), act),
    onSessionEnd: () => app.quit(),
    onError,
  });
  service.subscribe((event) => window.send(event));
  const presence: Presence = new Presence(service, openDesktop(window, act), onError);
  await presence.start();

  powerMonitor.on('resume', () => presence.wake());
  powerMonitor.on('shutdown', () => app.quit());

  return {
    open({ paths, hidden }) {
      if (quitting) return;
      if (paths.length > 0) window.show({ type: 'open-paths', paths });
      else if (!hidden || !tray) window.show();
    },
    close() {
      window.current?.hide();
      presence.stop();
      return service.close().catch(onError);
    },
  };
}

function failToStart(error: unknown): undefined {
  const { t, describe } = textsFor('system', app.getLocale());
  dialog.showErrorBox(
    t('cannotStart'),
    error instanceof ProblemError ? describe(error.problem) : String(error),
  );
  app.exit(1);
}

function start(launch: Launch): void {
  if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? APP_ID : process.execPath);
  app.setAboutPanelOptions({
    applicationName: 'S5W Uploader',
    applicationVersion: app.getVersion(),
    iconPath: FILES.icon,
  });
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);

  // Never awaited here: Electron becomes ready only after this module has finished.
  const running = app.whenReady().then(run).catch(failToStart);
  const open = gatherLaunches((next) => void running.then((started) => started?.open(next)));

  void running.then((started) => {
    const atLogin = process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin;
    started?.open({ ...launch, hidden: launch.hidden || atLogin });
    app.on('activate', () => open({ paths: [], hidden: false }));
  });
  app.on('second-instance', (_event, _argv, _directory, data) =>
    open(launchSchema.safeParse(data).data ?? { paths: [], hidden: false }),
  );
  app.on('open-file', (event, path) => {
    event.preventDefault();
    open({ paths: [path], hidden: false });
  });
  // Where the app goes on without a window, the window hides and this never comes.
  app.on('window-all-closed', () => app.quit());

  let closed = false;
  app.on('before-quit', (event) => {
    if (closed) return;
    event.preventDefault();
    if (quitting) return;
    quitting = true;
    void Promise.race([running.then((started) => started?.close()), sleep(CLOSE_LIMIT_MS)]).finally(() => {
      closed = true;
      app.quit();
    });
  });
}

const launch = parseLaunch(process.argv, process.cwd(), process.defaultApp);
// The paths travel as data because Chromium reorders a second instance's arguments.
if (app.requestSingleInstanceLock(launch)) start(launch);
else app.quit();
