import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SessionFile } from '../../app/main/service/session-store.ts';
import { DEFAULT_SETTINGS, SETTINGS_FORMAT } from '../../app/main/service/settings-format.ts';
import { SettingsStore } from '../../app/main/service/settings-store.ts';
import { StoreFile } from '../../app/main/service/store-file.ts';
import type { Problem } from '../../app/shared/problem.ts';
import { tempFolder } from '../support/files.ts';

const fixture = (name: string) => readFileSync(join(import.meta.dirname, '../fixtures', name), 'utf8');
const SETTINGS = fixture('settings-v1.json');
const SESSIONS = fixture('sessions-v1.json');
const { version: _, ...SAVED } = JSON.parse(SETTINGS);

function place(name: string, content?: string | Buffer) {
  const directory = tempFolder();
  const path = join(directory, name);
  if (content !== undefined) writeFileSync(path, content);
  const notices: Problem[] = [];
  return { directory, path, notices, host: { notify: (notice: Problem) => void notices.push(notice) } };
}

async function openSettings(content?: string | Buffer) {
  const placed = place('settings.json', content);
  const store = new SettingsStore(placed.directory, placed.host);
  await store.open();
  return { ...placed, store };
}

/** A store whose writes go to a device that is always full. */
const fullDisk = () => ({
  set store(value: object) {
    writeFileSync('/dev/full', JSON.stringify(value));
  },
});

describe('settings', () => {
  test.each([
    ['as saved', SETTINGS],
    ['with a byte order mark', `\uFEFF${SETTINGS}`],
    ['with CRLF', SETTINGS.replaceAll('\n', '\r\n')],
    ['with a comment and a trailing comma', `// mine\n${SETTINGS.replace(/"startAtLogin": true/, '$&,')}`],
  ])('version 1 opens whole %s', async (_name, text) => {
    const { store, notices, path } = await openSettings(text);
    expect(store.saved).toEqual(SAVED);
    expect(notices).toEqual([]);
    expect(readFileSync(path, 'utf8')).toBe(text);
  });

  test('a first start writes nothing, and the first change makes a file that only the user can read', async () => {
    const { store, directory, path } = await openSettings();
    expect(readdirSync(directory)).toEqual([]);
    await store.update(({ settings }) => (settings.theme = 'dark'));
    expect(JSON.parse(readFileSync(path, 'utf8'))).toMatchObject({ version: 1, settings: { theme: 'dark' } });
    chmodSync(path, 0o644);
    await store.update(({ settings }) => (settings.theme = 'light'));
    expect(statSync(path).mode & 0o777).toBe(0o600);
  });

  test.each([
    ['cut short', SETTINGS.slice(0, SETTINGS.indexOf('"paused"')), SAVED.connections],
    [
      'padded with zeros',
      SETTINGS.slice(0, SETTINGS.indexOf('screenshots')) + '\0'.repeat(99),
      SAVED.connections,
    ],
    ['holding a wrong value', SETTINGS.replace('"dark"', '"blue"'), SAVED.connections],
    ['holding a wrong record', SETTINGS.replace('"keychain"', '7'), SAVED.connections.slice(0, 1)],
    ['empty', '', []],
    ['not an object', '[1]', []],
  ])('a file that is %s is set aside, and the rest is kept', async (_name, text, connections) => {
    const { store, notices, directory } = await openSettings(text);
    expect(store.saved.connections).toEqual(connections);
    expect(notices.map(({ code }) => code)).toEqual(['state-damaged']);
    const aside = String(notices[0]!.params.path);
    expect(readFileSync(aside, 'utf8')).toBe(text);
    expect(statSync(aside).mode & 0o777).toBe(0o600);

    const again = new SettingsStore(directory, { notify: (notice) => notices.push(notice) });
    await again.open();
    expect(again.saved).toEqual(store.saved);
    expect(notices).toHaveLength(1);
  });

  test('the notice names a wrong value', async () => {
    const { notices } = await openSettings(SETTINGS.replace('540', '"9:00"'));
    expect(notices[0]?.detail).toBe('Invalid: timetable.0.fromMinute.');
  });

  test('wherever the file is cut, no token, destination or limit becomes another one', async () => {
    const { directory, path, host } = place('settings.json');
    const file = new StoreFile(directory, SETTINGS_FORMAT, host);
    const bytes = Buffer.from(SETTINGS.trim());
    for (let length = 0; length < bytes.length; length++) {
      writeFileSync(path, bytes.subarray(0, length));
      const { connections, watches, settings } = await file.read();
      expect(file.isDamaged).toBe(true);
      connections.forEach(({ token }, index) =>
        expect([undefined, SAVED.connections[index].token]).toContain(token),
      );
      watches.forEach(({ destination }) => expect(destination).toEqual(SAVED.watches[0].destination));
      for (const key of ['destination', 'limit', 'link', 'approvedPublic'] as const) {
        expect([DEFAULT_SETTINGS[key], SAVED.settings[key]]).toContainEqual(settings[key]);
      }
    }
  });

  test('a file from a newer version is refused untouched, also when it appears later', async () => {
    const { store, path, directory } = await openSettings(SETTINGS);
    const newer = '{ "version": 2, "connections": "elsewhere" }';
    writeFileSync(path, newer);
    const refusal = { problem: { code: 'state-newer', params: { path } } };
    await expect(store.update(({ settings }) => (settings.paused = false))).rejects.toMatchObject(refusal);
    await expect(store.open()).rejects.toMatchObject(refusal);
    expect(readFileSync(path, 'utf8')).toBe(newer);
    expect(readdirSync(directory).filter((name) => name.includes('damaged'))).toEqual([]);
  });

  test('two stores on one file keep each other’s changes', async () => {
    const { store, directory, host } = await openSettings();
    const other = new SettingsStore(directory, host);
    other.follow();
    const approve = (through: SettingsStore, folder: string) =>
      through.update(({ settings }) => settings.approvedPublic.push({ connectionId: 'c', folder }));
    await Promise.all([1, 2, 3, 4].flatMap((n) => [approve(store, `a${n}`), approve(other, `b${n}`)]));
    await approve(store, 'last');
    await expect.poll(() => other.saved.settings.approvedPublic).toHaveLength(9);
    await other.close();
  });

  test.runIf(process.platform === 'linux')(
    'a full disk is named, and the change does not count',
    async () => {
      const { directory, host } = place('settings.json', SETTINGS);
      const store = new SettingsStore(directory, { ...host, openStore: fullDisk });
      await store.open();
      await expect(store.update(({ settings }) => (settings.theme = 'light'))).rejects.toMatchObject({
        problem: { code: 'local-disk-full' },
      });
      expect(store.saved).toEqual(SAVED);
    },
  );
});

