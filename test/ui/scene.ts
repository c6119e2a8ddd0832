import { join } from 'node:path';
import type { TestContext } from 'vitest';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { tempFolder, writeSeededFile } from '../support/files.ts';
import { startTestServer } from '../support/server.ts';
import { startHost } from './host.ts';
import { newPage } from './pages.ts';
import { windowOf } from './window.ts';

/** A server with the private folder `inbox`, a fault proxy before it, `s5w ui`, and its page at the first run. */
export async function firstRun(context: TestContext, settings: { quotaBytes?: number } = {}) {
  const server = await startTestServer(settings);
  const proxy = await startFaultProxy(server.url);
  await server.createFolder('inbox');
  const [state, home] = [tempFolder(), tempFolder()];
  const env = { HOME: home, S5W_STATE_DIR: state };
  let host = await startHost(env);
  context.onTestFinished(async () => {
    await host.stop();
    await proxy.close();
    await server.close();
  });
  const window = windowOf(await newPage(context));
  const { page } = window;
  await page.goto(host.link);

  return {
    ...window,
    server,
    proxy,
    home,
    file: (path: string, size = 2000) => writeSeededFile(join(home, path), size),
    stored: async (folder: string | null = 'inbox') =>
      Object.fromEntries((await server.files(folder)).map(({ name, content }) => [name, content.hash])),
    link: () => host.link,
    killHost: () => host.stop(),
    restartHost: async () => {
      await host.stop();
      host = await startHost(env);
      await page.goto(host.link);
    },
    connect: async (address = proxy.url, token = server.token) => {
      await page.getByLabel('Server address').fill(address);
      await page.getByLabel('Access token').fill(token);
      await page.keyboard.press('Enter');
    },
  };
}

/** Connected, with `inbox` chosen. */
export async function ready(context: TestContext, settings: { quotaBytes?: number } = {}) {
  const scene = await firstRun(context, settings);
  await scene.connect();
  await scene.chooseFolder('inbox');
  return scene;
}
