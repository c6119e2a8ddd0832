import type { ContenderName, Measurement } from './measure.ts';

export type RunName = ContenderName | 'baseline';
export type Runs = Partial<Record<RunName, Measurement>>;

/** Two runs that both fill the link differ by about this much. */
const LEVEL = 0.98;
const ROUTES_WITH_CONTENT = ['POST /v1/files', 'PATCH /v1/uploads/*'];

export interface Floor {
  label: string;
  /** The runs besides `s5w` that `value` reads. */
  needs: RunName[];
  value(runs: Required<Runs>): number;
  bound: 'at least' | 'at most' | 'under';
  limit: number;
}

export interface Verdict extends Pick<Floor, 'label' | 'bound' | 'limit'> {
  value?: number;
  /** `unjudged` when a run that it needs was left out or failed. */
  outcome: 'met' | 'missed' | 'unjudged';
}

export function judge(floor: Floor, runs: Runs): Verdict {
  const { label, bound, limit, needs } = floor;
  if (!runs.s5w || needs.some((name) => !runs[name])) return { label, bound, limit, outcome: 'unjudged' };
  const value = floor.value(runs as Required<Runs>);
  const holds = { 'at least': value >= limit, 'at most': value <= limit, under: value < limit }[bound];
  return { label, bound, limit, value, outcome: holds ? 'met' : 'missed' };
}

function floor(
  label: string,
  bound: Floor['bound'],
  limit: number,
  value: Floor['value'],
  needs: RunName[] = [],
): Floor {
  return { label, bound, limit, value, needs };
}

export function fasterThan(peer: ContenderName, times: number): Floor {
  return floor(`speed over ${peer}`, 'at least', times, (runs) => runs[peer].seconds / runs.s5w.seconds, [
    peer,
  ]);
}

export function levelWithBestPeer(peers: ContenderName[]): Floor {
  const value: Floor['value'] = (runs) =>
    Math.min(...peers.map((peer) => runs[peer].seconds)) / runs.s5w.seconds;
  return floor('speed over the best peer', 'at least', LEVEL, value, peers);
}

export function shareOfLink(percent: number): Floor {
  return floor("% of the link's rate", 'at least', percent, ({ s5w }) => s5w.linkShare! * 100);
}

export function fasterThanBefore(times: number): Floor {
  return floor(
    'speed over the first upload',
    'at least',
    times,
    ({ s5w }) => s5w.firstSeconds! / s5w.seconds,
  );
}

export function noContentSent(): Floor {
  return floor("requests with a file's bytes", 'at most', 0, ({ s5w }) =>
    ROUTES_WITH_CONTENT.reduce((sum, route) => sum + (s5w.server!.requests![route] ?? 0), 0),
  );
}

export function perFileGrowth(times: number): Floor {
  const perFile = ({ seconds, files }: Measurement): number => seconds / files;
  const value: Floor['value'] = ({ s5w, baseline }) => perFile(s5w) / perFile(baseline);
  return floor('time per file over the baseline', 'at most', times, value, ['baseline']);
}

export function secondsUnder(limit: number): Floor {
  return floor('seconds', 'under', limit, ({ s5w }) => s5w.seconds);
}

export function memoryUnder(mebibytes: number): Floor {
  return floor('peak MiB', 'under', mebibytes, (runs) =>
    Math.max(...[runs.s5w, runs.stdin, runs.library].filter(Boolean).map((run) => run.peakMib!)),
  );
}
