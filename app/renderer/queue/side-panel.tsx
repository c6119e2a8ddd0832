import { Copy, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { storedFileOf, type Upload, type UploadDetails } from '../../shared/upload.ts';
import { imageOptionsText } from '../adding/image-options.tsx';
import { useAnswer } from '../bridge/hooks.ts';
import { connectionName } from '../connections/connection-list.tsx';
import { IconButton } from '../kit/button.tsx';
import { CommandButtons, FactList } from '../kit/notes.tsx';
import { copyText } from '../links/copy-links.ts';
import { connectionById, useApp } from '../state/app-store.ts';
import { destinationName } from '../state/destination.ts';
import { dateText, facts, sizeText, t } from '../texts/texts.ts';
import { isGroup } from './listing.ts';
import { focusList } from './queue-list.tsx';
import { useQueue } from './queue-store.ts';
import { uploadCommands } from './row-commands.ts';
import { StatusLine, uploadStatus, useObstacle } from './status.tsx';

function closePanel(): void {
  useQueue.setState({ panelOpen: false });
  focusList();
}

function Details({ upload, details }: { upload: Upload; details: UploadDetails }): ReactNode {
  const { name, path, size, destination, image, state, addedAt, finishedAt } = upload;
  const { sessionId, log } = details;
  const connection = useApp((app) => connectionById(app, destination.connectionId));
  const file = storedFileOf(state);
  const sha256 = details.sha256 ?? file?.content.hash;
  const technical = 'problem' in state ? state.problem.detail : upload.setback?.detail;
  return (
    <>
      <h3>{name}</h3>
      <StatusLine status={uploadStatus(upload, useObstacle(destination))} />
      <div className="cluster">
        <CommandButtons commands={uploadCommands(upload)} />
      </div>
      <FactList
        entries={[
          [t('technicalDetail'), technical && <code>{technical}</code>],
          [t('localFile'), path],
          [t('destination'), facts(connection && connectionName(connection), destinationName(destination))],
          [t('size'), facts(sizeText(size), size >= 1000 && t('bytes', { count: size }))],
          [t('images'), image && imageOptionsText(image)],
          [t('added'), dateText(addedAt)],
          [t('finished'), finishedAt && dateText(finishedAt)],
          [
            'SHA-256',
            sha256 && (
              <span className="with-button">
                <code>{sha256}</code>
                <IconButton
                  icon={Copy}
                  label={t('copyHash')}
                  onPress={() => copyText(sha256, t('hashCopied'))}
                />
              </span>
            ),
          ],
          [t('session'), sessionId && <code>{sessionId}</code>],
        ]}
      />
      {file && (
        <details>
          <summary>{t('serverAnswer')}</summary>
          <pre>{JSON.stringify(file, null, 2)}</pre>
        </details>
      )}
      {log.length > 0 && (
        <details open>
          <summary>{t('log')}</summary>
          <ol className="log">
            {log.map(({ at, message }, index) => (
              <li key={index}>
                <time>{dateText(at, { timeStyle: 'medium', hour12: false })}</time>
                <span lang="en">{message}</span>
              </li>
            ))}
          </ol>
        </details>
      )}
    </>
  );
}

function UploadPanel({ id }: { id: number }): ReactNode {
  const live = useQueue((state) => state.uploads.get(id));
  const { value: details } = useAnswer('queue.details', { id }, JSON.stringify([live?.state, live?.setback]));
  return details?.upload.id === id && <Details upload={live ?? details.upload} details={details} />;
}

export function SidePanel(): ReactNode {
  const cursor = useQueue((state) => state.cursor);
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- Escape bubbles up from its controls.
    <section
      className="side-panel"
      aria-label={t('details')}
      onKeyDown={({ key }) => key === 'Escape' && closePanel()}
    >
      <div className="panel-head">
        <h2>{t('details')}</h2>
        <IconButton icon={X} label={t('closeDetails')} onPress={closePanel} />
      </div>
      <div className="panel-body stack">
        {cursor === null || isGroup(cursor) ? (
          <p className="hint">{t('selectForDetails')}</p>
        ) : (
          <UploadPanel id={cursor} />
        )}
      </div>
    </section>
  );
}
