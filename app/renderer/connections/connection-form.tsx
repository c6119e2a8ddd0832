import { useState, type ReactNode } from 'react';
import type { Problem } from '../../shared/problem.ts';
import type { Connection, TokenStorage } from '../../shared/settings.ts';
import { ask } from '../bridge/bridge.ts';
import { useTask } from '../bridge/hooks.ts';
import { FormDialog, openDialog, type Close } from '../kit/dialogs.tsx';
import { Radios, Switch, TextField } from '../kit/fields.tsx';
import { app, currentConnection, updateSettings, useApp } from '../state/app-store.ts';
import { t } from '../texts/texts.ts';

/** A destination belongs to one connection, so another connection starts without one. */
export async function switchConnection(connectionId: string): Promise<void> {
  const { destination } = app().settings;
  await updateSettings({
    connectionId,
    destination: destination?.connectionId === connectionId ? destination : null,
  });
}

export async function connectBuiltIn(): Promise<void> {
  await switchConnection((await ask('connections.useBuiltIn', {})).id);
}

/** The fields of a connection and what saves them. `problem` is the last attempt's, and can call for one more choice. */
export function useConnectionForm(
  problem: Problem | null,
  editing?: Connection,
): { fields: ReactNode; save: () => Promise<void> } {
  const hasKeychain = useApp((state) => state.hasKeychain);
  const [address, setAddress] = useState(editing?.address ?? '');
  const [token, setToken] = useState('');
  const [label, setLabel] = useState(editing?.label ?? '');
  const [allowPlainHttp, setAllowPlainHttp] = useState(false);
  const [storage, setStorage] = useState<TokenStorage | null>(
    editing && editing.tokenStorage !== 'keychain' ? editing.tokenStorage : null,
  );
  const choosesStorage = !hasKeychain || storage !== null || Boolean(problem?.code.startsWith('keychain'));
  const tokenStorage = choosesStorage ? (storage ?? 'file') : 'keychain';

  async function save(): Promise<void> {
    if (choosesStorage) setStorage(tokenStorage);
    // A name that was not touched may be only the host, which should follow the address.
    const name = label === (editing?.label ?? '') ? undefined : label;
    const saved = await ask('connections.save', {
      id: editing?.id,
      label: name,
      address,
      token,
      allowPlainHttp: allowPlainHttp || undefined,
      tokenStorage,
    });
    if (!editing || currentConnection(app())?.id === saved.id) await switchConnection(saved.id);
  }

  const fields = (
    <>
      <TextField
        label={t('serverAddress')}
        placeholder="https://files.example.com"
        autoFocus={!editing}
        maxLength={2000}
        value={address}
        onChange={(typed) => {
          setAddress(typed);
          // Consent is for one host, not for whatever is typed later.
          setAllowPlainHttp(false);
        }}
      />
      <TextField
        label={t('accessToken')}
        hint={t(editing && !editing.problem ? 'keepTokenHint' : 'accessTokenHint')}
        placeholder="s5w_…"
        type="password"
        autoFocus={Boolean(editing)}
        maxLength={2000}
        value={token}
        onChange={setToken}
      />
      {(editing ?? app().connections.length > 0) && (
        <TextField label={t('connectionName')} maxLength={100} value={label} onChange={setLabel} />
      )}
      {choosesStorage && (
        <Radios
          label={t(hasKeychain ? 'keepToken' : 'keepTokenNoKeychain')}
          value={tokenStorage}
          options={[
            ...(hasKeychain ? [['keychain', t('storage_keychain')] as const] : []),
            ['file', t('storage_file')],
            ['memory', t('storage_memory')],
          ]}
          onChange={setStorage}
        />
      )}
      {(allowPlainHttp || problem?.code === 'plain-http') && (
        <Switch label={t('allowPlainHttp')} isOn={allowPlainHttp} onChange={setAllowPlainHttp} />
      )}
    </>
  );
  return { fields, save };
}

function ConnectionDialog({ editing, close }: { editing?: Connection; close: Close }): ReactNode {
  const task = useTask();
  const { fields, save } = useConnectionForm(task.problem, editing);
  return (
    <FormDialog
      title={t(editing ? 'editConnectionTitle' : 'addConnectionTitle')}
      close={close}
      task={task}
      submitLabel={t(editing ? 'checkAndSave' : 'connect')}
      onSubmit={() => save().then(() => close())}
    >
      {fields}
    </FormDialog>
  );
}

/** Without a connection it adds one. */
export function editConnection(editing?: Connection): Promise<unknown> {
  return openDialog((close) => <ConnectionDialog editing={editing} close={close} />);
}
