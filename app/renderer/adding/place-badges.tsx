import { Globe, Lock, Timer } from 'lucide-react';
import type { ReactNode } from 'react';
import { isPublic, type Place } from '../state/destination.ts';
import { t, type TextKey } from '../texts/texts.ts';

/** By the server's retention id; 0 keeps files for ever. */
const RETENTIONS: (TextKey | null)[] = [null, 'aDay', 'aWeek', 'aMonth', 'aQuarter', 'halfAYear', 'aYear'];

/** How long the folder keeps a file, or `null` for ever. */
export function retentionText({ folder }: Place): string | null {
  if (!folder?.retention.id) return null;
  const known = RETENTIONS[folder.retention.id];
  return known ? t(known) : folder.retention.name;
}

export function PlaceBadges({ place }: { place: Place }): ReactNode {
  const open = isPublic(place);
  const time = retentionText(place);
  const retention = time && t('deletesAfter', { time });
  return (
    <>
      {open !== undefined && (
        <span className={open ? 'badge badge-public' : 'badge'}>
          {open ? <Globe /> : <Lock />}
          {t(open ? 'public' : 'private')}
        </span>
      )}
      {retention && (
        <span className="badge badge-retention" title={retention}>
          <Timer />
          <span className="label">{retention}</span>
        </span>
      )}
    </>
  );
}
