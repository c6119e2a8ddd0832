import { describe, test } from 'vitest';
import { SLOW } from './pages.ts';
import { appState, destination, uploads } from './staged-data.ts';
import { stagedWindow } from './staged-host.ts';

const idOf = (name: string) => uploads.find((upload) => upload.name === name)!.id;

describe.concurrent('on the desktop’s bridge', SLOW, () => {
  test('drops go by path, picks by the system’s dialog, and copies by the host', async (context) => {
    const { drop, emit, called, press, row } = await stagedWindow(context);
    await drop(import.meta.filename);
    await context.expect
      .poll(() => called('queue.add'))
      .toEqual([{ paths: ['/dropped/desktop-bridge.test.ts'], destination, isPublic: false }]);
    await emit({ type: 'menu', item: 'add-folder' });
    await context.expect.poll(() => called('queue.add')[1]).toMatchObject({ paths: ['/home/me/picked'] });
    context.expect(called('host.pick')).toEqual([{ what: 'folders' }]);

    await emit({ type: 'show-upload', id: idOf('cover.jpg') });
    await press('Copy link', row('cover.jpg'));
    await context.expect
      .poll(() => called('host.copyText'))
      .toEqual([{ text: 'https://files.example.com/t/1' }]);
  });

  test('files from the system wait for a connection and share one question about the folder', async (context) => {
    const { setState, emit, called, dialog, page } = await stagedWindow(context);
    const { settings, connections } = appState();
    await setState({ connections: [], settings: { ...settings, destination: null } });
    await emit({ type: 'open-paths', paths: ['/one'] });
    await emit({ type: 'open-paths', paths: ['/two'] });
    await page.getByText('The files are kept until you connect').waitFor();
    await setState({ connections });
    await dialog.getByRole('option', { name: 'Backups' }).waitFor();
    context.expect(called('queue.add')).toEqual([]);
    await dialog.getByRole('option', { name: 'Backups' }).click();
    const backups = { ...destination, folder: 'Backups' };
    await context.expect
      .poll(() => called('queue.add'))
      .toMatchObject([
        { paths: ['/one'], destination: backups },
        { paths: ['/two'], destination: backups },
      ]);
  });

  test('a notification reveals its row from any view, and menu items open their places', async (context) => {
    const { page, emit, filter, tab, sees, panel, dialog } = await stagedWindow(context);
    await filter('Done').click();
    await tab('On the server');
    await emit({ type: 'show-upload', id: idOf('IMG_0001.CR3') });
    await sees(page.getByRole('row', { selected: true }), 'IMG_0001.CR3');
    await sees(panel, '/home/me/IMG_0001.CR3');
    await emit({ type: 'menu', item: 'search' });
    await page.locator('[type=search]:focus').waitFor();
    await emit({ type: 'menu', item: 'settings' });
    await sees(dialog, 'Start at login');
    await emit({ type: 'menu', item: 'connections' });
    await sees(dialog, 'In the system keychain');
    context.expect(await page.locator('.modal').count()).toBe(1);
  });

  test('a second copy is deleted after a question, and an unconfirmed file can go again', async (context) => {
    const { emit, press, row, sees, dialog, answer, called } = await stagedWindow(context);
    await emit({ type: 'show-upload', id: idOf('twice.zip') });
    await press('Delete the copy…', row('twice.zip'));
    await sees(dialog, 'Delete “twice (1).zip” from the server?');
    await answer('Delete');
    await context.expect.poll(() => called('queue.deleteUnwanted')).toEqual([{ id: idOf('twice.zip') }]);
    await emit({ type: 'show-upload', id: idOf('doubt.png') });
    await press('Upload again', row('doubt.png'));
    await context.expect
      .poll(() => called('queue.act'))
      .toEqual([{ action: 'upload-again', ids: [idOf('doubt.png')] }]);
  });

  test('consent to plain HTTP is asked for, and holds for one address only', async (context) => {
    const { press, choose, dialog, answer, sees, called } = await stagedWindow(context);
    const consents = () => called('connections.save').map((input: any) => input.allowPlainHttp);
    await press(/^Connection/);
    await choose('Add connection…');
    await answer('Connect');
    await sees(dialog.getByRole('alert'), 'plain HTTP would expose the token');
    await dialog.getByText('Use plain HTTP anyway').click();
    await answer('Connect');
    await context.expect.poll(consents).toEqual([undefined, true]);
    await dialog.getByLabel('Server address').fill('http://other.example.com');
    await answer('Connect');
    await context.expect.poll(consents).toEqual([undefined, true, undefined]);
  });

  test('new rows at the top leave a scrolled list where it is', async (context) => {
    const { list, row, setQueue, filter, sees } = await stagedWindow(context);
    await list.evaluate((element) => element.scrollTo(0, 400));
    const before = await row('doubt.png').boundingBox();
    await setQueue([...uploads, ...[201, 202].map((id) => ({ ...uploads[0]!, id, name: `${id}.bin` }))]);
    await sees(filter('All'), '25');
    await context.expect.poll(() => list.evaluate((element) => element.scrollTop)).toBe(520);
    await context.expect.poll(() => row('doubt.png').boundingBox()).toEqual(before);
  });

  test('Russian has its own plurals, units and problem sentences', async (context) => {
    const { page, emit, sees, toasts, row } = await stagedWindow(context, { locale: 'ru-RU' });
    await sees(row('interview.mov'), /1,2 из 4,0\sГБ · 38\sМБ\/с · осталось 1\sмин/);
    await sees(row('held.psd'), /файлу нужно 80\sМБ, а свободно 12\sМБ/);
    for (const [count, text] of [
      [21, 'Скопирована 21 ссылка'],
      [3, 'Скопированы 3 ссылки'],
      [1011, /Скопировано 1\s011 ссылок/],
    ] as const) {
      await emit({ type: 'links-ready', text: '', count });
      await sees(toasts, text);
    }
    context.expect(await page.locator('html').getAttribute('lang')).toBe('ru');
  });
});
