import { test as plainTest } from 'vitest';
import { S5wClient, type S5wConfig } from '../../app/main/library/index.ts';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { MIB, seededBytes, sha256 } from '../support/files.ts';
import { startTestServer } from '../support/server.ts';

export const CHUNK = 8 * MIB;
/** Three chunks. */
export const CONTENT = seededBytes(2 * CHUNK + 1000);
export const HASH = sha256(CONTENT);
export const PLACE = { folder: 'inbox', name: 'a.bin' };
export const ALWAYS = { times: Infinity };

/** The error with which a call fails. */
export const failureOf = (call: Promise<unknown>): Promise<any> =>
  call.then(
    () => Promise.reject(new Error('the call succeeded')),
    (error) => error,
  );

async function startBucket() {
  const server = await startTestServer();
  await server.createFolder(PLACE.folder);
  const proxy = await startFaultProxy(server.url);
  const log: string[] = [];
  const at = (level: string) => (message: string) => log.push(`${level} ${message}`);
  const logger = { debug: at('debug'), warn: at('warn'), error: at('error') };
  // One connection keeps the order of requests the same on a busy machine.
  const client = (config: Partial<S5wConfig> = {}) =>
    new S5wClient({ url: proxy.url, token: server.token, logger, connections: 1, ...config });
  return {
    server,
    proxy,
    log,
    client,
    s5w: client(),
    /** The requests so far, such as `['start', 'chunk 0', 'chunk 8']`, with offsets in MiB. */
    trace: () =>
      proxy.log.map(({ kind, offset }) => (offset === undefined ? kind : `${kind} ${offset / MIB}`)),
    /** The log without its request lines, and with ids replaced. */
    events: () =>
      log
        .filter((line) => !line.includes(' /v1/'))
        .map((line) => line.replace(/[0-9a-f-]{36}/, 'ID').replace(/file \w{16}/, 'file FILE')),
    hashes: async () => (await server.files()).map(({ content }) => content.hash),
  };
}

export const test = plainTest.extend<{ bucket: Awaited<ReturnType<typeof startBucket>> }>({
  bucket: async ({ task: _ }, use) => {
    const bucket = await startBucket();
    await use(bucket);
    await bucket.proxy.close();
    await bucket.server.close();
  },
}).concurrent;
