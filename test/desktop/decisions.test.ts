import { readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { externalUrl, isOwnUrl, proxyUrl, windowFile } from '../../app/main/presence/addresses.ts';
import * as launch from '../../app/main/presence/launch.ts';
import { applicationMenu, trayMenu } from '../../app/main/presence/menus.ts';
import { bytesAreMoving, statusOf } from '../../app/main/presence/status.ts';
import { textsFor } from '../../app/main/presence/texts.ts';
import { summaryWith } from './summaries.ts';

const en = textsFor('en', 'ru');
const ru = textsFor('system', 'ru-RU');

describe('status', () => {
  test.each([
    ['idle', {}, 'idle', 'Nothing to upload', -1],
    ['idle', { done: 4, cancelled: 1 }, 'idle', 'Nothing to upload', -1],
    ['idle', { paused: 2 }, 'paused', '2 files paused', -1],
    ['idle', { failed: 1, paused: 2 }, 'attention', '1 file needs attention', -1],
    ['working', { active: 2, queued: 1200, failed: 1 }, 'working', 'Uploading 1,202 files · 25%', 0.25],
    ['working', { waiting: 1 }, 'working', '1 file waits for another try', 0.25],
    ['paused', { queued: 3 }, 'paused', '3 files paused', 0.25],
    ['blocked', { held: 2, unconfirmed: 1 }, 'attention', '3 files need attention', 0.25],
  ] as const)('%s with %o', (activity, counts, state, headline, value) => {
    expect(statusOf(summaryWith(activity, counts), en)).toMatchObject({
      state,
      headline,
      progress: { value },
    });
  });

  test('gives speed and time left in the tooltip', () => {
    const summary = summaryWith('working', { active: 1 }, { bytesPerSecond: 38e6, secondsLeft: 120 });
    expect(statusOf(summary, en).tooltip).toBe('S5W Uploader\nUploading 1 file · 25%\n38 MB/s · 2 min left');
    expect(statusOf(summary, ru).tooltip).toMatch(/38\sМБ\/с · осталось 2\sмин/);
  });

  test('has Russian plurals', () => {
    expect([1, 3, 11, 21].map((paused) => statusOf(summaryWith('idle', { paused }), ru).headline)).toEqual([
      '1 файл на паузе',
      '3 файла на паузе',
      '11 файлов на паузе',
      '21 файл на паузе',
    ]);
  });

  test('keeps the machine awake for progress, not for attempts', () => {
    const trying = summaryWith('working', { active: 1 }, { lastProgressAt: 0 });
    expect(bytesAreMoving(trying, 1000)).toBe(true);
    expect(bytesAreMoving(trying, 60_000)).toBe(false);
    expect(bytesAreMoving({ ...trying, bytesPerSecond: 10 }, 60_000)).toBe(true);
    expect(bytesAreMoving(summaryWith('working', { waiting: 1 }), 0)).toBe(false);
  });
});

describe('menus', () => {
  test('show a file name as text, on one short line', () => {
    const recent = [
      { id: 1, name: 'R&D\nplan.pdf' },
      { id: 2, name: `${'😀'.repeat(100)}.png` },
    ];
    const [first, second] = trayMenu(en, { headline: '', paused: false, recent })[2]!.submenu!;
    expect(first).toEqual({ label: 'R&&D plan.pdf', intent: { type: 'show-upload', id: 1 } });
    expect(second!.label).toBe(`${'😀'.repeat(24)}…${'😀'.repeat(19)}.png`);
  });

  test.each(['darwin', 'win32', 'linux'])(
    'on %s are all in Russian, with paste and one way to quit',
    (platform) => {
      const items = applicationMenu(ru, platform, false).flatMap(({ submenu }) => submenu!);
      expect(items.filter(({ type, label }) => !type && !/[а-я]/.test(label!))).toEqual([]);
      expect(items.filter(({ role }) => role === 'quit' || role === 'paste')).toHaveLength(2);
    },
  );
});

describe('launching', () => {
  test.each([
    [
      ['app', 'a.txt', '--no-sandbox', 'file:///tmp/b%20c', '--', '-d'],
      false,
      ['/home/a.txt', '/tmp/b c', '/home/-d'],
    ],
    [['electron', '--inspect=0', '.', 'a.txt'], true, ['/home/a.txt']],
    [['electron', '.'], true, []],
    [['app', '-psn_0_1', ''], false, []],
  ])('%j', (argv, unpackaged, paths) => {
    expect(launch.parseLaunch(argv, '/home', unpackaged)).toEqual({ paths, hidden: false });
  });

  test('files that come one by one are one batch', () => {
    vi.useFakeTimers();
    const opened: launch.Launch[] = [];
    const open = launch.gatherLaunches((next) => opened.push(next));
    for (const path of ['/a', '/b']) open({ paths: [path], hidden: false });
    vi.runAllTimers();
    vi.useRealTimers();
    expect(opened).toEqual([{ paths: ['/a', '/b'], hidden: false }]);
  });

  test('the autostart entry quotes its program', () => {
    expect(launch.autostartEntry('/opt/S5W $x/100%"')).toContain(
      String.raw`Exec="/opt/S5W \\$x/100%%\\"" --hidden`,
    );
  });

  test('stock GNOME and unknown desktops have no tray', () => {
    const desktops = ['GNOME', undefined, 'ubuntu:GNOME', 'KDE', 'X-Cinnamon'];
    expect(desktops.map((name) => launch.hasTray('linux', name))).toEqual([false, false, true, true, true]);
    expect(launch.hasTray('win32')).toBe(true);
  });

  test('the app has one id', () => {
    expect(readFileSync('electron-builder.yml', 'utf8')).toContain(`appId: ${launch.APP_ID}\n`);
    expect(JSON.parse(readFileSync('package.json', 'utf8')).desktopName).toBe(`${launch.APP_ID}.desktop`);
  });
});

describe('addresses', () => {
  test('only built files are served', () => {
    expect(windowFile('app://s5w/assets/index-a_B.js?x', '/out')?.path).toBe('/out/assets/index-a_B.js');
    expect(windowFile('app://s5w/../main.js', '/out')?.path).toBe('/out/main.js');
    for (const address of [
      'app://s5w/..%2fmain.js',
      'app://s5w/..\\main.js',
      'app://other/index.html',
      'app://s5w/',
    ])
      expect(windowFile(address, '/out')).toBeUndefined();
  });

  test('another scheme or host is not ours', () => {
    expect(['app://s5w/x', 'other://s5w/x', 'app://s5w.example/', ''].filter(isOwnUrl)).toEqual([
      'app://s5w/x',
    ]);
  });

  test('only web links are opened', () => {
    const links = ['https://files.example/a b', 'file:///a.txt', 'ms-settings:', 'nonsense'];
    expect(links.map(externalUrl)).toEqual(['https://files.example/a%20b', undefined, undefined, undefined]);
  });

  test.each([
    ['DIRECT', null],
    ['PROXY cache:3128; DIRECT', 'http://cache:3128'],
    ['DIRECT;PROXY cache:3128', null],
    ['SOCKS old:1080;HTTPS [::1]:443', 'https://[::1]:443'],
    ['SOCKS5 gate:1080', 'socks5://gate:1080'],
  ])('the proxy for %s', (answer, url) => expect(proxyUrl(answer)).toBe(url));
});
