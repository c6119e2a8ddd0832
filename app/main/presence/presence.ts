import { isDeepStrictEqual } from 'node:util';
import type { AppEvent, Bridge, CommandName, Input, Output } from '../../shared/contract.ts';
import { unwrap } from '../../shared/problem.ts';
import type { Settings } from '../../shared/settings.ts';
import type { Summary } from '../../shared/summary.ts';
import type { Upload } from '../../shared/upload.ts';
import { Announcer, type Announcement } from './announcer.ts';
import { applicationMenu, trayMenu, type Intent, type MenuEntry, type WindowRequest } from './menus.ts';
import { bytesAreMoving, statusOf, type TaskbarProgress, type TrayState } from './status.ts';
import { textsFor, type Texts } from './texts.ts';

/** All that the app shows outside its window. */
export interface Appearance {
  theme: Settings['theme'];
  applicationMenu: MenuEntry[];
  trayState: TrayState;
  trayTooltip: string;
  trayMenu: MenuEntry[];
  progress: TaskbarProgress;
  keepAwake: boolean;
}

/** What the operating system does for us. */
export interface Desktop {
  platform: string;
  locale: string;
  /** Each is called only when its value has changed. */
  apply: { [Part in keyof Appearance]: (value: Appearance[Part]) => void };
  showWindow(request?: WindowRequest): void;
  notify(text: { title: string; body: string }, onClick: () => void): void;
  setStartAtLogin(start: boolean): Promise<void>;
  /** Changes when the machine joins or leaves a network. */
  network(): string;
}

const REDRAW_MS = 1000;
const NETWORK_CHECK_MS = 1000;
const RECENT_UPLOADS = 5;

/** Keeps the tray, menus, taskbar and notifications in step with the queue. An idle one holds no timer. */
export class Presence {
  readonly #service: Bridge;
  readonly #desktop: Desktop;
  readonly #onError: (error: unknown) => void;
  readonly #announcer = new Announcer();
  readonly #shown: Partial<Appearance> = {};
  #settings: Settings | undefined;
  #summary: Summary | undefined;
  #recent: Upload[] = [];
  #redrawTimer: NodeJS.Timeout | undefined;
  #networkTimer: NodeJS.Timeout | undefined;
  #unsubscribe: (() => void) | undefined;

  constructor(service: Bridge, desktop: Desktop, onError: (error: unknown) => void) {
    this.#service = service;
    this.#desktop = desktop;
    this.#onError = onError;
  }

  get settings(): Settings | undefined {
    return this.#settings;
  }

