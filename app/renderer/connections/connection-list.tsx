import { Laptop, Pencil, Plus, RefreshCw, Server, Trash2 } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { FULL_ACCESS } from '../../shared/entities.ts';
import type { Connection } from '../../shared/settings.ts';
import { ask, transport } from '../bridge/bridge.ts';
import { Button, IconButton } from '../kit/button.tsx';
import { confirm } from '../kit/dialogs.tsx';
import { FactList, ProblemNote } from '../kit/notes.tsx';
import { app, currentConnection, useApp } from '../state/app-store.ts';
import { dateText, sizeText, t } from '../texts/texts.ts';
import { connectBuiltIn, editConnection, switchConnection } from './connection-form.tsx';

export function connectionName({ builtIn, label }: Connection): string {
  return builtIn ? t('builtInServer') : label;
}

async function remove(connection: Connection): Promise<void> {
  const agreed = await confirm({
    title: t('removeConnectionTitle', { name: connectionName(connection) }),
    body: t('removeConnectionBody'),
    yes: t('remove'),
    destructive: true,
  });
  if (agreed) await ask('connections.remove', { connectionId: connection.id });
}

function ConnectionCard({ connection }: { connection: Connection }): ReactNode {
  const { id, builtIn, address, check, tokenStorage, problem } = connection;
  const inUse = useApp((state) => currentConnection(state)?.id === id);
  return (
    <li className="stack tight">
      <div className="cluster">
        {builtIn ? <Laptop /> : <Server />}
        <h3 className="grow clip">{connectionName(connection)}</h3>
        {inUse ? (
          <span className="badge badge-accent">{t('inUse')}</span>
        ) : (
          <Button label={t('use')} onPress={() => switchConnection(id)} />
        )}
        <IconButton
          icon={RefreshCw}
          label={t('checkAgain')}
          onPress={() => ask('connections.refresh', { connectionId: id })}
        />
        {!builtIn && (
          <IconButton
            icon={Pencil}
            label={t('editConnectionTitle')}
            onPress={() => editConnection(connection)}
          />
        )}
        <IconButton icon={Trash2} label={t('removeConnection')} onPress={() => remove(connection)} />
      </div>
      <FactList
        entries={[
          [t('address'), address],
          [t('bucket'), check?.bucket.name],
          [t('access'), check && t(check.access.id === FULL_ACCESS ? 'accessFull' : 'accessReadOnly')],
          [t('tokenExpires'), check && (check.expiresAt ? dateText(check.expiresAt) : t('never'))],
          [t('token'), !builtIn && t(`storage_${tokenStorage}`)],
          [
            t('freeSpace'),
            check && t('partOf', { part: sizeText(check.bytes.free), total: sizeText(check.bytes.quota) }),
          ],
        ]}
      />
      <ProblemNote problem={problem} />
    </li>
  );
}

export function ConnectionList(): ReactNode {
  const connections = useApp((state) => state.connections);
  useEffect(() => {
    for (const { id } of app().connections) void transport.call('connections.refresh', { connectionId: id });
  }, []);
  return (
    <>
      <ul className="cards">
        {connections.map((connection) => (
          <ConnectionCard key={connection.id} connection={connection} />
        ))}
      </ul>
      <div className="cluster">
        <Button icon={Plus} label={t('addConnection')} onPress={() => editConnection()} />
        {!connections.some(({ builtIn }) => builtIn) && (
          <Button icon={Laptop} label={t('tryBuiltIn')} onPress={connectBuiltIn} />
        )}
      </div>
    </>
  );
}
