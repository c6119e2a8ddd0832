import { ProblemError } from '../../shared/problem.ts';
import type { TokenStorage } from '../../shared/settings.ts';
import type { Keychain } from './service-port.ts';
import type { SavedConnection } from './settings-format.ts';
import type { SettingsStore } from './settings-store.ts';

function keychainLocked(error: unknown): never {
  throw new ProblemError('keychain-locked', {}, String(error));
}

/** Keeps each token where the user chose: behind the keychain, in the settings file, or only in memory. */
export class Tokens {
  readonly #store: SettingsStore;
  readonly #keychain: Keychain | undefined;
  readonly #typed = new Map<string, { address: string; token: string }>();
  /** By ciphertext, so that the system asks for its password once. */
  readonly #decrypted = new Map<string, Promise<string>>();

  constructor(store: SettingsStore, keychain: Keychain | undefined) {
    this.#store = store;
    this.#keychain = keychain;
  }

  async hasKeychain(): Promise<boolean> {
    return (await this.#keychain?.available().catch(() => false)) ?? false;
  }

  /** Gives what to save as the connection's `token`. */
  async seal(token: string, storage: TokenStorage): Promise<string | undefined> {
    if (storage !== 'keychain') return storage === 'file' ? token : undefined;
    if (!this.#keychain || !(await this.hasKeychain())) throw new ProblemError('keychain-missing');
    const sealed = Buffer.from(await this.#keychain.encrypt(token).catch(keychainLocked)).toString('base64');
    this.#decrypted.set(sealed, Promise.resolve(token));
    return sealed;
  }

  remember({ id, address }: SavedConnection, token: string): void {
    this.#typed.set(id, { address, token });
  }

  forget(connectionId: string): void {
    this.#typed.delete(connectionId);
  }

  isMissing({ id, address, tokenStorage, token }: SavedConnection): boolean {
    return tokenStorage === 'memory' ? this.#typed.get(id)?.address !== address : !token;
  }

  async of(connection: SavedConnection): Promise<string> {
    if (this.isMissing(connection)) throw new ProblemError('token-missing');
    const { id, tokenStorage, token = '' } = connection;
    if (tokenStorage !== 'keychain') return tokenStorage === 'file' ? token : this.#typed.get(id)!.token;
    const decrypted = this.#decrypted.get(token) ?? this.#decrypt(token);
    this.#decrypted.set(token, decrypted);
    return decrypted.catch((error: unknown) => {
      this.#decrypted.delete(token);
      throw error;
    });
  }

  async #decrypt(sealed: string): Promise<string> {
    if (!this.#keychain)
      throw new ProblemError('token-missing', {}, 'It is in the keychain of the desktop app.');
    const { result, shouldReEncrypt } = await this.#keychain
      .decrypt(Buffer.from(sealed, 'base64'))
      .catch(keychainLocked);
    // If this fails the old ciphertext still works, and the next start tries again.
    if (shouldReEncrypt) this.#reseal(sealed, result).catch(() => {});
    return result;
  }

  async #reseal(old: string, token: string): Promise<void> {
    const sealed = await this.seal(token, 'keychain');
    await this.#store.update(({ connections }) => {
      for (const connection of connections) if (connection.token === old) connection.token = sealed;
    });
  }
}