  get texts(): Texts {
    return textsFor(this.#settings?.language ?? 'system', this.#desktop.locale);
  }

  /** Resolves once the theme and the menu are set. The tray's contents follow when the queue has opened. */
  async start(): Promise<void> {
    this.#unsubscribe = this.#service.subscribe((event) => this.#hear(event));
    this.#adopt((await this.#ask('app.state', {})).settings);
    this.#loadQueue().catch(this.#onError);
  }

  stop(): void {
    this.#unsubscribe?.();
    this.#unsubscribe = undefined;
    clearTimeout(this.#redrawTimer);
    clearInterval(this.#networkTimer);
  }

  act(intent: Intent): void {
    if (intent.type === 'pause-all') this.#tell('settings.update', { paused: intent.paused });
    else if (intent.type === 'save-diagnostics') this.#tell('host.saveDiagnostics', {});
    else this.#desktop.showWindow(intent.type === 'show' ? undefined : intent);
  }

  /** Ends every back-off, for when the machine has woken or joined a network. */
  wake(): void {
    this.#tell('queue.wake', {});
  }

  async #ask<Name extends CommandName>(name: Name, input: Input<Name>): Promise<Output<Name>> {
    return unwrap(await this.#service.call(name, input));
  }

  #tell<Name extends CommandName>(name: Name, input: Input<Name>): void {
    this.#ask(name, input).catch(this.#onError);
  }

  async #loadQueue(): Promise<void> {
    const summary = await this.#ask('queue.summary', {});
    if (!this.#summary) this.#follow(summary);
    const { ids } = await this.#ask('queue.list', { filter: 'done' });
    // The list also holds skipped and cancelled rows, so read more than are shown.
    const uploads = await this.#ask('queue.get', { ids: ids.slice(-20 * RECENT_UPLOADS) });
    this.#recent = [];
    this.#remember(uploads);
    this.#redraw();
  }

  #hear(event: AppEvent): void {
    if (event.type === 'state') this.#adopt(event.state.settings);
    if (event.type === 'links-ready') this.#tell('host.copyText', { text: event.text });
    if (event.type === 'queue') {
      const historyShrank = event.summary.counts.done < (this.#summary?.counts.done ?? 0);
      this.#remember(event.uploads);
      this.#follow(event.summary);
      if (historyShrank) this.#loadQueue().catch(this.#onError);
    }
    if (event.type === 'queue' || event.type === 'batch-finished') {
      for (const news of this.#announcer.hear(event, this.texts, Date.now())) this.#announce(news);
    }
  }

  #announce({ title, body, view }: Announcement): void {
    if (this.#settings?.notifications === false) return;
    const showFirstRow = async (): Promise<void> => {
      this.#desktop.showWindow();
      const [id] = (await this.#ask('queue.list', view)).ids;
      if (id !== undefined) this.act({ type: 'show-upload', id });
    };
    this.#desktop.notify({ title, body }, () => void showFirstRow().catch(this.#onError));
  }

  #adopt(settings: Settings): void {
    // Only on a change, so that an entry which the user turned off in the system's settings stays off.
    if (this.#settings && this.#settings.startAtLogin !== settings.startAtLogin)
      this.#desktop.setStartAtLogin(settings.startAtLogin).catch(this.#onError);
    this.#settings = settings;
    this.#redraw();
  }

  #remember(uploads: Upload[]): void {
    const latest = new Map([...this.#recent, ...uploads].map((upload) => [upload.id, upload]));
    this.#recent = [...latest.values()]
      .filter(({ state }) => state.kind === 'done')
      .sort((a, b) => (b.finishedAt ?? 0) - (a.finishedAt ?? 0) || b.id - a.id)
      .slice(0, RECENT_UPLOADS);
  }

  #follow(summary: Summary): void {
    const activityChanged = summary.activity !== this.#summary?.activity;
    this.#summary = summary;
    this.#watchNetwork(summary.activity === 'working');
    if (activityChanged) this.#redraw();
    else this.#redrawTimer ??= setTimeout(() => this.#redraw(), REDRAW_MS);
  }

  /** The main process gets no event for a change of network, so it looks while there is work. */
  #watchNetwork(wanted: boolean): void {
    if (!wanted) {
      clearInterval(this.#networkTimer);
      this.#networkTimer = undefined;
    } else if (!this.#networkTimer) {
      let last = this.#desktop.network();
      this.#networkTimer = setInterval(() => {
        const network = this.#desktop.network();
        if (network !== last) this.wake();
        last = network;
      }, NETWORK_CHECK_MS);
    }
  }

  #redraw(): void {
    clearTimeout(this.#redrawTimer);
    this.#redrawTimer = undefined;
    if (!this.#settings || !this.#unsubscribe) return;
    const { texts } = this;
    const { theme, paused } = this.#settings;
    this.#set('theme', theme);
    this.#set('applicationMenu', applicationMenu(texts, this.#desktop.platform, paused));

    const status = this.#summary && statusOf(this.#summary, texts);
    const headline = status?.headline ?? 'S5W Uploader';
    this.#set('trayMenu', trayMenu(texts, { headline, paused, recent: this.#recent }));
    if (!this.#summary || !status) return;
    this.#set('trayState', status.state);
    this.#set('trayTooltip', status.tooltip);
    this.#set('progress', status.progress);
    this.#set('keepAwake', bytesAreMoving(this.#summary, Date.now()));
  }

  #set<Part extends keyof Appearance>(part: Part, value: Appearance[Part]): void {
    if (isDeepStrictEqual(this.#shown[part], value)) return;
    this.#shown[part] = value;
    this.#desktop.apply[part](value);
  }
}
