/** `npm run bench:window [-- rows|speed]`: the built window in real Chromium, served by `s5w ui`. */
import { readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { cpus, loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchBrowser } from '../support/browser.ts';
import { tempFolder } from '../support/files.ts';
import { startHost } from '../ui/host.ts';
import { windowOf } from '../ui/window.ts';
import { prepareInput, requireArrival, type Input } from './inputs.ts';
import type { LinkModel } from './link.ts';
import { measure } from './measure.ts';
import { startOwn } from './processes.ts';
import { MAIN_ROWS } from './rows.ts';
import { FOLDER, startS5w } from './servers.ts';
import { installProbes, scroll, timeClick } from './window-probes.ts';

const REPEATS = 5;
const CLICKS = 30;
const IDLE_SECONDS = 10;
const FRAMES = 300;

const browser = await launchBrowser();
const rowNamed = (name: string) => MAIN_ROWS.find((row) => row.name === name)!;
const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]!;
const spread = (values: number[]) =>
  `median ${median(values).toFixed(0)} ms, worst ${Math.max(...values).toFixed(0)} ms`;

function report(what: string, figure: string, holds: boolean): void {
  if (!holds) process.exitCode = 1;
  console.log(`${holds ? 'ok    ' : 'MISSED'} ${what}: ${figure} (load ${loadavg()[0]!.toFixed(1)})`);
}

/** In a new browser context, so nothing is cached. */
async function openWindow(link: string) {
  const page = await browser.newPage({ viewport: { width: 1100, height: 760 }, locale: 'en-US' });
  page.setDefaultTimeout(300_000);
  await installProbes(page);
  await page.goto(link);
  return windowOf(page);
}

/** A new server and state folder, and a window with the folder chosen. */
async function startScene(cleanup: AsyncDisposableStack, link?: LinkModel) {
  const folder = () => cleanup.adopt(tempFolder(), (path) => rm(path, { recursive: true }));
  const stopping = <Started extends { stop(): Promise<void> }>(started: Started) =>
    cleanup.adopt(started, () => started.stop());
  const server = stopping(await startS5w(folder()));
  const front = link
    ? stopping(await startOwn('relay.ts', String(server.port), JSON.stringify(link)))
    : server;
  const env = {
    S5W_URL: `http://127.0.0.1:${front.port}`,
    S5W_TOKEN: server.token!,
    S5W_STATE_DIR: folder(),
  };
  const start = async () => stopping(await startHost(env));
  const host = await start();
  const app = await openWindow(host.link);
  cleanup.defer(() => app.page.close());
  await app.chooseFolder(FOLDER);
  return { server, host, app, start };
}

/** Of the browser's processes and of `s5w ui`; the latter is known on Linux only, in ticks of 10 ms. */
async function cpuSeconds(hostPid: number) {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  await session.detach();
  const stat =
    process.platform === 'linux'
      ? readFileSync(`/proc/${hostPid}/stat`, 'utf8').split(') ')[1]!.split(' ')
      : [];
  return {
    chromium: processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0),
    host: (Number(stat[11] ?? 0) + Number(stat[12] ?? 0)) / 100,
  };
}

