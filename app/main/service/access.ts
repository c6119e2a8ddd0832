import { isDeepStrictEqual } from 'node:util';
import { ProblemError } from '../../shared/problem.ts';
import { needsPlainHttpConsent, parseAddress, parseToken } from '../s5w/endpoint.ts';
import type { Access } from '../worker/protocol.ts';
import { BuiltInServer } from './built-in-server.ts';
import { withoutSecrets } from './log-file.ts';
import type { ConnectionOverride, ServiceOptions } from './service-port.ts';
import type { SavedConnection } from './settings-format.ts';
import type { SettingsStore } from './settings-store.ts';
import { Tokens } from './tokens.ts';

/** A token pasted into the address field would otherwise be looked up as a host name. */
export function addressOf(typed: string): string {
  if (/^\s*(bearer\s+)?s5w_[\da-f]+\s*$/i.test(typed)) throw new ProblemError('address-invalid');
  return parseAddress(typed);
}

/** Finds out how to reach a connection. The keychain and the built-in server are touched only when that is asked. */
export class AccessResolver {
  readonly tokens: Tokens;
  readonly builtIn: BuiltInServer;
  override: ConnectionOverride | undefined;
  readonly #store: SettingsStore;
  readonly #resolveProxy: ServiceOptions['resolveProxy'];
  /** What the worker was told; `null` where it was refused. */
  readonly #given = new Map<string, Access | null>();

  constructor(store: SettingsStore, options: ServiceOptions) {
    const { connectionOverride: override } = options;
    this.tokens = new Tokens(store, options.keychain);
    this.builtIn = new BuiltInServer(options.settingsDirectory);
    this.override = override?.address || override?.token || override?.allowPlainHttp ? override : undefined;
    this.#store = store;
    this.#resolveProxy = options.resolveProxy;
  }

  saved(id: string): SavedConnection | undefined {
    return this.#store.saved.connections.find((connection) => connection.id === id);
  }

  /** The saved connections with the override laid over them. */
  all(): SavedConnection[] {
    const { connections } = this.#store.saved;
    const overridden = this.override && this.#overridden(this.override);
    return overridden ? [overridden, ...connections.filter(({ id }) => id !== overridden.id)] : connections;
  }

  find(id: string): SavedConnection {
    const connection = this.all().find((each) => each.id === id);
    if (!connection) throw new ProblemError('connection-missing');
    return connection;
  }

  async through(typedAddress: string, typedToken: string, allowPlainHttp: boolean): Promise<Access> {
    const address = addressOf(typedAddress);
    if (!allowPlainHttp && needsPlainHttpConsent(address)) {
      throw new ProblemError('plain-http', { host: new URL(address).host });
    }
    const token = parseToken(typedToken);
    return { address, token, proxy: (await this.#resolveProxy?.(address)) ?? null };
  }

  async give(id: string): Promise<Access> {
    this.#given.set(id, null);
    const access = await this.#resolve(id);
    this.#given.set(id, access);
    return access;
  }

  connectionsInUse(): string[] {
    return [...this.#given].flatMap(([id, access]) => (access ? id : []));
  }

  /** The connections for which the worker would now be told something else. */
  async takeChanged(): Promise<string[]> {
    const changed: string[] = [];
    for (const [id, given] of this.#given) {
      const current = await this.#resolve(id).catch(() => null);
      if (!isDeepStrictEqual(given, current) && this.#given.get(id) === given) changed.push(id);
    }
    for (const id of changed) this.#given.delete(id);
    return changed;
  }

  async #resolve(id: string): Promise<Access> {
    const connection = this.find(id);
    const server = connection.builtIn ? await this.builtIn.start(connection.address) : undefined;
    if (!server) {
      return this.through(connection.address, await this.tokens.of(connection), connection.allowPlainHttp);
    }
    const { url: address, token } = server;
    if (address !== connection.address || token !== connection.token) {
      await this.#store.update(({ connections }) => {
        for (const each of connections) if (each.builtIn) Object.assign(each, { address, token });
      });
    }
    return { address, token, proxy: null };
  }

  #overridden({
    id,
    address: typed,
    token,
    allowPlainHttp,
  }: ConnectionOverride): SavedConnection | undefined {
    const saved = this.saved(id);
    const address = typed ? this.#tidied(typed) : saved?.address;
    if (address === undefined) return undefined;
    const base: SavedConnection =
      saved?.address === address
        ? saved
        : {
            id,
            label: '',
            address,
            builtIn: false,
            allowPlainHttp: false,
            tokenStorage: 'file',
            check: null,
          };
    return {
      ...base,
      allowPlainHttp: allowPlainHttp === true || base.allowPlainHttp,
      ...(token && { token, tokenStorage: 'file', builtIn: false, check: null }),
    };
  }

  /** An address that makes no sense is reported when it is used. */
  #tidied(typed: string): string {
    try {
      return addressOf(typed);
    } catch {
      return withoutSecrets(typed);
    }
  }
}
