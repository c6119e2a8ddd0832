import { KIB, MIB } from '../support/files.ts';
import {
  fasterThan,
  fasterThanBefore,
  noContentSent,
  levelWithBestPeer,
  memoryUnder,
  perFileGrowth,
  secondsUnder,
  shareOfLink,
  type Floor,
} from './floors.ts';
import type { Group } from './inputs.ts';
import type { LinkModel } from './link.ts';
import { PEERS, type ContenderName, type Setting } from './measure.ts';

export interface Row extends Omit<Setting, 'profile'> {
  name: string;
  title: string;
  work: Group[];
  /** Run beside `s5w`. */
  others: ContenderName[];
  /** Run last and at the same time, each on its own link and server: they wait for minutes and use little CPU. */
  together?: ContenderName[];
  /** `s5w` is also timed on this work, as the run named `baseline`. */
  baseline?: Group[];
  /** Of this many runs, the one with the median time counts. */
  repeats?: number;
  floors: Floor[];
}

const link = (roundTripMs: number, megabits: number): LinkModel => ({
  roundTripMs,
  bitsPerSecond: megabits * 1e6,
});
const FAR = link(80, 1000);

const large = (count: number, mebibytes: number): Group => ({ count, size: mebibytes * MIB });
const small = (count: number): Group => ({ count, size: 2000, upTo: 60_000 });
const tiny = (count: number): Group => ({ count, size: KIB, upTo: 4 * KIB });

const MEMORY = memoryUnder(250);

export const MAIN_ROWS: Row[] = [
  {
    name: 'one',
    title: 'one small file, median of 5',
    work: [{ count: 1, size: 30_000 }],
    others: [],
    repeats: 5,
    floors: [secondsUnder(0.5), MEMORY],
  },
  {
    name: 'large',
    title: 'one file of 768 MiB',
    work: [large(1, 768)],
    link: FAR,
    others: PEERS,
    floors: [fasterThan('serial', 3.5), fasterThan('tus', 2.75), fasterThan('rclone', 2.75), MEMORY],
  },
  {
    name: 'small',
    title: '1,500 files of 2–60 KB',
    work: [small(1500)],
    link: FAR,
    others: ['tus'],
    together: ['serial', 'rclone'],
    floors: [fasterThan('serial', 30), fasterThan('tus', 3), fasterThan('rclone', 3), MEMORY],
  },
  {
    name: 'mixed',
    title: '40 MiB + 10 × 3 MiB + 400 files of 2–60 KB',
    work: [large(1, 40), large(10, 3), small(400)],
    link: link(30, 50),
    others: PEERS,
    floors: [shareOfLink(93), fasterThan('serial', 1.5), levelWithBestPeer(PEERS), MEMORY],
  },
  {
    name: 'loopback',
    title: 'one file of 2 GiB, median of 3',
    work: [large(1, 2048)],
    others: ['serial'],
    // Whichever client goes first, its server spends up to a second more in the kernel.
    repeats: 3,
    floors: [fasterThan('serial', 1), MEMORY],
  },
  {
    name: 'again',
    title: 'the 1,500 files again, unchanged',
    work: [small(1500)],
    link: FAR,
    again: true,
    others: [],
    floors: [fasterThanBefore(3), noContentSent(), MEMORY],
  },
  {
    name: 'many',
    title: '100,000 files of 1–4 KiB, with 10,000 as the baseline',
    work: [tiny(100_000)],
    baseline: [tiny(10_000)],
    others: [],
    floors: [perFileGrowth(1.3), memoryUnder(400)],
  },
];

const extra = (name: string, title: string, work: Group[], rest?: Partial<Row>): Row => ({
  name,
  title,
  work,
  link: FAR,
  others: PEERS,
  floors: [MEMORY],
  ...rest,
});

/** Work that has no floor for its speed. */
export const EXTRA_ROWS: Row[] = [
  extra('5mib', '300 files of 5 MiB', [large(300, 5)]),
  extra('100mib', '20 files of 100 MiB', [large(20, 100)]),
  extra('300ms', '256 MiB + 200 files of 2–60 KB', [large(1, 256), small(200)], { link: link(300, 1000) }),
  extra('2mbit', '5 MiB + 60 files of 2–60 KB', [large(1, 5), small(60)], { link: link(80, 2) }),
  extra(
    'resets',
    '8 × 40 MiB + 20 × 5 MiB + 200 files of 2–60 KB',
    [large(8, 40), large(20, 5), small(200)],
    {
      link: { ...FAR, resetEveryBytes: 64 * MIB },
      // The serial loop never repeats a single request, so it could not finish.
      others: ['tus', 'rclone'],
    },
  ),
  extra('https', '768 MiB + 300 files of 2–60 KB', [large(1, 768), small(300)], { https: true }),
  extra('stdin', '768 MiB from a pipe', [large(1, 768)], { others: ['stdin'] }),
  extra('library', '768 MiB through the library', [large(1, 768)], { others: ['library'] }),
];
