import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { faults } from '../support/fault-proxy.ts';
import { MIB } from '../support/files.ts';
import { SLOW } from './pages.ts';
import { ready } from './scene.ts';

describe.concurrent('the queue', SLOW, () => {
  test('a paused upload stays paused over a kill, and goes on from the server’s offset', async (context) => {
    const { proxy, file, pick, home, row, sees, press, restartHost, stored, panel } = await ready(context);
    const { sha256 } = await file('large/large.bin', 24 * MIB);
    proxy.on((entry) => entry.kind === 'chunk' && entry.offset !== 0, faults.silence(), { times: Infinity });
    await pick(join(home, 'large'));
    await proxy.waitFor((entry) => entry.kind === 'chunk' && entry.status === 200);
    await sees(row('large.bin'), /Sending · \d+ of 25 MB/);
    await press('Pause', row('large.bin'));
    await sees(row('large.bin'), /Paused · \d+ of 25 MB/);

    proxy.clearRules();
    await restartHost();
    await press('Resume', row('large.bin'));
    await sees(row('large.bin'), 'Done · 25 MB');
    context.expect(await stored()).toEqual({ 'large.bin': sha256 });
    context.expect(proxy.requests((entry) => entry.offset === 0)).toHaveLength(1);

    await row('large.bin').dblclick();
    await sees(panel, sha256);
    await panel.getByText('The server’s answer').click();
    await sees(panel.locator('pre'), '"folder": "inbox"');
    await panel.getByRole('listitem').first().waitFor();
  });

  test('mouse and keyboard select, and actions reach the whole selection', async (context) => {
    const { page, file, pick, home, row, sees, press, answer, dialog, filter, names, choose, stored, list } =
      await ready(context);
    await Promise.all('abcdef'.split('').map((letter) => file(`six/${letter}.bin`)));
    const bar = page.getByRole('toolbar');
    const keys = async (...all: string[]) => {
      for (const key of all) await page.keyboard.press(key);
    };
    await press('Pause all');
    await pick(join(home, 'six'));
    await context.expect.poll(names).toEqual('fedcba'.split('').map((letter) => `${letter}.bin`));

    await row('f.bin').click();
    await row('d.bin').click({ modifiers: ['Shift'] });
    await row('e.bin').click({ modifiers: ['Control'] });
    await sees(bar, '2 selected');
    await press('Pause', bar);
    await sees(row('f.bin'), 'Paused');
    await sees(row('d.bin'), 'Paused');

    await list.focus();
    await keys('End', 'Shift+ArrowUp', 'Delete');
    await sees(dialog, 'Of the 2 selected');
    await answer('Cancel uploads');
    await sees(row('a.bin'), 'Cancelled');
    await sees(row('b.bin'), 'Cancelled');
    await keys('Home', 'Space');
    await sees(row('f.bin'), 'Waiting');

    await press('Resume all');
    await sees(filter('Done'), '5');
    context.expect(Object.keys(await stored()).toSorted()).toEqual(['c.bin', 'e.bin', 'f.bin']);
    await filter('Active').click();
    await context.expect.poll(names).toEqual(['d.bin']);
    await filter('All').click();
    await keys('Control+f');
    await page.keyboard.type('C.B');
    await context.expect.poll(names).toEqual(['c.bin']);
    await keys('Escape');
    await press('Queue actions');
    await choose('Clear finished');
    await context.expect.poll(names).toEqual(['d.bin']);
  });

  test('a long group scrolls, acts as a whole, and lets one file go first', async (context) => {
    const { page, file, pick, home, row, sees, press, list, choose, answer, proxy, filter } =
      await ready(context);
    for (let index = 1000; index < 1300; index++) await file(`many/${index}.bin`, 10);
    await press('Pause all');
    await pick(join(home, 'many'), { asFolder: true });
    await sees(row('many'), 'Waiting · 0 of 300 files');
    await list.press('Control+a');
    await list.press('Space');
    await sees(row('many'), 'Paused');
    await press('Resume all');

    await list.focus();
    for (const key of ['Home', 'ArrowRight', 'End']) await page.keyboard.press(key);
    const last = page.getByRole('row', { selected: true });
    await sees(last, 'Paused · 10 bytes');
    context.expect(await page.getByRole('row').count()).toBeLessThan(30);
    await page.keyboard.press('Shift+F10');
    await choose('Send next');
    await sees(last, 'Done');
    context.expect(proxy.requests('single')).toHaveLength(1);

    await page.keyboard.press('Control+a');
    await sees(page.getByRole('toolbar'), '300 selected');
    await press('Queue actions');
    await choose('Cancel all…');
    await answer('Cancel uploads');
    await sees(filter('Done'), '300');
    await list.press('Home');
    await sees(row('many'), /1 of 300 files.*299 cancelled/);
  });

  test('a missing file fails alone, with its cause, and can be retried', async (context) => {
    const { file, pick, home, row, sees, press, choose, filter, names } = await ready(context);
    const [gone] = await Promise.all([file('two/gone.bin'), file('two/kept.bin')]);
    await press('Pause all');
    await pick(join(home, 'two'));
    await row('gone.bin').waitFor();
    await rename(gone.path, `${gone.path}.away`);
    await press('Resume all');
    await sees(row('kept.bin'), 'Done');
    await sees(row('gone.bin'), /Failed · The file .*gone\.bin does not exist/);
    await filter('Needs attention').click();
    await context.expect.poll(names).toEqual(['gone.bin']);

    await rename(`${gone.path}.away`, gone.path);
    await press('Queue actions');
    await choose('Retry all failed');
    await context.expect.poll(names).toEqual([]);
    await sees(filter('Done'), '2');
  });

  test('a limit shows in the footer with the speed, and the timetable can pause', async (context) => {
    const { page, file, drop, row, sees, press, choose, footer, dialog, answer, banners } =
      await ready(context);
    await press(/^Speed limit/);
    await choose('250 kB/s');
    await drop((await file('slow.bin', 12 * MIB)).path);
    await sees(footer, /left.*kB\/s.*Up to 250 kB\/s/);
    await footer.getByRole('img', { name: 'Speed over the last minute' }).waitFor();

    await press(/^Speed limit/);
    await choose('Other limit or timetable…');
    const limit = dialog.getByLabel('Speed limit, MB/s');
    await limit.fill('1,000');
    await limit.press('Enter');
    await sees(dialog, 'Enter a number such as 0.5 or 20');
    await limit.fill(' 0,2');
    await limit.press('Enter');
    await sees(page.locator('footer'), 'Up to 200 kB/s');
    await answer('Add rule');
    for (const day of ['Sat', 'Sun']) await answer(day);
    await dialog.getByRole('spinbutton', { name: /hour.*Until/ }).click();
    await page.keyboard.type('0900A');
    await answer(/Limited/);
    await page.getByRole('option', { name: 'Paused' }).click();
    await sees(banners, 'Uploads are paused by the timetable.');

    await limit.fill('');
    await answer('Remove rule');
    await answer('Close');
    await sees(row('slow.bin'), 'Done');
    await sees(footer, 'No limit');
  });
});
