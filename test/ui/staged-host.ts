import { join } from 'node:path';
import type { BrowserContextOptions } from 'playwright-core';
import type { TestContext } from 'vitest';
import { CONTENT_SECURITY_POLICY } from '../../app/main/service/content-security-policy.ts';
import {
  COMMANDS,
  type AppEvent,
  type AppState,
  type CommandName,
  type Handlers,
} from '../../app/shared/contract.ts';
import { ProblemError } from '../../app/shared/problem.ts';
import type { Summary } from '../../app/shared/summary.ts';
import { FILTER_OF, storedFileOf, type Upload } from '../../app/shared/upload.ts';
import { sha256 } from '../support/files.ts';
import { newPage } from './pages.ts';
import * as data from './staged-data.ts';
import { windowOf } from './window.ts';

const RENDERER = join(import.meta.dirname, '../../out/renderer');
const pageOf = <Item>(items: Item[]) => ({ meta: { current: 1, total: 120, pages: 3 }, data: items });

/**
 * The built window on the desktop's transport, before a host that answers from a script. It holds states still that
 * a real queue passes in a moment or reaches only after half a minute, and it checks each call against the contract.
 */
export async function stagedWindow(context: TestContext, options: BrowserContextOptions = {}) {
  const page = await newPage(context, options);
  const calls: { name: CommandName; input: unknown }[] = [];
  let state = data.appState();
  let rows = data.uploads;
  let summary = data.summaryOf(rows);
  const emit = (event: AppEvent) =>
    page.evaluate((detail) => void dispatchEvent(new CustomEvent('staged', { detail })), event);
  const setState = (change: Partial<AppState>) =>
    emit({ type: 'state', state: (state = { ...state, ...change }) });
  const link = {
    id: 1,
    url: 'https://files.example.com/t/1',
    expiresAt: '2099-01-01T10:00:00Z',
    revocable: true,
    maxDownloads: 5,
    downloads: 2,
    revoked: false,
    file: { id: '', name: '' },
  };

  const answers: Partial<Handlers<typeof COMMANDS>> = {
    'host.info': () => ({ kind: 'desktop', platform: 'win32', version: '1.2.3', canStartAtLogin: true }),
    'host.pick': () => ['/home/me/picked'],
    'app.state': () => state,
    'settings.update': (change) =>
      setState({ settings: { ...state.settings, ...change } }).then(() => state.settings),
    'connections.refresh': () => state.connections[0]!,
    'connections.save': () => Promise.reject(new ProblemError('plain-http', { host: 'files.example.com' })),
    'queue.summary': () => summary,
    'queue.measure': () => ({ files: 1, bytes: 1, complete: true }),
    'queue.list': ({ filter = 'all', search = '' }) => {
      const found = rows.filter(
        (row) => ['all', FILTER_OF[row.state.kind]].includes(filter) && row.name.includes(search),
      );
      return { ids: found.map(({ id }) => id), groupIds: found.map(({ groupId }) => groupId ?? 0) };
    },
    'queue.get': ({ ids }) => rows.filter(({ id }) => ids.includes(id)),
    'queue.groups': () => [data.group],
    'queue.details': ({ id }) => {
      const upload = rows.find((row) => row.id === id)!;
      const log = ['Started', 'POST /v1/files was not answered'].map((message) => ({
        at: upload.addedAt,
        message,
      }));
      return { upload, sha256: sha256('same.jpg'), sessionId: null, log };
    },
    'folders.get': ({ name }) => data.folder(name, name === 'Site', name === 'Site' ? 2 : 0),
    'folders.list': () =>
      pageOf([data.folder('Backups'), data.folder('Shoots'), data.folder('Site', true, 2)]),
    'files.list': () => pageOf(data.uploads.flatMap((upload) => storedFileOf(upload.state) ?? [])),
    'links.list': () => [link, { ...link, id: 2, revoked: true, maxDownloads: null }],
    'links.create': ({ fileIds }) =>
      fileIds.map((fileId) => ({ fileId, name: '', mime: '', url: link.url, signed: link })),
    'spool.write': ({ relativePath }) => ({ path: `/spool/${relativePath}` }),
  };

  await page.exposeFunction('stagedCall', async (name: CommandName, sent: unknown) => {
    const input = COMMANDS[name].input.parse(sent);
    calls.push({ name, input });
    try {
      return { ok: true, value: await answers[name]?.(input as never) };
    } catch (error) {
      return { ok: false, problem: (error as ProblemError).problem };
    }
  });
  await page.addInitScript(() => {
    (window as any).s5w = {
      call: (name: string, input: unknown) => (window as any).stagedCall(name, input),
      subscribe: (listener: (event: unknown) => void) =>
        addEventListener('staged', (event) => listener((event as CustomEvent).detail)),
      pathOf: (file: File) => (file.name === 'image.png' ? '' : `/dropped/${file.name}`),
    };
  });
  await page.route('**', (route) =>
    route.fulfill({
      path: join(RENDERER, new URL(route.request().url()).pathname),
      headers: { 'content-security-policy': CONTENT_SECURITY_POLICY },
    }),
  );
  await page.goto('http://localhost/index.html');
  await page.getByRole('treegrid').waitFor();

  return {
    ...windowOf(page),
    answers,
    emit,
    setState,
    called: (name: CommandName) => calls.filter((call) => call.name === name).map(({ input }) => input),
    setQueue: (next: Upload[], more: Partial<Summary> = {}) => {
      rows = next;
      summary = data.summaryOf(rows, more);
      return emit({ type: 'queue', uploads: rows, groups: [], summary });
    },
  };
}
