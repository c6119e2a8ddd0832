import { MIB } from '../support/files.ts';
import type { Verdict } from './floors.ts';
import type { Measurement } from './measure.ts';
import type { Row } from './rows.ts';

export function headingOf({ name, title, link, https }: Row): string {
  const path = [
    link ? `${link.roundTripMs} ms, ${link.bitsPerSecond / 1e6} Mbit/s` : 'loopback',
    link?.resetEveryBytes && `a reset every ${link.resetEveryBytes / MIB} MiB`,
    https && 'HTTPS through nginx',
  ];
  return `${name}: ${title} (${path.filter(Boolean).join(', ')})`;
}

export function runLine(name: string, run: Measurement, ours: Measurement | undefined): string {
  const { seconds, bytes, linkShare, firstSeconds, peakMib, cpuSeconds, server, relay } = run;
  const requests = Object.values(server?.requests ?? {}).reduce((sum, count) => sum + count, 0);
  const cpu = Object.entries({ client: cpuSeconds, server: server?.cpuSeconds, relay: relay?.cpuSeconds })
    .filter(([, used]) => used !== undefined)
    .map(([who, used]) => `${who} ${used!.toFixed(1)}`);
  const facts = [
    ours && ours !== run && ours.bytes === bytes && `${(seconds / ours.seconds).toFixed(2)}× the time of s5w`,
    firstSeconds
      ? `first ${firstSeconds.toFixed(2)} s`
      : `${((bytes * 8) / seconds / 1e6).toFixed(1)} Mbit/s`,
    linkShare && `${(linkShare * 100).toFixed(1)}% of the link`,
    peakMib && `peak ${peakMib.toFixed(0)} MiB`,
    cpu.length > 0 && `CPU s: ${cpu.join(', ')}`,
    requests && `${requests} requests`,
    relay && `${relay.connections} connections, ${relay.mostConnections} at once`,
    relay && `${(relay.bytesUp / MIB).toFixed(2)} MiB up`,
    relay?.resets && `${relay.resets} resets`,
  ];
  return `  ${name.padEnd(9)}${seconds.toFixed(2).padStart(7)} s  ${facts.filter(Boolean).join(' | ')}`;
}

export function verdictLine({ label, bound, limit, value, outcome }: Verdict): string {
  const shown = value === undefined ? 'not measured' : Number(value.toPrecision(4));
  return `  ${(outcome === 'missed' ? 'MISSED' : outcome).padEnd(9)}${label}: ${shown} (${bound} ${limit})`;
}
