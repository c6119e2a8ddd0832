import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CONTENT_SECURITY_POLICY } from '../../app/main/service/content-security-policy.ts';
import { startTunnel } from '../reliability/middleboxes.ts';
import { tempFolder } from '../support/files.ts';
import { start, startConnected } from './setting.ts';

test('the stand-in agrees with electron.d.ts', () => {
  const args = ['node_modules/typescript/bin/tsc', '--project', 'test/desktop/stand-in'];
  expect(spawnSync(process.execPath, args, { encoding: 'utf8' })).toMatchObject({ stdout: '', status: 0 });
});

test('the window gets the contract and nothing more', async () => {
  const app = await start();
  const page = await app.window();
  expect(await page.evaluate('Object.keys(s5w)')).toEqual(['call', 'subscribe', 'pathOf']);
  for (const call of [`s5w.call('queue.get', { ids: 'all' })`, `s5w.call('constructor', {})`])
    expect(await page.evaluate(call)).toMatchObject({ ok: false, problem: { code: 'invalid-input' } });
  for (const sender of [{ subframe: true }, { url: 'https://files.example/' }])
    await expect(app.main.invoke('s5w:call', ['app.state', {}], sender)).rejects.toThrow(
      'Only the main window',
    );

  const { headers } = await app.main.fetch('app://s5w/index.html');
  expect(headers['content-security-policy']).toBe(CONTENT_SECURITY_POLICY);
  expect((await app.main.fetch('app://s5w/..%2fdesktop%2fmain.js')).status).toBe(404);

  expect(await app.main.mayNavigate('file:///dropped.html')).toBe(false);
  for (const url of ['file:///a.txt', 'https://files.example/a'])
    expect(await app.main.openWindow(url)).toBe('deny');
  expect(app.screen()!.opened).toEqual(['https://files.example/a']);
});

test('the first run can try the built-in server, which is there again after a restart', async () => {
  const app = await start();
  await (await app.window()).getByRole('button', { name: /built-in/ }).click();
  await expect.poll(async () => (await app.call('app.state', {})).connections).toHaveLength(1);
  expect(await app.signal('SIGTERM')).toBe(0);

  const again = await start({ userData: app.userData });
  const [connection] = (await again.call('app.state', {})).connections;
  const refreshed = await again.call('connections.refresh', { connectionId: connection!.id });
  expect(refreshed).toMatchObject({ builtIn: true, problem: null });
});

test('the token is in no file, not even the diagnostics, and not in the window', async () => {
  const { app, server } = await startConnected();
  const path = join(app.userData, 'diagnostics.txt');
  expect(await app.call('host.saveDiagnostics', {})).toBeNull();
  app.willChoose(path);
  await app.main.click('application', 'Save diagnostics…');
  await expect.poll(() => existsSync(path) && readFileSync(path, 'utf8')).toMatch(/GET .*\/v1\/check/);

  const state = await app.call('app.state', {});
  expect(state.connections[0]!.tokenStorage).toBe('keychain');
  const saved = readdirSync(app.userData, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'));
  expect(JSON.stringify([state, saved])).not.toContain(server.token);
});

test("requests go through the system's proxy", async ({ onTestFinished }) => {
  const proxy = await startTunnel('http://127.0.0.1:1');
  onTestFinished(proxy.close);
  const app = await start({ proxy: `PROXY ${new URL(proxy.url).host}; DIRECT` });
  const saving = app.call('connections.save', { address: 'https://files.invalid', token: 's5w_token' });
  await expect(saving).rejects.toThrow('proxy-refused');
  expect(proxy.asked).toContain('files.invalid:443');
});

test('on stock GNOME without a keyring, there is no keychain and closing the window quits', async () => {
  const app = await start({ desktop: 'GNOME', keyring: false, args: ['--hidden'] });
  expect((await app.call('app.state', {})).hasKeychain).toBe(false);
  await app.main.closeWindow();
  expect(await app.exited).toBe(0);
});

test('language, theme and start at login follow the settings', async () => {
  const app = await start({ locale: 'ru' });
  await app.window();
  await expect.poll(() => app.screen()!.tray.menu[0]!.label).toBe('Загружать нечего');
  const entry = join(app.userData, '../autostart/app.s5w.uploader.desktop');

  await app.call('settings.update', { language: 'en', theme: 'dark', startAtLogin: true });
  await expect
    .poll(() => app.screen()!.menu.map(({ label }) => label))
    .toEqual(['File', 'Edit', 'View', 'Help']);
  expect(app.screen()!.theme).toBe('dark');
  expect(readFileSync(entry, 'utf8')).toContain('--hidden');
  await app.call('settings.update', { startAtLogin: false });
  await expect.poll(() => existsSync(entry)).toBe(false);
});

test.each([
  ['darwin', 'idleTemplate.png', { openedAtLogin: true }],
  ['win32', 'idle.ico', { args: ['--hidden'] as string[] }],
] as const)('on %s a start at login shows only the tray', async (platform, icon, how) => {
  const app = await start({ platform, ...how });
  await expect.poll(() => app.screen()?.tray.tooltip).toContain('Nothing to upload');
  expect(app.screen()).toMatchObject({ window: 'none', tray: { icon } });

  await app.main.click('application', 'Settings…');
  await (await app.window()).getByRole('dialog').waitFor();
  await app.call('settings.update', { startAtLogin: true });
  await expect.poll(() => app.screen()!.opensAtLogin).toBe(true);
});

test('a page that crashed is loaded again', async () => {
  const app = await start();
  const page = await app.window();
  await page.getByRole('heading', { level: 1 }).waitFor();
  await Promise.all([page.waitForEvent('load'), app.main.crashPage()]);
  await app.main.click('application', 'Settings…');
  await expect.poll(() => page.getByRole('dialog').count()).toBe(1);
});

test('settings from a newer version stop the start with a message, and stay as they are', async () => {
  const userData = tempFolder();
  const path = join(userData, 'state/settings.json');
  mkdirSync(join(userData, 'state'));
  writeFileSync(path, '{"version":999}');
  const app = await start({ userData });
  expect(await app.exited).toBe(1);
  expect(app.screen()!.errorBox).toContain('newer version');
  expect(readFileSync(path, 'utf8')).toBe('{"version":999}');
});
