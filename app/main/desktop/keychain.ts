import { safeStorage } from 'electron';
import type { Keychain } from '../service/service-port.ts';

export const keychain: Keychain = {
  async available() {
    // Linux without a keyring still "encrypts", with a key that is the same on every machine.
    if (process.platform === 'linux' && safeStorage.getSelectedStorageBackend() === 'basic_text')
      return false;
    return safeStorage.isAsyncEncryptionAvailable();
  },
  encrypt: (text) => safeStorage.encryptStringAsync(text),
  decrypt: (encrypted) => safeStorage.decryptStringAsync(encrypted),
};