async function manyRows(): Promise<void> {
  await using cleanup = new AsyncDisposableStack();
  const input = await prepareInput(rowNamed('many').work);
  const scene = await startScene(cleanup);
  await scene.app.press('Pause all');
  await scene.app.pick(input.directory, { asFolder: true });
  await scene.app.sees(scene.app.list, `Waiting · 0 of ${input.paths.length.toLocaleString('en')} files`);
  await scene.app.page.close();
  await scene.host.stop('SIGINT');

  const host = await scene.start();
  const [opening, expanding]: [number[], number[]] = [[], []];
  let app = scene.app;
  for (let run = 0; run < REPEATS; run++) {
    await app.page.close();
    app = await openWindow(host.link);
    opening.push(await app.page.evaluate(() => window.firstRowAt));
    expanding.push(await timeClick(app.page, () => app.press('Expand'), '[aria-level="2"] .status'));
  }
  const { page, press } = app;
  cleanup.defer(() => page.close());
  report('100,000 rows, from navigation to the first row', spread(opening), median(opening) < 1000);
  report('opening the folder’s row', spread(expanding), median(expanding) < 100);

  await sleep(15_000);
  const before = await cpuSeconds(host.pid);
  await sleep(IDLE_SECONDS * 1000);
  const after = await cpuSeconds(host.pid);
  const [chromium, engine] = (['chromium', 'host'] as const).map(
    (part) => ((after[part] - before[part]) / IDLE_SECONDS) * 100,
  );
  report(
    'idle CPU',
    `Chromium ${chromium!.toFixed(1)}%, s5w ui ${engine!.toFixed(1)}% of a core`,
    chromium! + engine! < 1,
  );

  async function scrolling(when: string): Promise<void> {
    const { dropped, withUnreadRows } = await scroll(page, 60, FRAMES);
    report(
      `scrolling 60 rows a second, ${when}`,
      `${dropped} dropped in ${FRAMES} frames, ${withUnreadRows} with a row still unread`,
      dropped <= FRAMES / 100,
    );
  }
  await scrolling('paused');
  await press('Resume all');
  await app.sees(app.footer, 'left');
  await scrolling('during uploads');

  const selecting: number[] = [];
  const { x, y } = (await app.list.boundingBox())!;
  for (let click = 0; click < CLICKS; click++) {
    const point = [x + 300, y + 30 + (click % 8) * 60] as const;
    const id = await page.evaluate(
      ([left, top]) => document.elementFromPoint(left, top)!.closest('[role=row]')!.id,
      point,
    );
    selecting.push(await timeClick(page, () => page.mouse.click(...point), `#${id}[aria-selected=true]`));
    await sleep(100);
  }
  report('selecting a row during uploads', spread(selecting), Math.max(...selecting) < 100);

  const pausing: number[] = [];
  await app.list.press('End');
  await page.locator('[aria-selected=true] .status').waitFor();
  const button = (await page.locator('[aria-selected=true] .row-actions button').first().boundingBox())!;
  for (let click = 0; click < CLICKS; click++) {
    const pressButton = () => page.mouse.click(button.x + 10, button.y + 10);
    pausing.push(
      await timeClick(
        page,
        pressButton,
        '[role=row][aria-selected=true] .status',
        click % 2 ? 'Queued' : 'Paused',
      ),
    );
    await sleep(100);
  }
  report(
    'pausing or resuming a row during uploads, until the queue has answered',
    spread(pausing),
    median(pausing) < 100,
  );
  await app.sees(app.footer, 'left', 1000);
}

/** From the click that adds the folder until the footer says that all is finished. */
async function secondsInWindow(input: Input, link?: LinkModel): Promise<number> {
  await using cleanup = new AsyncDisposableStack();
  const { app, server } = await startScene(cleanup, link);
  const add = () => app.pick(input.directory, { asFolder: true });
  const milliseconds = await timeClick(app.page, add, 'footer', 'All uploads have finished');
  requireArrival(input.hashes, await server.arrived());
  return milliseconds / 1000;
}

async function speed(): Promise<void> {
  for (const { title, work, link } of ['large', 'small', 'mixed'].map(rowNamed)) {
    const input = await prepareInput(work);
    const pairs: { window: number; command: number }[] = [];
    for (let run = 0; run < 3; run++)
      pairs.push({
        command: (await measure('s5w', input, { link })).seconds,
        window: await secondsInWindow(input, link),
      });
    const [window, command] = (['window', 'command'] as const).map((side) =>
      median(pairs.map((pair) => pair[side])),
    );
    const ratio = window! / command!;
    report(
      title,
      `window ${window!.toFixed(2)} s, command ${command!.toFixed(2)} s, ratio ${ratio.toFixed(2)}`,
      ratio <= 1.05,
    );
  }
}

console.log(`Chromium ${browser.version()}, headless; ${cpus().length} × ${cpus()[0]?.model}`);
try {
  const only = process.argv[2];
  if (only !== 'speed') await manyRows();
  if (only !== 'rows') await speed();
} finally {
  await browser.close();
}
