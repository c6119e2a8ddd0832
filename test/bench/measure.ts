import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { tempFolder } from '../support/files.ts';
import { requireArrival, type Input } from './inputs.ts';
import type { LinkModel } from './link.ts';
import { program, startOwn, timeProcess, type Command, type Usage } from './processes.ts';
import type { Traffic } from './relay.ts';
import {
  FOLDER,
  rclone,
  startNginx,
  startS5w,
  startTus,
  startWebdav,
  type Server,
  type ServerReport,
} from './servers.ts';

const S5W = join(import.meta.dirname, '../../bin/s5w.js');

interface Contender {
  startServer(directory: string): Promise<Server>;
  command(input: Input, url: string): Command;
  readsStdin?: boolean;
}

const s5wUpload = (...args: string[]): Command => [
  process.execPath,
  S5W,
  'upload',
  ...args,
  '--folder',
  FOLDER,
];
const ownClient =
  (name: string) =>
  ({ directory }: Input): Command => [process.execPath, program(name), directory, FOLDER];

export const CONTENDERS = {
  s5w: {
    startServer: startS5w,
    command: ({ paths, directory }) => s5wUpload(paths.length === 1 ? paths[0]! : directory),
  },
  stdin: {
    startServer: startS5w,
    command: ({ bytes }) => s5wUpload('-', '--name', 'piped.bin', '--size', String(bytes)),
    readsStdin: true,
  },
  library: { startServer: startS5w, command: ownClient('library.ts') },
  serial: { startServer: startS5w, command: ownClient('serial-loop.ts') },
  tus: { startServer: startTus, command: ownClient('tus-client.ts') },
  rclone: {
    startServer: startWebdav,
    command: ({ directory }, url) => rclone('copy', directory, `:webdav:${FOLDER}`, '--webdav-url', url),
  },
} satisfies Record<string, Contender>;

export type ContenderName = keyof typeof CONTENDERS;
export const PEERS: ContenderName[] = ['serial', 'tus', 'rclone'];

export interface Setting {
  /** Without one, the client talks to its server directly. */
  link?: LinkModel;
  https?: boolean;
  /** Times a second run of the same command, with the server and the state that the first one left. */
  again?: boolean;
  /** A folder for the CPU profiles of our own processes. */
  profile?: string;
}

export interface Measurement extends Usage {
  files: number;
  bytes: number;
  /** Of the link's rate, by the files' bytes alone. */
  linkShare?: number;
  firstSeconds?: number;
  server?: ServerReport;
  relay?: Traffic & { cpuSeconds: number };
}

/** What each counter, however deeply nested, has gained. */
function since<Counters extends object>(before: Counters | undefined, after: Counters): Counters {
  const gains = Object.entries(after).map(([name, value]) => {
    const earlier = (before as Record<string, any> | undefined)?.[name];
    return [name, typeof value === 'number' ? value - (earlier ?? 0) : since(earlier, value)];
  });
  return Object.fromEntries(gains);
}

/** One upload to a new, empty server, from a new state folder. Throws unless exactly the input has arrived. */
export async function measure(name: ContenderName, input: Input, setting: Setting): Promise<Measurement> {
  const contender: Contender = CONTENDERS[name];
  const { link, https, again, profile } = setting;
  await using cleanup = new AsyncDisposableStack();
  const scratch = cleanup.adopt(tempFolder(), (path) => rm(path, { recursive: true }));
  const stopping = <Started extends { stop(): Promise<void> }>(started: Started): Started =>
    cleanup.adopt(started, () => started.stop());

  const data = join(scratch, 'data');
  mkdirSync(data);
  const server = stopping(await contender.startServer(data));
  const nginx = https ? stopping(await startNginx(server.port, scratch)) : undefined;
  const front = nginx ?? server;
  const relay =
    link && stopping(await startOwn<Traffic>('relay.ts', String(front.port), JSON.stringify(link)));

  const url = `${https ? 'https' : 'http'}://127.0.0.1:${(relay ?? front).port}`;
  const env = {
    S5W_URL: url,
    S5W_TOKEN: server.token,
    S5W_STATE_DIR: join(scratch, 'state'),
    NODE_EXTRA_CA_CERTS: nginx?.certificate,
    RCLONE_CA_CERT: nginx?.certificate,
  };
  const command = contender.command(input, url);
  if (profile && !PEERS.includes(name)) command.splice(1, 0, '--cpu-prof', '--cpu-prof-dir', profile);
  const run = (): Promise<Usage> =>
    timeProcess(command, env, contender.readsStdin ? input.paths[0] : undefined);

  const first = again ? await run() : undefined;
  const [serverBefore, relayBefore] = [await server.report?.(), await relay?.report()];
  const usage = await run();
  const [serverAfter, relayAfter] = [await server.report?.(), await relay?.report()];
  requireArrival(input.hashes, await server.arrived());

  return {
    ...usage,
    files: input.paths.length,
    bytes: input.bytes,
    linkShare: link && !again ? (input.bytes * 8) / usage.seconds / link.bitsPerSecond : undefined,
    firstSeconds: first?.seconds,
    server: serverAfter && since(serverBefore, serverAfter),
    relay: relayAfter && { ...since(relayBefore, relayAfter), mostConnections: relayAfter.mostConnections },
  };
}
