import { createInstance } from 'i18next';
import { formatBytes, formatDuration, formatPartOf } from '../../shared/format.ts';
import { describeProblem, type Problem } from '../../shared/problem.ts';
import type { Settings } from '../../shared/settings.ts';
import { enQueue } from './en-queue.ts';
import { enSetup } from './en-setup.ts';
import { ruQueue } from './ru-queue.ts';
import { ruSetup } from './ru-setup.ts';

export type Language = Exclude<Settings['language'], 'system'>;
export type TextKey = keyof typeof enQueue | keyof typeof enSetup;

export function resolveLanguage(choice: Settings['language']): Language {
  if (choice !== 'system') return choice;
  return navigator.language.startsWith('ru') ? 'ru' : 'en';
}

const i18n = createInstance();
void i18n.init({
  lng: resolveLanguage('system'),
  initAsync: false,
  // Plural forms are nested under their key: `{ one, few, many }`.
  pluralSeparator: '.',
  // React escapes what it shows.
  interpolation: { escapeValue: false },
  resources: {
    en: { translation: { ...enQueue, ...enSetup } },
    ru: { translation: { ...ruQueue, ...ruSetup } },
  },
});

export function setLanguage(language: Language): void {
  document.documentElement.lang = language;
  if (language !== i18n.language) void i18n.changeLanguage(language);
}

/** `count` picks the plural form, and is written as `{{n}}` with the language's digit grouping. */
export function t(key: TextKey, params: { count?: number; [name: string]: unknown } = {}): string {
  const { count } = params;
  return i18n.t(key, { count, replace: count === undefined ? params : { ...params, n: numberText(count) } });
}

export function problemText(problem: Problem): string {
  return describeProblem(problem, i18n.language as Language);
}

export function numberText(value: number, options?: Intl.NumberFormatOptions): string {
  return value.toLocaleString(i18n.language, options);
}

export function sizeText(bytes: number): string {
  return formatBytes(bytes, i18n.language);
}

export function speedText(bytesPerSecond: number): string {
  return t('perSecond', { size: sizeText(bytesPerSecond) });
}

export function partText(part: number, total: number): string {
  return t('partOf', { part: formatPartOf(part, total, i18n.language), total: sizeText(total) });
}

export function durationText(seconds: number): string {
  return formatDuration(seconds, i18n.language);
}

export function dateText(time: number | string, options?: Intl.DateTimeFormatOptions): string {
  return new Date(time).toLocaleString(i18n.language, options ?? { dateStyle: 'medium', timeStyle: 'short' });
}

/** Joins the facts that apply into one line. */
export function facts(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}
