import { Copy } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Link } from '../../shared/entities.ts';
import { ask } from '../bridge/bridge.ts';
import { useAnswer, useTask } from '../bridge/hooks.ts';
import { Button, IconButton } from '../kit/button.tsx';
import { FormDialog, openDialog, type Close } from '../kit/dialogs.tsx';
import { FileName } from '../kit/file-name.tsx';
import { ProblemNote } from '../kit/notes.tsx';
import { app } from '../state/app-store.ts';
import { dateText, facts, t } from '../texts/texts.ts';
import { copyLinks, copyText, type LinkChoices, type RemoteFile } from './copy-links.ts';
import { LinkFields } from './link-fields.tsx';

function whyDead({ revoked, expiresAt, maxDownloads, downloads }: Link): string | null {
  if (revoked) return t('linkRevoked');
  if (Date.parse(expiresAt) < Date.now()) return t('linkExpired');
  return maxDownloads !== null && downloads >= maxDownloads ? t('linkUsedUp') : null;
}

function IssuedLinks({ connectionId, file }: RemoteFile): ReactNode {
  const { value: links = [], problem, reload } = useAnswer('links.list', { connectionId, fileId: file.id });

  async function revoke(linkId: number): Promise<void> {
    await ask('links.revoke', { connectionId, linkId });
    reload();
  }

  if (links.length === 0) return <ProblemNote problem={problem} />;
  return (
    <section className="stack tight">
      <h3>{t('issuedLinks')}</h3>
      <ul className="cards compact">
        {links.map((link) => {
          const { id, url, expiresAt, downloads, maxDownloads } = link;
          const dead = whyDead(link);
          return (
            <li key={id} className="cluster">
              <span className={dead ? 'grow hint' : 'grow'}>
                {facts(
                  dead ?? t('linkUntil', { date: dateText(expiresAt) }),
                  maxDownloads
                    ? t('downloadsOf', { downloads, maxDownloads })
                    : t('downloads', { count: downloads }),
                )}
              </span>
              {!dead && url && (
                <IconButton
                  icon={Copy}
                  label={t('copyThisLink')}
                  onPress={() => copyText(url, t('linkCopied'))}
                />
              )}
              {!dead && id !== null && <Button label={t('revoke')} onPress={() => revoke(id)} />}
            </li>
          );
        })}
      </ul>
    </section>
  );
}

function LinkDialog({ files, close }: { files: RemoteFile[]; close: Close }): ReactNode {
  const [choices, setChoices] = useState<LinkChoices>(app().settings);
  const only = files.length === 1 ? files[0] : undefined;
  const signed = files.some(({ file }) => !file.publicUrl);
  return (
    <FormDialog
      title={only ? t('shareLink') : t('linksTo', { count: files.length })}
      close={close}
      task={useTask()}
      submitLabel={t(only ? 'copyLink' : 'copyLinks')}
      onSubmit={() => copyLinks(files, choices).then(() => close())}
    >
      {only && <FileName name={only.file.name} />}
      <p className="hint">{t(signed ? 'signedLinkHint' : 'publicLinkHint')}</p>
      <LinkFields
        value={choices}
        signed={signed}
        onChange={(change) => setChoices({ ...choices, ...change })}
      />
      {only && <IssuedLinks {...only} />}
    </FormDialog>
  );
}

export function shareFiles(files: RemoteFile[]): Promise<unknown> {
  return openDialog((close) => <LinkDialog files={files} close={close} />);
}
