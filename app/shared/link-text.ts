import type { SharedLink } from './contract.ts';
import type { LinkFormat } from './settings.ts';

function escapeHtml(text: string): string {
  return text.replaceAll(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function escapeMarkdown(text: string): string {
  return text.replaceAll(/[\\`*_[\]<>&!|~$]/g, '\\$&').replaceAll(/[\r\n]+/g, ' ');
}

function markdownTarget(url: string): string {
  return url.replaceAll(
    /[ ()<>\\\t\r\n]/g,
    (character) => `%${character.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}

/** Showing an embedded image would use up a limited link's downloads. */
function isEmbedded({ mime, signed }: SharedLink): boolean {
  return mime.startsWith('image/') && !signed?.maxDownloads;
}

const FORMATTERS: Record<LinkFormat, (link: SharedLink) => string> = {
  text: ({ url }) => url,
  markdown: (link) =>
    `${isEmbedded(link) ? '!' : ''}[${escapeMarkdown(link.name)}](${markdownTarget(link.url)})`,
  html: (link) =>
    isEmbedded(link)
      ? `<img src="${escapeHtml(link.url)}" alt="${escapeHtml(link.name)}">`
      : `<a href="${escapeHtml(link.url)}">${escapeHtml(link.name)}</a>`,
};

/** One link to a line. Markdown and HTML embed images. */
export function formatLinks(links: SharedLink[], format: LinkFormat): string {
  return links.map(FORMATTERS[format]).join('\n');
}
