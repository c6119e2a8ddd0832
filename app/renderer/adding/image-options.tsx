import { useState, type ReactNode } from 'react';
import { create } from 'zustand';
import type { ImageOptions } from '../../shared/entities.ts';
import type { Settings } from '../../shared/settings.ts';
import type { Destination } from '../../shared/upload.ts';
import { useTask } from '../bridge/hooks.ts';
import { FormDialog, openDialog, type Close } from '../kit/dialogs.tsx';
import { Radios } from '../kit/fields.tsx';
import { NumberField } from '../kit/number-field.tsx';
import { app, updateSettings } from '../state/app-store.ts';
import { destinationName, sameDestination } from '../state/destination.ts';
import { facts, t } from '../texts/texts.ts';

const FORMAT_NAMES = { WEBP: 'WebP', JPEG: 'JPEG', PNG: 'PNG', AVIF: 'AVIF' } as const;
const FORMATS = Object.entries(FORMAT_NAMES) as [keyof typeof FORMAT_NAMES, string][];

/** Options for the next drop alone. Empty ones send it untouched, whatever the folder's preset. */
export const useNextDropImage = create<ImageOptions | null>(() => null);

export function presetFor({ imagePresets }: Settings, destination: Destination): ImageOptions | undefined {
  return imagePresets.find((preset) => sameDestination(preset.destination, destination))?.image;
}

/** Without empty fields; `undefined` when they ask for nothing. */
export function tidyImageOptions(options: ImageOptions): ImageOptions | undefined {
  const set = Object.entries(options).filter(([, value]) => value && value !== 'ORIGINAL');
  return set.length > 0 ? Object.fromEntries(set) : undefined;
}

export function imageTypeName(mime: string): string {
  const type = mime.replace('image/', '').toUpperCase();
  return FORMATS.find(([format]) => format === type)?.[1] ?? type;
}

export function imageOptionsText({ format, quality, maxWidth, maxHeight }: ImageOptions): string {
  const text = facts(
    format && format !== 'ORIGINAL' && FORMAT_NAMES[format],
    quality !== undefined && t('qualityOf', { quality }),
    (maxWidth ?? maxHeight) !== undefined &&
      t('sizeUpTo', { width: maxWidth ?? '∞', height: maxHeight ?? '∞' }),
  );
  return text || t('imagesUntouched');
}

export function ImageFields({
  value,
  onChange,
}: {
  value: ImageOptions;
  onChange: (value: ImageOptions) => void;
}): ReactNode {
  const number = (name: Exclude<keyof ImageOptions, 'format'>, min: number, max: number): ReactNode => (
    <NumberField
      label={t(name)}
      placeholder={t(name === 'quality' ? 'automatic' : 'noLimit')}
      min={min}
      max={max}
      value={value[name] ?? null}
      onChange={(next) => onChange({ ...value, [name]: next ?? undefined })}
    />
  );
  return (
    <>
      <Radios
        look="segments"
        label={t('imageFormat')}
        value={value.format ?? 'ORIGINAL'}
        options={[['ORIGINAL', t('keepFormat')], ...FORMATS]}
        onChange={(format) => onChange({ ...value, format })}
      />
      <div className="columns">
        {number('quality', 1, 100)}
        {number('maxWidth', 16, 10_000)}
        {number('maxHeight', 16, 10_000)}
      </div>
    </>
  );
}

function ImageDialog({ destination, close }: { destination: Destination; close: Close }): ReactNode {
  const nextDrop = useNextDropImage();
  const preset = presetFor(app().settings, destination);
  const [options, setOptions] = useState(nextDrop ?? preset ?? {});
  const [scope, setScope] = useState<'drop' | 'folder'>(preset && !nextDrop ? 'folder' : 'drop');

  async function save(): Promise<void> {
    const image = tidyImageOptions(options);
    if (scope === 'folder') {
      const others = app().settings.imagePresets.filter(
        (each) => !sameDestination(each.destination, destination),
      );
      await updateSettings({ imagePresets: image ? [...others, { destination, image }] : others });
    }
    useNextDropImage.setState(scope === 'drop' && (image || preset) ? (image ?? {}) : null, true);
    close();
  }

  return (
    <FormDialog
      title={t('imageOptions')}
      size="medium"
      close={close}
      task={useTask()}
      submitLabel={t('save')}
      onSubmit={save}
    >
      <p className="hint">{t('imageOptionsHint')}</p>
      <ImageFields value={options} onChange={setOptions} />
      <Radios
        label={t('applyTo')}
        value={scope}
        options={[
          ['drop', t('nextDropOnly')],
          ['folder', t('everyDropTo', { folder: destinationName(destination) })],
        ]}
        onChange={setScope}
      />
    </FormDialog>
  );
}

export function editImageOptions(destination: Destination): Promise<unknown> {
  return openDialog((close) => <ImageDialog destination={destination} close={close} />);
}
