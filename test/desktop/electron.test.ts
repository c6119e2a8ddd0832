// The only test that runs under Electron itself.
import { once } from 'node:events';
import { _electron, type ElectronApplication } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { findElectron, hasDisplay } from '../../scripts/programs.ts';
import { ROOT } from '../../scripts/targets.ts';
import { faults, startFaultProxy } from '../support/fault-proxy.ts';
import { MIB, tempFile, tempFolder } from '../support/files.ts';
import { startTestServer } from '../support/server.ts';
import { callFromPage, dropOnPage } from './harness.ts';

const executablePath = findElectron();

async function launch(userData: string): Promise<ElectronApplication> {
  const app = await _electron.launch({
    executablePath,
    args: [ROOT, `--user-data-dir=${userData}`, '--lang=en-US'],
  });
  const child = app.process();
  onTestFinished(() => void child.kill('SIGKILL'));
  return app;
}

test('under Electron, a dropped file arrives across a quit', async ({ skip }) => {
  if (!process.env.S5W_REQUIRE_ELECTRON) {
    skip(!executablePath, 'the Electron binary is not installed (npx install-electron)');
    skip(!hasDisplay(), 'there is no display');
  }
  expect(executablePath).toBeDefined();
  const server = await startTestServer();
  const proxy = await startFaultProxy(server.url);
  onTestFinished(() => server.close());
  onTestFinished(() => proxy.close());
  await server.createFolder('inbox');
  const userData = tempFolder();
  // Electron's own `fs` would take this name for an archive.
  const file = await tempFile('large.asar', 40 * MIB);

  const app = await launch(userData);
  const page = await app.firstWindow();
  await page.getByRole('heading', { level: 1 }).waitFor();
  expect(page.url()).toBe('app://s5w/index.html');
  expect(await page.evaluate('[typeof require, typeof process]')).toEqual(['undefined', 'undefined']);

  const { hasKeychain } = await callFromPage(page, 'app.state', {});
  const { id: connectionId } = await callFromPage(page, 'connections.save', {
    address: proxy.url,
    token: server.token,
    tokenStorage: hasKeychain ? 'keychain' : 'file',
  });
  await callFromPage(page, 'settings.update', {
    connectionId,
    destination: { connectionId, folder: 'inbox' },
  });
  await page.getByRole('button', { name: 'inbox' }).first().waitFor();
  proxy.on((entry) => entry.kind === 'chunk' && entry.offset! > 0, faults.silence(), { times: Infinity });
  await dropOnPage(page, [file.path]);
  await proxy.waitFor((entry) => entry.kind === 'chunk' && entry.status === 200);
  await Promise.all([once(app.process(), 'exit'), app.close()]);

  proxy.clearRules();
  const again = await launch(userData);
  await (await again.firstWindow()).getByRole('row', { name: /large.*asar/ }).waitFor();
  await expect.poll(() => server.files('inbox')).toMatchObject([{ content: { hash: file.sha256 } }]);
  expect(proxy.requests((entry) => entry.kind === 'chunk' && entry.offset === 0)).toHaveLength(1);
  await again.close();
});
