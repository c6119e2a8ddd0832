import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LogFile } from '../../app/main/service/log-file.ts';
import { MIB, tempFolder } from '../support/files.ts';

test('the log keeps to three files, and to one line per message', async () => {
  const directory = tempFolder();
  for (let run = 0; run < 5; run++) {
    const log = new LogFile(directory);
    log.logger.debug('x'.repeat(2 * MIB));
    await log.close();
  }
  const log = new LogFile(directory);
  log.logger.warn('a\nb via http://user:secret@proxy:3128');
  expect((await log.recent()).slice(-99)).toMatch(/Z warn a b via http:\/\/\[credentials]@proxy:3128\n$/);
  expect(readdirSync(directory).sort()).toEqual(['s5w.log', 's5w.log.1', 's5w.log.2']);
});

test('a log that cannot be written stops nothing', async () => {
  const notAFolder = join(tempFolder(), 'logs');
  writeFileSync(notAFolder, '');
  const log = new LogFile(notAFolder);
  log.logger.error('lost');
  expect(await log.recent()).toBe('');
  await log.close();
});
