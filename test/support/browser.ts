import { chromium, type Browser, type LaunchOptions } from 'playwright-core';
import { findBrowser } from '../../scripts/programs.ts';

/** Real headless Chromium. */
export function launchBrowser(options: LaunchOptions = {}): Promise<Browser> {
  const executablePath = findBrowser();
  if (!executablePath)
    throw new Error('No Chromium was found. `npm test` installs one; or set S5W_TEST_BROWSER.');
  return chromium.launch({ executablePath, ...options, args: ['--disable-quic', ...(options.args ?? [])] });
}
