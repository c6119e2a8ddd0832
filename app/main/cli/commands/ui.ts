import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import manifest from '../../../../package.json' with { type: 'json' };
import type { Handlers, HOST_COMMANDS } from '../../../shared/contract.ts';
import type { Service } from '../../service/service-port.ts';
import { browse } from '../browser-host/browse.ts';
import { startBrowserHost } from '../browser-host/server.ts';
import { refuse } from '../causes.ts';
import { EXIT, untilStopped, type Context } from '../context.ts';
import { explainFailedStart } from '../listening.ts';
import { withSession, type ConnectionOptions } from '../session.ts';

function desktopOnly(): never {
  refuse('Only the desktop app can do that.');
}

function hostCommands(stateDirectory: string, service: Promise<Service>): Handlers<typeof HOST_COMMANDS> {
  const { version } = manifest;
  return {
    'host.info': () => ({ kind: 'browser', platform: process.platform, version, canStartAtLogin: false }),
    'host.browse': ({ path }) => browse(path),
    'host.pick': desktopOnly,
    'host.copyText': desktopOnly,
    'host.saveDiagnostics': async () => {
      const path = join(stateDirectory, 'diagnostics.txt');
      await writeFile(path, await (await service).diagnostics({ app: version }), { mode: 0o600 });
      return { path };
    },
  };
}

export function ui(context: Context, options: ConnectionOptions & { port?: number }): Promise<number> {
  const { output, rendererDirectory, stateDirectory, signal } = context;
  if (!existsSync(join(rendererDirectory, 'index.html')))
    output.note('The window is not built. Run npm run build.');
  const started = Promise.withResolvers<Service>();
  const host = hostCommands(stateDirectory, started.promise);
  const needs = { queue: { name: 'ui', runs: 'all' }, interactive: true, host } as const;
  return withSession(context, options, needs, async ({ service }) => {
    started.resolve(service);
    const server = await startBrowserHost(service, { port: options.port ?? 0, rendererDirectory }).catch(
      explainFailedStart,
    );
    output.result({ url: server.link }, `Open ${server.link}`);
    output.text('Whoever has this link can read your files through it. Ctrl-C stops; the queue is kept.');
    await untilStopped(signal);
    await server.close();
    return EXIT.ok;
  });
}
