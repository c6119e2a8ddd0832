import { join } from 'node:path';
import { test } from 'vitest';
import { enQueue } from '../../app/renderer/texts/en-queue.ts';
import { enSetup } from '../../app/renderer/texts/en-setup.ts';
import { ruQueue } from '../../app/renderer/texts/ru-queue.ts';
import { ruSetup } from '../../app/renderer/texts/ru-setup.ts';
import { problem } from '../../app/shared/problem.ts';
import { axeViolations, SLOW } from './pages.ts';
import { appState, destination, uploads } from './staged-data.ts';
import { stagedWindow } from './staged-host.ts';

/** With a folder here, every combination runs and leaves its pictures there. */
const PICTURES = process.env.S5W_SCREENSHOTS;
const TEXTS = { en: { ...enQueue, ...enSetup }, ru: { ...ruQueue, ...ruSetup } };
const WIDTHS = { wide: 960, narrow: 420 };

const looks = (['en', 'ru'] as const)
  .flatMap((language) =>
    (['light', 'dark'] as const).flatMap((theme) =>
      (['wide', 'narrow'] as const).map((width) => ({
        language,
        theme,
        width,
        name: `${language}-${theme}-${width}`,
      })),
    ),
  )
  .filter(({ name }) => PICTURES ?? ['en-light-wide', 'ru-dark-narrow'].includes(name));

function controlsOffScreen(): string[] {
  return [...document.querySelectorAll('button, input, [role=tab]')]
    .filter((control) => control.getBoundingClientRect().right > innerWidth + 1)
    .map((control) => `off screen: ${control.outerHTML}`);
}

test.concurrent.for(looks)('every screen fits and passes axe: $name', SLOW, async (look, context) => {
  const { language, theme, width } = look;
  const viewport = { width: WIDTHS[width], height: 720 };
  const app = await stagedWindow(context, {
    locale: language,
    colorScheme: theme,
    viewport,
    reducedMotion: 'reduce',
  });
  const { page, dialog, row, press, answer, choose, tab } = app;
  const texts = TEXTS[language];
  const faults: string[] = [];
  const escape = () => page.keyboard.press('Escape');

  async function screen(name: string, shows = page.locator('main')) {
    await shows.waitFor();
    const found = [...(await axeViolations(page)), ...(await page.evaluate(controlsOffScreen))];
    faults.push(...found.map((fault) => `${name}: ${fault}`));
    if (PICTURES) await page.screenshot({ path: join(PICTURES, `${look.name}-${name}.png`) });
  }

  await page.setViewportSize({ ...viewport, height: 1680 });
  await press(texts.expand);
  await screen('rows', row('IMG_0001.CR3'));
  await page.setViewportSize(viewport);

  await row('interview.mov').click();
  await row('notes.md').click({ modifiers: ['Shift'] });
  await screen('selection', page.getByRole('toolbar'));
  await page.keyboard.press('Delete');
  await screen('confirm', dialog);
  await escape();

  await app.filter(texts.filter_attention).click();
  await row('doubt.png').click({ button: 'right', position: { x: 150, y: 12 } });
  await screen('row-menu', page.getByRole('menu'));
  await choose(texts.details);
  await screen('details', page.getByText('GET /v1/files: 500'));
  await press(texts.checkFolder, page.locator('.side-panel'));
  await screen('check-folder', page.getByText(texts.sameContent));

  await row('same.jpg').click();
  await screen('contents', page.getByRole('toolbar'));
  await press(texts.linkOptions);
  await screen('link', dialog.getByText(texts.issuedLinks));
  await escape();
  await press(texts.moreActions, page.getByRole('toolbar'));
  await choose(texts.rename);
  await screen('rename', dialog);
  await escape();
  await tab(texts.uploads);
  await press(texts.closeDetails);
  await app.filter(texts.filter_all).click();

  await press(texts.settings);
  for (const name of ['general', 'connections', 'bandwidth', 'links', 'about', 'watches'] as const) {
    await tab(texts[`page_${name}`]);
    await screen(`settings-${name}`, dialog);
  }
  await answer(texts.watchFolder);
  await dialog.getByText(texts.processImages).click();
  await screen('watch', dialog.getByText(texts.imageFormat));
  await escape();
  await answer(texts.close);

  await press(new RegExp(`^${texts.destination}`));
  await screen('folders', dialog.getByRole('option', { name: 'Site' }));
  await dialog.getByRole('option', { name: 'Site' }).click();
  await press(texts.imageOptions);
  await dialog.getByText('WebP', { exact: true }).click();
  await screen('images', dialog);
  await answer(texts.save);

  const hold = { destination, uploads: 21, retryAt: Date.now() + 600_000 };
  await app.setQueue(
    uploads.filter(({ state }) => state.kind === 'queued'),
    {
      holds: [
        { ...hold, problem: problem('offline', { host: 'files.example.com' }) },
        { ...hold, problem: problem('token-expired') },
      ],
    },
  );
  await app.setState({ notices: [problem('state-damaged', { path: '/home/me/queue.damaged' })] });
  await screen('banners', app.button(texts.enterToken));

  await app.setQueue([]);
  await app.setState({ notices: [], pace: { limit: 1_000_000, pausedBy: 'timetable' } });
  await app.emit({ type: 'links-ready', text: '', count: 2 });
  await screen('empty', page.getByText(texts.dropHere));
  await app.dragIn([import.meta.filename], 'dragEnter', 'dragOver');
  await screen('dragging', page.getByText(texts.dropToUpload));
  await app.dragIn([import.meta.filename], 'dragCancel');
  await page.mouse.move(5, 5);
  await page.getByText(texts.dropToUpload).waitFor({ state: 'detached' });

  await app.setState({ ...appState(), connections: [], watches: [] });
  await screen('welcome', app.button(texts.tryBuiltIn));
  await app.setState({ hasKeychain: false });
  await press(texts.connect);
  await screen('welcome-refused', page.getByText(texts.allowPlainHttp));

  context.expect(faults).toEqual([]);
});
