import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { faults } from '../support/fault-proxy.ts';
import { MIB, sha256, tempFile, tempFolder, writeSeededFile } from '../support/files.ts';
import { start, startConnected } from './setting.ts';

test('dropped files and folders arrive, with one notification that opens the row', async () => {
  const { app, page, hashes } = await startConnected();
  const album = join(tempFolder(), 'album');
  const loose = await Promise.all(
    [0, 1, 16 * MIB, 16 * MIB + 1].map((size) => tempFile(`${size}.bin`, size)),
  );
  const nested = await writeSeededFile(join(album, 'day one', 'app.asar'), 100);

  await app.drop(...loose.map(({ path }) => path), album);
  await expect
    .poll(() => app.screen()?.notifications)
    .toEqual([{ title: 'Upload finished', body: '5 files uploaded' }]);
  expect(await hashes()).toEqual([...loose, nested].map((file) => file.sha256).sort());
  await expect.poll(() => app.screen()).toMatchObject({ keptAwake: false, tray: { icon: 'idle.png' } });
  expect(app.screen()!.progress.at(-1)).toBe(-1);
  await expect.poll(() => app.screen()!.tray.menu[2]!.submenu?.length).toBe(5);

  await app.main.closeWindow();
  await app.main.clickNotification(0);
  await page.getByRole('row', { selected: true }).waitFor();
  expect(app.screen()!.window).toBe('shown');
});

test.each([
  ['a quit', 'SIGTERM', 0],
  ['kill -9', 'SIGKILL', 'SIGKILL'],
] as const)('after %s in mid-file, a restart sends no confirmed byte again', async (_, signal, ending) => {
  const { app, server, proxy, hashes } = await startConnected();
  const file = await tempFile('large.bin', 40 * MIB);
  proxy.on((entry) => entry.kind === 'chunk' && entry.offset! >= 16 * MIB, faults.silence(), {
    times: Infinity,
  });
  await app.drop(file.path);
  const { path } = await proxy.waitFor('chunk');
  const confirmed = async () => (await server.request('GET', path)).offset;
  await expect.poll(confirmed).toBeGreaterThanOrEqual(16 * MIB);
  await expect.poll(() => app.screen()).toMatchObject({ keptAwake: true, tray: { icon: 'working.png' } });
  expect(readFileSync(join(app.userData, 'state/sessions.json'), 'utf8')).toContain(path.split('/').at(-1));

  expect(await app.signal(signal)).toBe(ending);
  const offset = await confirmed();
  proxy.clearRules();
  proxy.log.length = 0;

  const again = await start({ userData: app.userData });
  await (await again.window()).getByRole('row', { name: /large.*bin/ }).waitFor();
  await expect.poll(hashes).toEqual([file.sha256]);
  expect(proxy.requests('start')).toEqual([]);
  expect(Math.min(...proxy.requests('chunk').map((entry) => entry.offset!))).toBe(offset);
});

test('"Pause all" in the tray outlasts a restart, and uploads go on with the window closed', async () => {
  const { app, page, hashes } = await startConnected();
  const file = await tempFile('note.bin', 100);
  await app.main.click('tray', 'Pause all');
  await expect.poll(() => app.screen()!.tray.menu[1]!.label).toBe('Resume all');
  await app.drop(file.path);
  await page.getByRole('row', { name: /note.*bin/ }).waitFor();
  await app.main.click('tray', 'Quit S5W Uploader');
  expect(await app.exited).toBe(0);

  const again = await start({ userData: app.userData });
  await again.window();
  await expect.poll(() => again.screen()!.tray.icon).toBe('paused.png');
  expect(await hashes()).toEqual([]);
  await again.main.closeWindow();
  await again.main.click('tray', 'Resume all');
  await expect.poll(hashes).toEqual([file.sha256]);
  expect(again.screen()!.window).toBe('hidden');
});

test('files from a second launch, the dock and the File menu join the queue', async () => {
  const { app, hashes } = await startConnected();
  const files = await Promise.all(['second', 'dock', 'menu'].map((name) => tempFile(`${name} 1.bin`, 100)));
  const second = await start({ userData: app.userData, args: [files[0]!.path] });
  expect(await second.exited).toBe(0);
  await app.main.openFile(files[1]!.path);
  app.willChoose(files[2]!.path);
  await app.main.click('application', 'Add files…');
  await expect.poll(hashes).toEqual(files.map((file) => file.sha256).sort());
});

test('a file given to the first launch waits for the window', async () => {
  const { app, hashes } = await startConnected();
  const file = await tempFile('opened.bin', 100);
  await app.signal('SIGTERM');
  await start({ userData: app.userData, args: [file.path], packaged: false });
  await expect.poll(hashes).toEqual([file.sha256]);
});

test('pasted bytes cross IPC and arrive, and the link is copied if the user asked', async () => {
  const { app, page, hashes } = await startConnected();
  await app.call('settings.update', { copyLinkWhenDone: true });
  await page.evaluate(() => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File(['pasted words'], 'words.txt'));
    document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  });
  await expect.poll(hashes).toEqual([sha256('pasted words')]);
  await expect.poll(() => app.screen()!.clipboard).toMatch(/^http:\/\/127\.0\.0\.1:\d+\//);
  expect(await (await fetch(app.screen()!.clipboard)).text()).toBe('pasted words');
});

test('a replaced token is one notification, however many files it holds', async () => {
  const { app, server } = await startConnected();
  const files = await Promise.all([1, 2, 3].map((size) => tempFile(`${size}.bin`, size)));
  await server.restart({ token: server.token.replace(/.$/, (last) => (last === 'a' ? 'b' : 'a')) });
  await app.drop(...files.map(({ path }) => path));
  await expect.poll(() => app.screen()!.tray.icon).toBe('attention.png');
  await expect
    .poll(() => app.screen()!.notifications)
    .toEqual([{ title: 'Uploads are waiting for you', body: 'The server does not accept the token.' }]);
});

test('waking from sleep ends a long wait', async () => {
  const { app, proxy, hashes } = await startConnected();
  const file = await tempFile('note.bin', 100);
  proxy.offline();
  await app.drop(file.path);
  const waitMs = async () => ((await app.call('queue.summary', {})).holds[0]?.retryAt ?? 0) - Date.now();
  await expect.poll(waitMs, { timeout: 60_000 }).toBeGreaterThan(2500);
  const planned = performance.now() + (await waitMs());
  proxy.online();
  proxy.log.length = 0;
  await app.main.wakeFromSleep();
  await expect.poll(hashes).toEqual([file.sha256]);
  expect(proxy.requests('single')[0]!.startedAt).toBeLessThan(planned);
});
