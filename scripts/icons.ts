// Draws the bitmaps in resources/. Run it after changing an icon, and commit the result.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { TRAY_STATES, type TrayState } from '../app/main/presence/status.ts';
import { findBrowser } from './programs.ts';

const RESOURCES = join(import.meta.dirname, '../resources');

/** On a 16 px grid. Each state has its own shape, since macOS shows no colour. */
const TRAY_ICONS: Record<TrayState, { colour: string; shape: string }> = {
  idle: { colour: '#64748b', shape: 'M8 3l4 4H9v3H7V7H4zM4 11h8v2H4z' },
  working: { colour: '#2470f0', shape: 'M8 2l5 5h-3v2H6V7H3zM6 10h4v2H6zM6 13h4v1H6z' },
  paused: { colour: '#b7791f', shape: 'M5 4h2v8H5zM9 4h2v8H9z' },
  attention: { colour: '#dc2626', shape: 'M7 3h2v6H7zM7 11h2v2H7z' },
};
const TILE = 'M4 0h8a4 4 0 0 1 4 4v8a4 4 0 0 1-4 4H4a4 4 0 0 1-4-4V4a4 4 0 0 1 4-4z';

const browser = await chromium.launch({ executablePath: findBrowser() });
const page = await browser.newPage();

async function draw(svg: string, size: number): Promise<Buffer> {
  await page.setViewportSize({ width: size, height: size });
  await page.setContent(`<style>body{margin:0}svg{display:block}</style>${svg}`);
  return page.screenshot({ omitBackground: true });
}

/** An ICO file is a directory of images, which may be PNGs. */
async function drawIco(svg: string, sizes: number[]): Promise<Buffer> {
  const directory = Buffer.alloc(6 + 16 * sizes.length);
  directory.writeUInt16LE(1, 2);
  directory.writeUInt16LE(sizes.length, 4);
  let file = directory;
  for (const [index, size] of sizes.entries()) {
    const png = await draw(svg, size);
    const entry = 6 + 16 * index;
    file.set([size % 256, size % 256, 0, 0, 1, 0, 32, 0], entry);
    file.writeUInt32LE(png.length, entry + 8);
    file.writeUInt32LE(file.length, entry + 12);
    file = Buffer.concat([file, png]);
  }
  return file;
}

const save = (name: string, bytes: Buffer): void => writeFileSync(join(RESOURCES, name), bytes);
const onGrid = (paths: string): string => `<svg viewBox="0 0 16 16">${paths}</svg>`;

const icon = readFileSync(join(RESOURCES, 'icon.svg'), 'utf8');
save('icon.png', await draw(icon, 512));
save('icon.ico', await drawIco(icon, [16, 24, 32, 48, 64, 256]));
for (const state of TRAY_STATES) {
  const { colour, shape } = TRAY_ICONS[state];
  const coloured = onGrid(`<path fill="${colour}" d="${TILE}"/><path fill="#fff" d="${shape}"/>`);
  const template = onGrid(`<path fill-rule="evenodd" d="${state === 'idle' ? shape : TILE + shape}"/>`);
  save(`tray/${state}.png`, await draw(coloured, 48));
  save(`tray/${state}.ico`, await drawIco(coloured, [16, 20, 24, 32]));
  save(`tray/${state}Template.png`, await draw(template, 16));
  save(`tray/${state}Template@2x.png`, await draw(template, 32));
}
await browser.close();
