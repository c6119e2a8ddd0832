import { readFile } from 'node:fs/promises';
import { describe, test } from 'vitest';
import { faults } from '../support/fault-proxy.ts';
import { startTestServer } from '../support/server.ts';
import { axeViolations, SLOW } from './pages.ts';
import { firstRun, ready } from './scene.ts';

describe.concurrent('first run and connections', SLOW, () => {
  test('a newcomer tries the built-in server by keyboard alone', async (context) => {
    const { page, sees, row, dialog, button, file } = await firstRun(context);
    await file('hello.bin');
    const { keyboard } = page;
    await button('Try the built-in server').press('Enter');
    await sees(page.locator('main'), 'Nothing is sent until you choose a folder');

    await keyboard.press('Control+o');
    await dialog.getByRole('option', { name: 'hello.bin' }).waitFor();
    context.expect(await axeViolations(page)).toEqual([]);
    await keyboard.press('Tab');
    await keyboard.press('Enter');
    await sees(dialog, 'Choose a folder on the server');
    await keyboard.type('Мои файлы');
    await keyboard.press('Enter');

    await sees(row('hello.bin'), 'Done');
    await sees(button(/^Destination/), /Мои файлы\s*Private/);
  });

  test('each failure to connect is told in plain words, and a pasted address works', async (context) => {
    const { page, sees, connect, proxy, server, footer, press, tab, dialog } = await firstRun(context);
    const alert = page.getByRole('alert');
    await connect('not an address');
    await sees(alert, 'That is not a server address');
    await connect(proxy.url, `s5w_${'0'.repeat(64)}`);
    await sees(alert, 'The server does not accept the token.');
    proxy.on(
      'check',
      faults.rewrite((check) => void (check.access = { id: 1, name: 'BASIC' })),
    );
    await connect();
    await sees(alert, 'The token is read-only');
    proxy.offline();
    await connect();
    await sees(alert, 'cannot be reached');
    proxy.online();

    await connect(` ${proxy.url}/v1/ `, `Bearer ${server.token}`);
    await sees(footer, 'free');
    await press('Settings');
    await tab('Connections');
    await sees(dialog, /Access\s*Full.*Token expires\s*Never.*In a file that only you can read.*Free space/);
    context.expect(await page.content()).not.toContain(server.token);
  });

  test('a token that is kept nowhere is asked for after a restart', async (context) => {
    const {
      page,
      sees,
      connect,
      chooseFolder,
      restartHost,
      banners,
      press,
      dialog,
      server,
      drop,
      file,
      row,
    } = await firstRun(context);
    await page.getByText('Nowhere; type it at each start').click();
    await connect();
    await chooseFolder('inbox');
    await restartHost();
    await sees(banners, 'The token is needed.');
    await drop((await file('later.bin')).path);
    await sees(row('later.bin'), /Waiting|On hold/);
    await press('Enter token…');
    await dialog.getByLabel('Access token').fill(server.token);
    await page.keyboard.press('Enter');
    await sees(row('later.bin'), 'Done');
  });

  test('an upload stays with the connection that it was dropped on', async (context) => {
    const { sees, press, choose, connect, dialog, drop, file, row, stored, button, tab, answer } =
      await ready(context);
    const other = await startTestServer();
    context.onTestFinished(() => other.close());
    await press('Pause all');
    const { path, sha256 } = await file('bound.bin');
    await drop(path);
    await sees(row('bound.bin'), 'all uploads are paused');

    await press(/^Connection/);
    await choose('Add connection…');
    await dialog.getByLabel('Name').fill('Second');
    await connect(other.url, other.token);
    await button('Connection: Second').waitFor();
    await sees(button(/^Destination/), 'No folder chosen');
    await press('Resume all');
    await sees(row('bound.bin'), /inbox.*Done/);
    context.expect(await stored()).toEqual({ 'bound.bin': sha256 });
    context.expect(await other.files()).toEqual([]);

    await press('Settings');
    await tab('Connections');
    await press('Remove connection', dialog.getByRole('listitem').filter({ hasText: 'Second' }));
    await answer('Remove');
    await dialog.getByText('Second', { exact: true }).waitFor({ state: 'detached' });
  });

  test('language and theme apply at once and are kept; diagnostics hold no token', async (context) => {
    const { page, sees, press, tab, dialog, toasts, server, restartHost } = await ready(context);
    await page.keyboard.press('Control+,');
    await tab('Help');
    await press('Save diagnostics');
    await sees(toasts, 'Saved as');
    const diagnostics = await readFile((await toasts.innerText()).replace('Saved as ', '').trim(), 'utf8');
    context.expect(diagnostics).toContain(process.versions.node);
    context.expect(diagnostics).not.toContain(server.token);

    await tab('General');
    await dialog.getByText('Dark').click();
    await dialog.getByText('Русский').click();
    await sees(dialog, 'Оформление');
    await page.reload();
    await sees(page.locator('main'), 'Перетащите сюда файлы или папки');
    await restartHost();
    await sees(page.locator('html[lang=ru]'), /свободно \d.* [МГТ]Б/);
    context
      .expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor))
      .toBe('rgb(27, 29, 33)');
  });

  test('a lost host and a link without its secret are explained', async (context) => {
    const { page, sees, banners, killHost, link, press, toasts } = await ready(context);
    context.expect(page.url()).not.toContain('#');
    const stranger = await page.context().newPage();
    await stranger.goto(new URL(link()).origin);
    await sees(stranger.locator('main'), 'open the whole link that it prints');

    await killHost();
    await sees(banners, 'This page has lost touch');
    await press('Pause all');
    await sees(toasts, 'This page has lost touch');
    await page.getByRole('button', { name: 'Pause all' }).waitFor();
  });

  test('a cut WebSocket comes back by itself, with what happened meanwhile', async (context) => {
    const { page, sees, banners, drop, file, row, proxy, stored } = await ready(context);
    let cut = async () => {};
    let isCut = false;
    await page.routeWebSocket(/bridge/, (socket) => {
      if (isCut) return socket.close();
      socket.connectToServer();
      cut = () => socket.close();
    });
    await page.reload();
    const gate = Promise.withResolvers();
    proxy.on('single', faults.delay(gate.promise));
    await page.getByText('Drop files or folders here').waitFor();
    await drop((await file('meanwhile.bin')).path);
    await row('meanwhile.bin').waitFor();

    isCut = true;
    await cut();
    await sees(banners, 'This page has lost touch');
    gate.resolve(null);
    await context.expect.poll(() => stored()).toHaveProperty(['meanwhile.bin']);
    isCut = false;
    await sees(row('meanwhile.bin'), 'Done');
    context.expect(await banners.innerText()).toBe('');
  });
});
