import type { Destination } from '../../shared/upload.ts';
import { confirm } from '../kit/dialogs.tsx';
import { app, updateSettings } from '../state/app-store.ts';
import { destinationName, sameDestination } from '../state/destination.ts';
import { t } from '../texts/texts.ts';

export function isApprovedPublic(destination: Destination): boolean {
  return app().settings.approvedPublic.some((approved) => sameDestination(approved, destination));
}

export async function approvePublic(destination: Destination): Promise<void> {
  if (!isApprovedPublic(destination))
    await updateSettings({ approvedPublic: [...app().settings.approvedPublic, destination] });
}

/** Asks once for each public place. */
export async function consentToPublic(destination: Destination): Promise<boolean> {
  if (isApprovedPublic(destination)) return true;
  const agreed = await confirm({
    title: t('publicUploadTitle'),
    body: t('publicUploadBody', { folder: destinationName(destination) }),
    yes: t('uploadPublicly'),
  });
  if (agreed) await approvePublic(destination);
  return agreed;
}
