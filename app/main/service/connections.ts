import { hash } from 'node:crypto';
import type { Input } from '../../shared/contract.ts';
import { FULL_ACCESS, type BucketCheck } from '../../shared/entities.ts';
import { problem, ProblemError } from '../../shared/problem.ts';
import type { Connection, Settings } from '../../shared/settings.ts';
import type { Destination } from '../../shared/upload.ts';
import { problemOf } from '../pipeline/classify.ts';
import { addressOf, type AccessResolver } from './access.ts';
import type { SavedConnection } from './settings-format.ts';
import type { SettingsStore } from './settings-store.ts';
import type { WorkerHost } from './worker-host.ts';

const BUILT_IN_ID = 'built-in';

type Status = Pick<Connection, 'check' | 'problem'>;

/** The same bucket gets the same id, so uploads find their connection again after it is removed and added anew. */
function idFor(address: string, check: BucketCheck): string {
  return hash('sha256', `${address} ${check.bucket.id}`).slice(0, 12);
}

/** What the user chose or agreed to in one bucket does not hold for another. */
function forgetDestinations(settings: Settings, connectionId: string): void {
  if (settings.destination?.connectionId === connectionId) settings.destination = null;
  settings.approvedPublic = settings.approvedPublic.filter((place) => place.connectionId !== connectionId);
}

export class Connections {
  readonly #store: SettingsStore;
  readonly #access: AccessResolver;
  readonly #worker: WorkerHost;
  readonly #onChange: () => void;
  readonly #statuses = new Map<string, Status>();
  /** The latest check of each connection. An older one that ends later must not overwrite it. */
  readonly #latestChecks = new Map<string, symbol>();

  constructor(store: SettingsStore, access: AccessResolver, worker: WorkerHost, onChange: () => void) {
    this.#store = store;
    this.#access = access;
    this.#worker = worker;
    this.#onChange = onChange;
  }

  list(): Connection[] {
    return this.#access.all().map((connection) => this.#view(connection));
  }

  async save(input: Input<'connections.save'>): Promise<Connection> {
    const address = addressOf(input.address);
    const earlier = input.id === undefined ? undefined : this.#access.saved(input.id);
    const sameServer = earlier?.address === address ? earlier : undefined;
    const allowPlainHttp = input.allowPlainHttp ?? sameServer?.allowPlainHttp ?? false;
    const typed =
      input.token.trim() === '' && sameServer ? await this.#access.tokens.of(sameServer) : input.token;
    const access = await this.#access.through(address, typed, allowPlainHttp);
    const check = await this.#worker.call('check', access);
    if (check.access.id < FULL_ACCESS) throw new ProblemError('token-read-only');

    const id = input.id ?? idFor(address, check);
    const tokenStorage = input.tokenStorage ?? this.#access.saved(id)?.tokenStorage ?? 'keychain';
    const connection: SavedConnection = {
      id,
      label: input.label?.trim() ?? sameServer?.label ?? '',
      address,
      builtIn: sameServer?.builtIn ?? false,
      allowPlainHttp,
      tokenStorage,
      token: await this.#access.tokens.seal(access.token, tokenStorage),
      check,
    };
    await this.#put(connection);
    this.#access.tokens.remember(connection, access.token);
    if (this.#access.override?.id === id) this.#access.override = undefined;
    this.#latestChecks.delete(id);
    this.#setStatus(id, { check, problem: null });
    await this.tellWorkerOfChanges();
    return this.#view(connection);
  }

  async useBuiltIn(): Promise<Connection> {
    if (!this.#access.saved(BUILT_IN_ID)) {
      const server = await this.#access.builtIn.start(undefined);
      if (!server) {
        throw new ProblemError('invalid-input', {
          reason: 'Another S5W Uploader still runs the built-in server. Close it and try again.',
        });
      }
      await this.#put({
        id: BUILT_IN_ID,
        label: '',
        address: server.url,
        builtIn: true,
        allowPlainHttp: false,
        tokenStorage: 'file',
        token: server.token,
        check: null,
      });
    }
    return this.refresh(BUILT_IN_ID);
  }

  /** A check that fails is no failure of this call: it shows as the connection's `problem`. */
  async refresh(id: string): Promise<Connection> {
    const before = this.#view(this.#access.find(id));
    const ticket = Symbol();
    this.#latestChecks.set(id, ticket);
    await this.tellWorkerOfChanges();
    const status = await this.#worker.call('check', id).then(
      (check): Status => ({
        check,
        problem: check.access.id < FULL_ACCESS ? problem('token-read-only') : null,
      }),
      (error: unknown): Status => ({ check: before.check, problem: problemOf(error) }),
    );
    if (this.#latestChecks.get(id) === ticket) this.#setStatus(id, status);
    return { ...this.#view(this.#access.find(id)), ...status };
  }

  refreshInBackground(id: string): void {
    this.refresh(id).catch(() => {});
  }

  /** The bucket that the token in use led to when it was last checked. */
  bucketIdOf(id: string): string | undefined {
    return this.list().find((connection) => connection.id === id)?.check?.bucket.id;
  }

  hasProblem(id: string): boolean {
    return Boolean(this.#statuses.get(id)?.problem);
  }

  async remove(id: string): Promise<void> {
    await this.#store.update((saved) => {
      saved.connections = saved.connections.filter((connection) => connection.id !== id);
      const isElsewhere = (bound: { destination: Destination }): boolean =>
        bound.destination.connectionId !== id;
      saved.watches = saved.watches.filter(isElsewhere);
      saved.settings.imagePresets = saved.settings.imagePresets.filter(isElsewhere);
      forgetDestinations(saved.settings, id);
      if (saved.settings.connectionId === id) saved.settings.connectionId = saved.connections[0]?.id ?? null;
    });
    if (this.#access.override?.id === id) this.#access.override = undefined;
    this.#access.tokens.forget(id);
    this.#statuses.delete(id);
    this.#onChange();
    await this.tellWorkerOfChanges();
  }

  /** After a new token, address or system proxy the worker makes a new client, and held uploads go on. */
  async tellWorkerOfChanges(): Promise<void> {
    const changed = await this.#access.takeChanged();
    if (changed.length === 0) return;
    this.#worker.tell('reconnect', changed);
    for (const id of changed) this.#statuses.delete(id);
    this.#onChange();
  }

  #put(connection: SavedConnection): Promise<void> {
    return this.#store.update((saved) => {
      const index = saved.connections.findIndex(({ id }) => id === connection.id);
      const earlierBucket = saved.connections[index]?.check?.bucket.id;
      if (earlierBucket && earlierBucket !== connection.check?.bucket.id)
        forgetDestinations(saved.settings, connection.id);
      saved.connections[index === -1 ? saved.connections.length : index] = connection;
      saved.settings.connectionId ??= connection.id;
    });
  }

  #setStatus(id: string, status: Status): void {
    this.#statuses.set(id, status);
    this.#onChange();
  }

  #view(connection: SavedConnection): Connection {
    const { id, label, address, builtIn, tokenStorage, check } = connection;
    const { override } = this.#access;
    return {
      id,
      label: label || (builtIn ? 'Built-in server' : (URL.parse(address)?.host ?? address)),
      address,
      builtIn,
      tokenStorage: override?.id === id && override.token ? 'memory' : tokenStorage,
      check,
      problem: this.#access.tokens.isMissing(connection) ? problem('token-missing') : null,
      ...this.#statuses.get(id),
    };
  }
}
