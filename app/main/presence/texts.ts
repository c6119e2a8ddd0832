import { createInstance } from 'i18next';
import { describeProblem, type Problem } from '../../shared/problem.ts';
import type { Settings } from '../../shared/settings.ts';

const en = {
  idle: 'Nothing to upload',
  scanning: 'Looking for files…',
  uploading_one: 'Uploading {{count, number}} file · {{percent}}',
  uploading_other: 'Uploading {{count, number}} files · {{percent}}',
  retrying_one: '{{count, number}} file waits for another try',
  retrying_other: '{{count, number}} files wait for another try',
  paused_one: '{{count, number}} file paused',
  paused_other: '{{count, number}} files paused',
  attention_one: '{{count, number}} file needs attention',
  attention_other: '{{count, number}} files need attention',
  speed: '{{size}}/s',
  timeLeft: '{{time}} left',

  finished: 'Upload finished',
  finishedBadly: 'Not everything was uploaded',
  done_one: '{{count, number}} file uploaded',
  done_other: '{{count, number}} files uploaded',
  skipped_one: '{{count, number}} file skipped',
  skipped_other: '{{count, number}} files skipped',
  failed_one: '{{count, number}} file failed',
  failed_other: '{{count, number}} files failed',
  cancelled_one: '{{count, number}} file cancelled',
  cancelled_other: '{{count, number}} files cancelled',
  held: 'Uploads are waiting for you',
  unconfirmed: 'Unconfirmed — check folder',
  unconfirmedBody_one: 'The server has not confirmed {{count, number}} file.',
  unconfirmedBody_other: 'The server has not confirmed {{count, number}} files.',
  cannotStart: 'S5W Uploader cannot start',

  pauseAll: 'Pause all',
  resumeAll: 'Resume all',
  recent: 'Recent uploads',
  show: 'Show S5W Uploader',
  file: 'File',
  'add-files': 'Add files…',
  'add-folder': 'Add folder…',
  connections: 'Connections…',
  settings: 'Settings…',
  search: 'Find',
  edit: 'Edit',
  view: 'View',
  windowMenu: 'Window',
  help: 'Help',
  saveDiagnostics: 'Save diagnostics…',
  about: 'About S5W Uploader',
  services: 'Services',
  hide: 'Hide S5W Uploader',
  hideOthers: 'Hide others',
  unhide: 'Show all',
  close: 'Close window',
  quit: 'Quit S5W Uploader',
  undo: 'Undo',
  redo: 'Redo',
  cut: 'Cut',
  copy: 'Copy',
  paste: 'Paste',
  selectAll: 'Select all',
  resetZoom: 'Actual size',
  zoomIn: 'Zoom in',
  zoomOut: 'Zoom out',
  togglefullscreen: 'Full screen',
  minimize: 'Minimize',
  zoom: 'Zoom',
};

type Counted<Key> = Key extends `${infer Base}_one` ? Base : never;
type CountedKey = Counted<keyof typeof en>;
export type TextKey = Exclude<keyof typeof en, `${string}_${string}`> | CountedKey;

const ru: Record<Exclude<TextKey, CountedKey> | `${CountedKey}_${'one' | 'few' | 'many'}`, string> = {
  idle: 'Загружать нечего',
  scanning: 'Поиск файлов…',
  uploading_one: 'Загружается {{count, number}} файл · {{percent}}',
  uploading_few: 'Загружаются {{count, number}} файла · {{percent}}',
  uploading_many: 'Загружается {{count, number}} файлов · {{percent}}',
  retrying_one: '{{count, number}} файл ждёт новой попытки',
  retrying_few: '{{count, number}} файла ждут новой попытки',
  retrying_many: '{{count, number}} файлов ждут новой попытки',
  paused_one: '{{count, number}} файл на паузе',
  paused_few: '{{count, number}} файла на паузе',
  paused_many: '{{count, number}} файлов на паузе',
  attention_one: '{{count, number}} файл требует внимания',
  attention_few: '{{count, number}} файла требуют внимания',
  attention_many: '{{count, number}} файлов требуют внимания',
  speed: '{{size}}/с',
  timeLeft: 'осталось {{time}}',

  finished: 'Загрузка завершена',
  finishedBadly: 'Загружено не всё',
  done_one: 'Загружен {{count, number}} файл',
  done_few: 'Загружено {{count, number}} файла',
  done_many: 'Загружено {{count, number}} файлов',
  skipped_one: 'Пропущен {{count, number}} файл',
  skipped_few: 'Пропущено {{count, number}} файла',
  skipped_many: 'Пропущено {{count, number}} файлов',
  failed_one: 'Не удалось загрузить {{count, number}} файл',
  failed_few: 'Не удалось загрузить {{count, number}} файла',
  failed_many: 'Не удалось загрузить {{count, number}} файлов',
  cancelled_one: 'Отменён {{count, number}} файл',
  cancelled_few: 'Отменено {{count, number}} файла',
  cancelled_many: 'Отменено {{count, number}} файлов',
  held: 'Загрузки ждут вашего решения',
  unconfirmed: 'Не подтверждено — проверьте папку',
  unconfirmedBody_one: 'Сервер не подтвердил {{count, number}} файл.',
  unconfirmedBody_few: 'Сервер не подтвердил {{count, number}} файла.',
  unconfirmedBody_many: 'Сервер не подтвердил {{count, number}} файлов.',
  cannotStart: 'Не удаётся запустить S5W Uploader',

  pauseAll: 'Приостановить все',
  resumeAll: 'Продолжить все',
  recent: 'Недавние загрузки',
  show: 'Показать S5W Uploader',
  file: 'Файл',
  'add-files': 'Добавить файлы…',
  'add-folder': 'Добавить папку…',
  connections: 'Подключения…',
  settings: 'Настройки…',
  search: 'Найти',
  edit: 'Правка',
  view: 'Вид',
  windowMenu: 'Окно',
  help: 'Справка',
  saveDiagnostics: 'Сохранить диагностику…',
  about: 'О программе S5W Uploader',
  services: 'Службы',
  hide: 'Скрыть S5W Uploader',
  hideOthers: 'Скрыть остальные',
  unhide: 'Показать все',
  close: 'Закрыть окно',
  quit: 'Выйти из S5W Uploader',
  undo: 'Отменить',
  redo: 'Повторить',
  cut: 'Вырезать',
  copy: 'Копировать',
  paste: 'Вставить',
  selectAll: 'Выбрать всё',
  resetZoom: 'Исходный масштаб',
  zoomIn: 'Увеличить',
  zoomOut: 'Уменьшить',
  togglefullscreen: 'Во весь экран',
  minimize: 'Свернуть',
  zoom: 'Изменить масштаб',
};

const translations = createInstance();
void translations.init({
  resources: { en: { translation: en }, ru: { translation: ru } },
  lng: 'en',
  initAsync: false,
  // These texts go to native menus and notifications, never into a page.
  interpolation: { escapeValue: false },
});

/** The words of the tray, the native menus and the notifications, in one language. */
export interface Texts {
  language: 'en' | 'ru';
  t: (key: TextKey, values?: Record<string, string | number>) => string;
  describe: (problem: Problem) => string;
}

/** `systemLocale` is a tag such as `ru-RU`: the one that the window goes by, too. */
export function textsFor(setting: Settings['language'], systemLocale: string): Texts {
  const language = (setting === 'system' ? systemLocale : setting).startsWith('ru') ? 'ru' : 'en';
  return {
    language,
    t: (key, values) => translations.t(key, { ...values, lng: language }),
    describe: (problem) => describeProblem(problem, language),
  };
}
