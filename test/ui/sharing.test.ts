import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { sha256 } from '../support/files.ts';
import { SLOW } from './pages.ts';
import { ready } from './scene.ts';

describe.concurrent('links and the folder’s contents', SLOW, () => {
  // One test, because all pages of a browser share its clipboard.
  test('links are made only when asked, copied in each format, limited and revoked', async (context) => {
    const {
      page,
      proxy,
      file,
      drop,
      sees,
      press,
      row,
      toasts,
      clipboard,
      choose,
      dialog,
      answer,
      tab,
      list,
    } = await ready(context);
    const [one, two, three] = await Promise.all([file('one.bin'), file('[two] <b>.bin'), file('three.bin')]);
    await drop(one.path, two.path);
    await sees(row('one.bin'), 'Done');
    await sees(row('[two] <b>.bin'), 'Done');
    context.expect(proxy.requests(/\/link/)).toEqual([]);

    await press('Copy link', row('one.bin'));
    await sees(toasts, 'Link copied · valid until');
    const url = await clipboard();
    context.expect(sha256(await (await fetch(url)).bytes())).toBe(one.sha256);

    await press('More actions', row('one.bin'));
    await choose('Link options…');
    await answer('Revoke');
    await sees(dialog, 'Revoked');
    context.expect((await fetch(url)).ok).toBe(false);
    await answer(/Expires after/);
    await page.getByRole('option', { name: '1 hour' }).click();
    await dialog.getByLabel('Download limit').fill('1');
    await answer('Copy link');
    await context.expect.poll(clipboard).not.toBe(url);
    const once = await clipboard();
    context.expect([(await fetch(once)).ok, (await fetch(once)).ok]).toEqual([true, false]);

    await list.press('Control+a');
    await list.press('Control+c');
    await dialog.getByText('Markdown').click();
    await answer('Copy links');
    await sees(toasts, '2 links copied');
    context
      .expect(
        (await clipboard())
          .split('\n')
          .map((line) => line.replace(/\(http.*\)$/, ''))
          .toSorted(),
      )
      .toEqual(['[\\[two\\] \\<b\\>.bin]', '[one.bin]']);

    await press('Settings');
    await tab('Links');
    await dialog.getByText('HTML').click();
    await dialog.getByText('Copy the link when an upload ends').click();
    await answer('Close');
    await drop(three.path);
    await context.expect.poll(clipboard).toMatch(/^<a href="http.*">three\.bin<\/a>$/);
  });

  test('the contents page, sort and search', async (context) => {
    const { page, server, tab, names, press, sees } = await ready(context);
    for (let index = 10; index < 70; index++)
      await server.putFile('inbox', `${index}.txt`, 'x'.repeat(index));
    await server.putFile('inbox', '100%.txt', 'x');
    await tab('On the server');
    await sees(page.locator('main'), '61 files');
    await page.getByRole('columnheader', { name: 'Size' }).click();
    await context.expect.poll(async () => (await names()).slice(0, 2)).toEqual(['100%.txt', '10.txt']);
    await press('Next page');
    await context.expect.poll(names).toHaveLength(11);
    await page.getByRole('searchbox').fill('0%');
    await context.expect.poll(names).toEqual(['100%.txt']);
  });

  test('a file is renamed in place, downloaded beside a local one, moved and deleted', async (context) => {
    const { page, server, tab, press, sees, row, choose, dialog, answer, stored, home, toasts } =
      await ready(context);
    for (const name of ['draft', 'taken', 'spare']) await server.putFile('inbox', `${name}.txt`, name);
    const menu = async (name: string, item: string) => {
      await press('More actions', row(name));
      await choose(item);
    };
    await tab('On the server');

    await menu('draft.txt', 'Rename…');
    await dialog.getByLabel('Name', { exact: true }).press('Delete');
    await page.keyboard.type('taken\n');
    await sees(dialog.getByRole('alert'), 'A file named "taken.txt" is already there.');
    await dialog.getByLabel('Name', { exact: true }).fill('final.txt');
    await answer('Rename');
    await row('final.txt').waitFor();
    context.expect(await stored(null)).toEqual({});

    await writeFile(join(home, 'final.txt'), 'mine');
    await menu('final.txt', 'Download…');
    await answer('Choose this folder');
    await sees(toasts, 'Saved as');
    const saved = (await toasts.innerText()).replace('Saved as ', '').trim();
    context
      .expect([await readFile(join(home, 'final.txt'), 'utf8'), await readFile(saved, 'utf8')])
      .toEqual(['mine', 'draft']);

    await menu('final.txt', 'Move…');
    await dialog.getByRole('option', { name: 'Bucket root' }).click();
    await sees(dialog, 'Move to a public place?');
    context.expect(await stored(null)).toEqual({});
    await answer('Move');
    await row('final.txt').waitFor({ state: 'detached' });
    context.expect(Object.keys(await stored(null))).toEqual(['final.txt']);

    await row('spare.txt').click();
    await page.keyboard.press('Control+a');
    await press('Delete…');
    await sees(dialog, 'Delete 2 files from the server?');
    await answer('Delete');
    await sees(page.locator('main'), 'This folder is empty.');
  });
});
