import { join } from 'node:path';
import { describe, test } from 'vitest';
import { faults } from '../support/fault-proxy.ts';
import { axeViolations, SLOW } from './pages.ts';
import { ready } from './scene.ts';

describe.concurrent('when things go wrong', SLOW, () => {
  test('an outage and then a new token are each one banner for all rows', async (context) => {
    const { page, proxy, server, file, pick, home, sees, banners, press, dialog, filter, stored } =
      await ready(context);
    for (let index = 0; index < 40; index++) await file(`forty/${index}.bin`);
    proxy.offline();
    await pick(join(home, 'forty'));
    await sees(banners, /cannot be reached\. 40 uploads are waiting\. Trying again/);
    context.expect(await banners.getByRole('alert').count()).toBe(1);
    await sees(page.getByRole('row').first(), 'Waiting');

    await server.restart({ token: `s5w_${'7'.repeat(64)}` });
    proxy.online();
    await press('Try now');
    await sees(banners, 'The server does not accept the token. 40 uploads are waiting.');
    context.expect(await banners.getByRole('alert').count()).toBe(1);
    await press('Enter token…', banners);
    await dialog.waitFor();
    context.expect(await axeViolations(page)).toEqual([]);
    await dialog.getByLabel('Access token').fill(server.token);
    await page.keyboard.press('Enter');
    await sees(filter('Done'), '40');
    context.expect(Object.keys(await stored())).toHaveLength(40);
    await banners.waitFor({ state: 'hidden' });
  });

  test('a folder that is gone, or has turned public, holds its uploads until the user decides', async (context) => {
    const { server, file, drop, sees, banners, press, row, stored, button } = await ready(context);
    await server.request('DELETE', '/v1/folders/inbox');
    await drop((await file('first.bin')).path);
    await sees(banners, 'The folder "inbox" does not exist on the server.');
    await press('Create folder', banners);
    await sees(row('first.bin'), 'Done');

    await press('Pause all');
    await drop((await file('secret.bin')).path);
    await row('secret.bin').waitFor();
    await server.request('PUT', '/v1/folders/inbox', { name: 'inbox', public: true });
    await press('Resume all');
    await sees(banners, 'has turned public');
    context.expect(Object.keys(await stored())).toEqual(['first.bin']);
    await press('Upload publicly', banners);
    await sees(row('secret.bin'), 'Done');
    await sees(button(/^Destination/), 'Public');
  });

  test('an unconfirmed upload can be looked for in its folder, checked again, or marked as done', async (context) => {
    const { page, proxy, server, file, drop, sees, press, row, stored } = await ready(context);
    await server.putFile('inbox', 'unrelated.txt', 'text');
    // Only the listing that the user opens, which has a page size of its own, gets through.
    const breakListing = () =>
      proxy.on(
        ({ kind, path }) => kind === 'list' && !path.includes('limit=50'),
        faults.refuse(500, 'Down'),
        { times: Infinity },
      );
    let mend = () => {};
    async function unconfirmed(name: string) {
      proxy.on('single', (exchange) => {
        mend = breakListing();
        return faults.loseAnswer()(exchange);
      });
      await drop((await file(name)).path);
      await sees(row(name), 'Unconfirmed — check folder', 90_000);
    }

    await unconfirmed('doubt.bin');
    await press('Check folder');
    await sees(row('doubt.bin'), 'Same content');
    context.expect(await page.getByText('unrelated.txt').count()).toBe(0);
    await press('Mark as done');
    await sees(row('doubt.bin'), 'marked as done by you');
    mend();

    await unconfirmed('again.bin');
    mend();
    await press('Check again');
    await sees(row('again.bin'), 'Done · 2.0 kB');
    context
      .expect(Object.keys(await stored()).toSorted())
      .toEqual(['again.bin', 'doubt.bin', 'unrelated.txt']);
  });

  test('a file that the server made despite a cancel is reported, and deleted only when asked', async (context) => {
    const { proxy, file, drop, sees, press, row, stored, choose, answer } = await ready(context);
    proxy.on('single', ({ forward }) => forward());
    await drop((await file('late.bin')).path);
    await proxy.waitFor((entry) => entry.kind === 'single' && entry.serverStatus === 201);
    await press('More actions', row('late.bin'));
    await choose('Cancel');
    await sees(row('late.bin'), 'The server made the file all the same.', 90_000);
    context.expect(Object.keys(await stored())).toEqual(['late.bin']);
    await press('Delete from server…');
    await answer('Delete');
    await sees(row('late.bin'), 'Cancelled · 2.0 kB');
    context.expect(await stored()).toEqual({});
  });
});
