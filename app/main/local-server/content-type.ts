import { isUtf8 } from 'node:buffer';
import send from '@fastify/send';
import { fileTypeFromBuffer } from 'file-type';
import { splitExtension } from './names.ts';

/** Enough to tell an office document from a plain ZIP. */
export const SNIFFED_BYTES = 256 * 1024;
const TEXT_SAMPLE_BYTES = 1024;

/** S5W corrects a name only for these types; any other content keeps the extension that it came with. */
const CORRECTED = new Set(
  'jpg png gif webp avif bmp tif pdf zip gz tar docx xlsx mp3 ogg oga opus mp4 webm'.split(' '),
);
const SPELLING: Record<string, string> = { tif: 'tiff', oga: 'ogg', opus: 'ogg' };

export interface ContentType {
  mime: string;
  extension: string;
}

function isText(head: Buffer): boolean {
  const sample = head.toString('latin1', 0, TEXT_SAMPLE_BYTES);
  // The sample may end inside a character.
  const whole = head.length > TEXT_SAMPLE_BYTES ? sample.replace(/[\xc0-\xff][\x80-\xbf]{0,2}$/, '') : sample;
  return head.length > 1 && !/[^\t-\r -~\x80-\xff]/.test(whole) && isUtf8(Buffer.from(whole, 'latin1'));
}

export async function sniff(head: Buffer, name: string): Promise<ContentType> {
  const named = splitExtension(name).extension.toLowerCase();
  if (head.length === 0) return { mime: 'application/x-empty', extension: named };
  // Content that only begins like an archive can fail to parse; it is stored all the same.
  const found = await fileTypeFromBuffer(head).catch(() => undefined);
  const looksLikeText = isText(head);
  // Some signatures are plain letters, such as `BM` and `GIF`, with which a text can begin too.
  if (found && (!looksLikeText || found.ext === 'pdf')) {
    const { extension } = splitExtension(`.${found.ext}`);
    return {
      mime: found.mime,
      extension: CORRECTED.has(extension) ? (SPELLING[extension] ?? extension) : named,
    };
  }
  if (!looksLikeText) return { mime: 'application/octet-stream', extension: named };
  const hinted = send.mime.getType(named) ?? '';
  return { mime: /^text\/|json|xml/.test(hinted) ? hinted : 'text/plain', extension: named || 'txt' };
}
