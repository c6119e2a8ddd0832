import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { PNG } from '../contract/target.ts';
import { faults } from '../support/fault-proxy.ts';
import { MIB, sha256, tempFolder } from '../support/files.ts';
import { SLOW } from './pages.ts';
import { firstRun, ready } from './scene.ts';

describe.concurrent('adding files', SLOW, () => {
  test('files at each edge of the two routes arrive with the right hash', async (context) => {
    const { pick, file, home, sees, footer, server } = await ready(context);
    const sizes = [0, 1, 16 * MIB, 16 * MIB + 1];
    const files = await Promise.all(sizes.map((size) => file(`edges/${size}.bin`, size)));
    await pick(join(home, 'edges'));
    await sees(footer, 'All uploads have finished');
    const hashes = (await server.files('inbox')).map(({ content }) => content.hash);
    context.expect(hashes.toSorted()).toEqual(files.map((each) => each.sha256).toSorted());
  });

  test('the path browser takes a pasted path, quoted or to a file, and names a wrong or empty one', async (context) => {
    const { page, file, press, dialog, answer, sees, row, pick, toasts } = await ready(context);
    const [{ path }] = await Promise.all([file('deep/my file.bin'), file('deep/other.bin')]);
    await press('Add files');
    await dialog.getByLabel('Location').fill('/no/such/place');
    await page.keyboard.press('Enter');
    await sees(dialog.getByRole('alert'), '/no/such/place is not there');
    await dialog.getByLabel('Location').fill(` "${path}" `);
    await page.keyboard.press('Enter');
    await answer('Choose 1 item');
    await sees(row('my file.bin'), /Done · 2.0 kB\s*$/);

    await pick(tempFolder(), { asFolder: true });
    await sees(toasts, 'No files were found there.');
  });

  test('a dropped folder is one group, and odd names stay text', async (context) => {
    const { page, drop, dragIn, file, home, sees, row, stored, press } = await ready(context);
    const odd = '<img src=x onerror=alert(1)> {{name}} $& 100%;😀.bin';
    const [top, deep, loose] = await Promise.all([
      file('Trip/top.bin'),
      file('Trip/day 1/deep.bin'),
      file(odd),
    ]);
    await dragIn([loose.path], 'dragEnter', 'dragOver');
    await sees(page.getByRole('region', { name: 'Drop to upload' }), /They go to “inbox”\s*Private/);

    await drop(join(home, 'Trip'), loose.path);
    await sees(row('Trip'), 'Done · 2 files');
    await sees(row(odd), 'Done');
    await press('Expand');
    await sees(row('top.bin'), 'Done');
    const arrived = await stored();
    context.expect(arrived).toMatchObject({ 'top.bin': top.sha256, [odd]: loose.sha256 });
    context
      .expect(Object.keys(arrived).find((name) => arrived[name] === deep.sha256))
      .toMatch(/^day 1.+deep\.bin$/);

    await drop(loose.path);
    await sees(row(odd), 'Already there');
  });

  test('a pasted image outlives a restart', async (context) => {
    const { page, press, sees, list, restartHost, stored } = await ready(context);
    await press('Pause all');
    await page.evaluate(
      async (bytes) => {
        const image = new Blob([new Uint8Array(bytes)], { type: 'image/png' });
        await navigator.clipboard.write([new ClipboardItem({ 'image/png': image })]);
      },
      [...PNG],
    );
    await page.keyboard.press('Control+v');
    await sees(list, /Pasted \d{4}-.*\.png.*Waiting/);
    await restartHost();
    await press('Resume all');
    await sees(list, 'Done');
    context.expect(Object.keys(await stored())).toEqual([context.expect.stringMatching(/^Pasted .*\.png$/)]);
  });

  test('nothing goes to a public place before the user agrees, and they are asked once', async (context) => {
    const { server, connect, drop, file, dialog, answer, sees, row, proxy, page, stored } =
      await firstRun(context);
    await server.createFolder('site', { public: true, retention: 2 });
    await connect();
    const [one, two] = await Promise.all([file('one.bin'), file('two.bin')]);
    await page.getByText('Drop files or folders here').waitFor();

    await drop(one.path);
    await sees(dialog.getByRole('option', { name: 'Bucket root' }), 'Public');
    await sees(dialog.getByRole('option', { name: 'site' }), /Public\s*Deletes files after a week/);
    await dialog.getByRole('option', { name: 'site' }).click();
    await sees(dialog, 'Upload to a public place?');
    await page.keyboard.press('Enter');
    await dialog.waitFor({ state: 'detached' });

    await drop(two.path);
    await answer('Upload publicly');
    await sees(row('two.bin'), 'Done');
    context.expect(proxy.requests('single')).toHaveLength(1);
    await drop(one.path);
    await sees(row('one.bin'), 'Done');
    context.expect(await stored('site')).toEqual({ 'one.bin': one.sha256, 'two.bin': two.sha256 });
  });

  test('the folder picker pages, searches, and creates private folders', async (context) => {
    const { server, press, dialog, answer, sees, page, button } = await ready(context);
    for (let index = 100; index < 210; index++) await server.createFolder(`project ${index}`);
    await press(/^Destination/);
    await answer('Next page');
    await sees(dialog.getByRole('status'), /^2 of/);
    await dialog.getByRole('searchbox').fill('T 20');
    await context.expect.poll(() => dialog.getByRole('option').count()).toBe(10);

    await dialog.getByRole('searchbox').fill('a/b');
    await page.keyboard.press('Enter');
    await sees(dialog.getByRole('alert'), 'A folder name has 1 to 100 characters');
    await dialog.getByRole('searchbox').fill(' project ');
    await answer('Create private folder “project”');
    await sees(button(/^Destination/), /project\s*Private/);
    context.expect(await server.request('GET', '/v1/folders/project')).toMatchObject({ public: false });
  });

  test('a drop that cannot fit says so first, and waits until there is room', async (context) => {
    const scene = await ready(context, { quotaBytes: MIB });
    const { server, pick, file, home, dialog, answer, sees, proxy, banners, press, row, tab, choose } = scene;
    await server.putFile('inbox', 'old.txt', 'x'.repeat(700_000));
    await file('big/big.bin', 600_000);
    await pick(join(home, 'big'));
    await sees(dialog, 'These files take 600 kB, and the bucket has 349 kB free.');
    context.expect(proxy.requests('single')).toEqual([]);
    await answer('Add anyway');

    await sees(banners, 'The bucket quota is full');
    await press('Free up space', banners);
    await press('More actions', row('old.txt'));
    await choose('Delete…');
    await answer('Delete');
    await tab('Uploads');
    await sees(row('big.bin'), 'Done');
  });

  test('image options hold for one drop or as a preset, and an original is sent only when asked', async (context) => {
    const { home, file, press, dialog, answer, drop, sees, row, stored, button, proxy, server } =
      await ready(context);
    const [photo, other] = [join(home, 'photo.png'), join(home, 'other.png')];
    await Promise.all([writeFile(photo, PNG), writeFile(other, Buffer.concat([PNG, PNG]))]);
    await press('Image options');
    await dialog.getByText('WebP', { exact: true }).click();
    await dialog.getByLabel('Max width').fill('8');
    await answer('Save');
    await sees(dialog, 'Enter a whole number from 16 to 10,000.');
    await dialog.getByLabel('Max width').fill('800');
    await dialog.getByLabel('Max width').press('Enter');
    await button('Next drop: WebP · up to 800 × ∞').waitFor();

    await drop(photo, (await file('notes.bin')).path);
    await sees(row('notes.bin'), 'Done');
    await sees(row('photo.png'), 'The server cannot process this image');
    context.expect(Object.keys(await stored())).toEqual(['notes.bin']);
    await press('Send original');
    await sees(row('photo.png'), 'Done');
    context.expect(await stored()).toMatchObject({ 'photo.png': sha256(PNG) });

    await press('Image options');
    await dialog.getByText('WebP', { exact: true }).click();
    await dialog.getByText('as its preset').click();
    await answer('Save');
    const result = { width: 1, height: 1, size: 20, mime: 'image/webp' };
    const processed = { applied: true, source: { ...result, size: 140, mime: 'image/png' }, result };
    proxy.on(
      'single',
      faults.answer(201, {
        ...(await server.putFile('inbox', 'x', 'y'.repeat(20))),
        name: 'other.webp',
        processed,
      }),
    );
    await drop(other);
    await sees(row('other.png'), '140 bytes → 20 bytes, WebP');
    await button('Images: WebP').waitFor();
  });

  test('a watched folder sends what it holds and what comes later, but not what is ignored', async (context) => {
    const { home, file, press, choose, answer, dialog, sees, stored, page } = await ready(context);
    await mkdir(join(home, 'Scans'));
    await Promise.all(['first.bin', 'skip.log', 'half.part'].map((name) => file(`Scans/${name}`)));
    await press('Queue actions');
    await choose('Watched folders…');
    await answer('Watch a folder…');
    await dialog.getByLabel('Folder on this computer').fill(join(home, 'nowhere'));
    await page.keyboard.press('Enter');
    await sees(dialog.getByRole('alert'), 'nowhere');
    await answer('Browse…');
    await dialog.getByRole('option', { name: 'Scans' }).click();
    await answer('Choose 1 item');
    await dialog.getByLabel('Also ignore').fill(' *.log \n\n');
    await answer('Start watching');
    await sees(dialog.getByRole('listitem'), /Scans.*inbox.*\*\.log/);

    await file('Scans/second.bin');
    await context.expect
      .poll(async () => Object.keys(await stored()).toSorted(), { timeout: 40_000 })
      .toEqual(['first.bin', 'second.bin']);
    await answer('Stop watching');
    await dialog.getByRole('listitem').waitFor({ state: 'detached' });
  });
});
