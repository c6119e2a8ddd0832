import { safeStorage } from 'electron';
import type { Keychain } from '../service/service-port.ts';

/** On Linux, Chromium's mark on what it "encrypted" with the key that is the same on every machine. */
const FIXED_KEY_TAG = 'v10';

export const keychain: Keychain = {
  async available() {
    if (!(await safeStorage.isAsyncEncryptionAvailable())) return false;
    if (process.platform !== 'linux') return true;
    // The selected backend only names the desktop's usual keyring, whether or not that one answered.
    const sample = await safeStorage.encryptStringAsync('sample');
    return !sample.toString('latin1').startsWith(FIXED_KEY_TAG);
  },
  encrypt: (text) => safeStorage.encryptStringAsync(text),
  decrypt: (encrypted) => safeStorage.decryptStringAsync(encrypted),
};
