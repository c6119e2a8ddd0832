import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createBirpc } from 'birpc';
import type { Browser, Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import type { CommandName, Input, Output } from '../../app/shared/contract.ts';
import { ROOT } from '../../scripts/targets.ts';
import { tempFolder } from '../support/files.ts';
import type { BrowserSide, MainSide, Screen, System } from './stand-in/link.ts';
import { runPreload } from './stand-in/renderer.ts';

/** Chromium has no `app:` scheme, so the page gets this origin, and its requests are answered by the app. */
const PAGE_ORIGIN = 'http://s5w.localhost';
const APP_ORIGIN = 'app://s5w';

export interface AppOptions extends Partial<System> {
  root?: string;
  args?: string[];
  desktop?: string;
}

export type DesktopApp = Awaited<ReturnType<typeof launchApp>>;

/** Runs the built main process, preload, worker and window together, until the test ends. */
export async function launchApp(browser: Browser, options: AppOptions = {}) {
  const { root = ROOT, args = [], desktop = 'KDE', ...chosen } = options;
  const system: System = {
    userData: join(tempFolder(), 'data'),
    platform: 'linux',
    locale: 'en-US',
    keyring: true,
    proxy: 'DIRECT',
    packaged: true,
    openedAtLogin: false,
    ...chosen,
  };
  const context = await browser.newContext({ locale: system.locale, viewport: { width: 960, height: 640 } });
  const page = await context.newPage();
  page.setDefaultTimeout(30_000);

  const errors: string[] = [];
  page.on('pageerror', (error) => errors.push(String(error)));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  // Once the app's process is gone, so is the page, as far as the test is concerned.
  const unlessExited = (error: Error) =>
    main.$closed ? new Promise<never>(() => {}) : Promise.reject(error);
  await page.route('**', async (route) => {
    const { body, ...rest } = await main
      .fetch(route.request().url().replace(PAGE_ORIGIN, APP_ORIGIN))
      .catch(unlessExited);
    await route.fulfill({ ...rest, body: Buffer.from(body) });
  });
  await page.exposeFunction('standInInvoke', (channel: string, sent: unknown[]) =>
    main.invoke(channel, sent).catch(unlessExited),
  );
  await page.exposeFunction('standInSend', (channel: string, sent: unknown[]) =>
    main.send(channel, sent).catch(unlessExited),
  );

  const child = fork(join(import.meta.dirname, 'stand-in/launch.ts'), args, {
    serialization: 'advanced',
    stdio: ['ignore', 'inherit', 'pipe', 'ipc'],
    execArgv: [],
    env: { STAND_IN_APP: root, STAND_IN_SYSTEM: JSON.stringify(system), XDG_CURRENT_DESKTOP: desktop },
  });
  child.stderr!.on('data', (text) => errors.push(String(text)));

  let screen: Screen | undefined;
  let chosenPaths: string[] = [];
  let preloaded = false;
  const loaded = Promise.withResolvers<void>();
  const side: BrowserSide = {
    async load(url, preload) {
      const script = `(${String(runPreload)})((require) => {${readFileSync(preload, 'utf8')}\n})`;
      if (!preloaded) await page.addInitScript(script);
      preloaded = true;
      await page.goto(url.replace(APP_ORIGIN, PAGE_ORIGIN));
      loaded.resolve();
    },
    deliver(channel, sent) {
      // A message to a page that is loading or closed is dropped, in Electron too.
      page
        .evaluate(([to, what]) => (globalThis as any).standInDeliver(to, what), [channel, sent])
        .catch(() => {});
    },
    draw: (next) => void (screen = next),
    choosePaths: () => chosenPaths.splice(0),
  };
  const main = createBirpc<MainSide, BrowserSide>(side, {
    post: (message) => child.connected && child.send(message, () => {}),
    on: (listener) => child.on('message', (message: object) => 't' in message && listener(message)),
    timeout: -1,
  });
  const exited = once(child, 'close').then(([status, signal]) => {
    main.$close();
    return status ?? signal;
  });
  onTestFinished(async () => {
    await page.unrouteAll({ behavior: 'ignoreErrors' });
    const seen = [...errors];
    child.kill('SIGKILL');
    await exited;
    await context.close();
    expect(seen).toEqual([]);
  });

  async function window(): Promise<Page> {
    const gone = await Promise.race([loaded.promise, exited]);
    if (gone !== undefined)
      throw new Error(`The app ended (${gone}): ${screen?.errorBox ?? errors.join('')}`);
    return page;
  }

  return {
    userData: system.userData,
    main,
    exited,
    window,
    screen: () => screen,
    signal(name: NodeJS.Signals) {
      child.kill(name);
      return exited;
    },
    willChoose: (...paths: string[]) => void (chosenPaths = paths),

    /** Through the page's own bridge. */
    async call<Name extends CommandName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
      return callFromPage(await window(), name, input);
    },

    async drop(...paths: string[]) {
      const byName = Object.fromEntries(paths.map((path) => [basename(path), path]));
      await page.evaluate((known) => Object.assign((globalThis as any).standInPaths, known), byName);
      await dropOnPage(page, paths);
    },
  };
}

export async function callFromPage(page: Page, name: CommandName, input: object): Promise<any> {
  const result = await page.evaluate(([to, what]) => (globalThis as any).s5w.call(to, what), [name, input]);
  if (!result.ok) throw new Error(`${name}: ${JSON.stringify(result.problem)}`);
  return result.value;
}

/** A drop from the system, as Chromium sees it. */
export async function dropOnPage(page: Page, files: string[]): Promise<void> {
  const session = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
    const data = { items: [], files, dragOperationsMask: 1 };
    await session.send('Input.dispatchDragEvent', { type, x: 300, y: 300, data });
  }
}

/** Saves a connection and chooses a new private folder on it, as the first run does. */
export async function connect(page: Page, address: string, token: string, folder = 'inbox') {
  const { id: connectionId } = await callFromPage(page, 'connections.save', { address, token });
  await callFromPage(page, 'folders.create', { connectionId, name: folder });
  const destination = { connectionId, folder };
  await callFromPage(page, 'settings.update', { connectionId, destination });
  await page.getByRole('button', { name: folder }).first().waitFor();
  return destination;
}
