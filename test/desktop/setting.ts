import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { launchBrowser } from '../support/browser.ts';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { startTestServer } from '../support/server.ts';
import { connect, launchApp, type AppOptions } from './harness.ts';

let browser: Browser;
beforeAll(async () => void (browser = await launchBrowser()));
afterAll(() => browser.close());

export const start = (options?: AppOptions) => launchApp(browser, options);

/** An app whose drops go to the folder `inbox` of a new server, through a fault proxy. */
export async function startConnected(options?: AppOptions) {
  const server = await startTestServer();
  const proxy = await startFaultProxy(server.url);
  onTestFinished(async () => {
    await proxy.close();
    await server.close();
  });
  const app = await start(options);
  const page = await app.window();
  const destination = await connect(page, proxy.url, server.token);
  const hashes = async () => (await server.files('inbox')).map(({ content }) => content.hash).sort();
  return { app, page, server, proxy, destination, hashes };
}
