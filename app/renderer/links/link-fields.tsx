import type { ReactNode } from 'react';
import type { LinkOptions } from '../../shared/settings.ts';
import { Radios, Select } from '../kit/fields.tsx';
import { NumberField } from '../kit/number-field.tsx';
import { durationText, t, type TextKey } from '../texts/texts.ts';
import type { LinkChoices } from './copy-links.ts';

const EXPIRIES = new Map<number, TextKey>([
  [600, 'tenMinutes'],
  [3600, 'oneHour'],
  [86_400, 'oneDay'],
  [604_800, 'sevenDays'],
  [2_592_000, 'thirtyDays'],
]);

interface Props {
  value: LinkChoices;
  onChange: (change: Partial<LinkChoices>) => unknown;
  /** Public addresses have neither an expiry nor a limit. */
  signed: boolean;
}

export function LinkFields({ value: { link, linkFormat }, onChange, signed }: Props): ReactNode {
  const change = (part: Partial<LinkOptions>): unknown => onChange({ link: { ...link, ...part } });
  const expiries = [...new Set([...EXPIRIES.keys(), link.ttlSeconds])].map((seconds) => {
    const key = EXPIRIES.get(seconds);
    return [seconds, key ? t(key) : durationText(seconds)] as const;
  });
  return (
    <>
      {signed && (
        <div className="columns">
          <Select
            label={t('expiresAfter')}
            value={link.ttlSeconds}
            options={expiries}
            onChange={(ttlSeconds) => change({ ttlSeconds })}
          />
          <NumberField
            label={t('downloadLimit')}
            placeholder={t('noLimit')}
            min={1}
            max={1000}
            value={link.maxDownloads}
            onChange={(maxDownloads) => change({ maxDownloads })}
          />
        </div>
      )}
      <Radios
        look="segments"
        label={t('copyAs')}
        value={linkFormat}
        options={[
          ['text', t('plainText')],
          ['markdown', 'Markdown'],
          ['html', 'HTML'],
        ]}
        onChange={(format) => onChange({ linkFormat: format })}
      />
    </>
  );
}