describe('sessions', () => {
  const { sessions } = JSON.parse(SESSIONS);

  test('version 1 opens whole', async () => {
    const { directory, host, notices } = place('sessions.json', SESSIONS);
    const file = new SessionFile(directory, host);
    await file.open({});
    expect(file.all).toEqual(sessions);
    expect(notices).toEqual([]);
  });

  test('a session is on disk when saving it ends, and gone when removing it ends', async () => {
    const { directory, host, path } = place('sessions.json');
    const file = new SessionFile(directory, host);
    const onDisk = () => JSON.parse(readFileSync(path, 'utf8')).sessions;
    await Promise.all(
      sessions.map(async (session: (typeof file.all)[0]) => {
        await file.save(session);
        expect(onDisk()).toContainEqual(session);
      }),
    );
    await file.remove(sessions[0].uploadKey);
    expect(onDisk()).toEqual([sessions[1]]);
  });

  test('a half-written file keeps its whole sessions, and only its owner mends it', async () => {
    const cut = SESSIONS.slice(0, SESSIONS.indexOf('backup.tar'));
    const { directory, host, path, notices } = place('sessions.json', cut);
    await new SessionFile(directory, host).open({ readOnly: true });
    expect(readFileSync(path, 'utf8')).toBe(cut);
    await new SessionFile(directory, host).open({});
    expect(JSON.parse(readFileSync(path, 'utf8')).sessions).toEqual([sessions[0]]);
    expect(readFileSync(String(notices[0]!.params.path), 'utf8')).toBe(cut);
  });
});
