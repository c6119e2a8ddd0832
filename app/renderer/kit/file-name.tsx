import {
  File,
  FileArchive,
  FileAudio,
  FileCode,
  FileImage,
  FileSpreadsheet,
  FileText,
  FileVideo,
  Folder,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';

const TYPES: [name: string, icon: LucideIcon, extensions: RegExp][] = [
  ['image', FileImage, /\.(jpe?g|png|gif|webp|avif|heic|svg|tiff?|bmp|dng|cr[23]|nef|arw|psd)$/i],
  ['video', FileVideo, /\.(mp4|m4v|mov|mkv|webm|avi|mts)$/i],
  ['audio', FileAudio, /\.(mp3|m4a|wav|flac|ogg|opus|aac)$/i],
  ['archive', FileArchive, /\.(zip|7z|rar|tar|t?gz|bz2|xz|zst|iso|dmg|img)$/i],
  ['sheet', FileSpreadsheet, /\.(csv|tsv|xlsx?|ods)$/i],
  ['text', FileText, /\.(txt|md|pdf|docx?|odt|rtf|pptx?|log|epub)$/i],
  ['code', FileCode, /\.([jt]sx?|json|html?|css|xml|ya?ml|py|sh|sql)$/i],
];

export function FileIcon({ name, isFolder }: { name: string; isFolder?: boolean }): ReactNode {
  const [type, Icon] = isFolder
    ? ['folder', Folder]
    : (TYPES.find(([, , extensions]) => extensions.test(name)) ?? ['other', File]);
  return (
    <span className={`file-icon type-${type}`}>
      <Icon />
    </span>
  );
}

const TAIL_LENGTH = 10;
const graphemes = new Intl.Segmenter();

/** Shortened in the middle when it does not fit, because the end of a name tells files apart. */
export function FileName({ name }: { name: string }): ReactNode {
  const cut = graphemes.segment(name).containing(name.length - TAIL_LENGTH)?.index ?? 0;
  return (
    <span className="file-name" title={name}>
      <span className="visually-hidden">{name}</span>
      <span aria-hidden data-text={name.slice(0, cut)} />
      <span aria-hidden data-text={name.slice(cut)} />
    </span>
  );
}
