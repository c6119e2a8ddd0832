import type { Bridge, CommandName, Input, Output } from '../../shared/contract.ts';
import { problem, ProblemError, unwrap, type Problem } from '../../shared/problem.ts';
import { socketTransport } from './socket-transport.ts';
import type { Transport } from './transport.ts';

type Preload = Bridge & Pick<Transport, 'pathOf'>;

declare global {
  interface Window {
    s5w?: Preload;
  }
}

function desktopTransport(preload: Preload): Transport {
  return {
    ...preload,
    spool: async (dropId, relativePath, file) =>
      preload.call('spool.write', { dropId, relativePath, bytes: new Uint8Array(await file.arrayBuffer()) }),
  };
}

export const transport: Transport = window.s5w ? desktopTransport(window.s5w) : socketTransport();

/** Runs a command, and throws its problem if it has one. */
export async function ask<Name extends CommandName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
  return unwrap(await transport.call(name, input));
}

export function problemIn(error: unknown): Problem {
  return error instanceof ProblemError ? error.problem : problem('unexpected', { reason: String(error) });
}

const MOST_IDS_PER_CALL = 1000;

/** Cuts a list into pieces that the contract accepts. */
export function inPieces<Item>(items: Item[]): Item[][] {
  return Array.from({ length: Math.ceil(items.length / MOST_IDS_PER_CALL) }, (_, index) =>
    items.slice(index * MOST_IDS_PER_CALL, (index + 1) * MOST_IDS_PER_CALL),
  );
}
