import { release } from 'node:os';
import type { AppState } from '../../shared/contract.ts';
import type { Summary } from '../../shared/summary.ts';
import { withoutSecrets } from './log-file.ts';

export function formatDiagnostics(
  versions: Record<string, string | undefined>,
  state: AppState,
  queue: Summary | undefined,
  log: string,
): string {
  const system = `${process.platform} ${release()} ${process.arch}`;
  const facts = { versions: { ...versions, node: process.versions.node, system }, ...state, queue };
  const heading = `S5W Uploader diagnostics, ${new Date().toISOString()}`;
  return withoutSecrets(`${heading}\n\n${JSON.stringify(facts, undefined, 2)}\n\nLog\n\n${log}`);
}
