import { join, resolve } from 'node:path';
import { startLocalServer, type LocalServer } from '../../local-server/index.ts';
import { EXIT, untilStopped, type Context } from '../context.ts';
import { explainFailedStart } from '../listening.ts';

/** The same port each time keeps a saved login working. */
const USUAL_PORT = 9090;

export interface ServeOptions {
  port?: number;
  dir?: string;
  token?: string;
  quota?: number;
}

export async function serve(
  { output, signal, stateDirectory }: Context,
  options: ServeOptions,
): Promise<number> {
  const directory = resolve(options.dir ?? join(stateDirectory, 'server'));
  const start = (port: number): Promise<LocalServer> =>
    startLocalServer({ directory, port, token: options.token, quotaBytes: options.quota });
  const server = await start(options.port ?? USUAL_PORT)
    .catch((error: NodeJS.ErrnoException) => {
      if (options.port !== undefined || error.code !== 'EADDRINUSE') throw error;
      return start(0);
    })
    .catch(explainFailedStart);
  const { url, token, bucketId } = server;
  output.result({ url, token, bucketId, directory }, `Serving ${directory} at ${url}. Ctrl-C stops it.`);
  output.text('To use it from another terminal:');
  output.text(`  export S5W_URL=${url} S5W_TOKEN=${token}`);
  await untilStopped(signal);
  await server.close();
  return EXIT.ok;
}
