import type { SharedLink } from '../../shared/contract.ts';
import type { StoredFile } from '../../shared/entities.ts';
import { formatLinks } from '../../shared/link-text.ts';
import type { LinkFormat, LinkOptions } from '../../shared/settings.ts';
import { ask, inPieces } from '../bridge/bridge.ts';
import { toast } from '../kit/toasts.tsx';
import { app } from '../state/app-store.ts';
import { dateText, facts, t } from '../texts/texts.ts';

export interface RemoteFile {
  connectionId: string;
  file: StoredFile;
}

export interface LinkChoices {
  link: LinkOptions;
  linkFormat: LinkFormat;
}

export async function copyText(text: string, copied: string): Promise<void> {
  const write = async (): Promise<void> => {
    await (app().host.kind === 'desktop'
      ? ask('host.copyText', { text })
      : navigator.clipboard.writeText(text));
    toast({ text: copied });
  };
  // A browser refuses unless its tab has the focus, and some only allow it right after a click.
  await write().catch(() =>
    toast({ text: t('readyToCopy'), tone: 'accent', action: { label: t('copy'), run: write } }),
  );
}

export async function copyLinks(
  files: RemoteFile[],
  { link, linkFormat }: LinkChoices = app().settings,
): Promise<void> {
  const links: SharedLink[] = [];
  for (const [connectionId, ofConnection] of Map.groupBy(files, (each) => each.connectionId)) {
    for (const fileIds of inPieces(ofConnection.map(({ file }) => file.id)))
      links.push(...(await ask('links.create', { connectionId, fileIds, options: link })));
  }
  const signed = links.find((each) => each.signed)?.signed;
  await copyText(
    formatLinks(links, linkFormat),
    facts(
      links.length === 1 ? t('linkCopied') : t('linksCopied', { count: links.length }),
      signed ? t('validUntil', { date: dateText(signed.expiresAt) }) : t('publicAddress'),
    ),
  );
}
