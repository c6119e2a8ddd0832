import { extname, join } from 'node:path';

export const SCHEME = 'app';
const HOST = 's5w';
export const WINDOW_URL = `${SCHEME}://${HOST}/index.html`;

const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
};

/** By scheme and host: Node gives every custom scheme the same origin, "null". */
export function isOwnUrl(address: string): boolean {
  const url = URL.parse(address);
  return url?.protocol === `${SCHEME}:` && url.host === HOST;
}

/** The built file that an address names. The build's names are plain, so no escape is decoded and none leads out. */
export function windowFile(address: string, directory: string): { path: string; type: string } | undefined {
  if (!isOwnUrl(address)) return undefined;
  const { pathname } = new URL(address);
  const type = CONTENT_TYPES[extname(pathname)];
  return type && /^(\/[\w-][\w.-]*)+$/.test(pathname) ? { path: join(directory, pathname), type } : undefined;
}

/** Only web addresses go to the system, which would run a program for other schemes. */
export function externalUrl(address: string): string | undefined {
  const url = URL.parse(address);
  return url && ['http:', 'https:'].includes(url.protocol) ? url.href : undefined;
}

const PROXY_SCHEMES: Record<string, string> = { PROXY: 'http', HTTPS: 'https', SOCKS5: 'socks5' };

/** The first choice that we can use of Chromium's answer, such as `PROXY cache:3128; DIRECT`. */
export function proxyUrl(choices: string): string | null {
  for (const choice of choices.split(';')) {
    const [kind = '', server] = choice.trim().split(/\s+/);
    if (kind === 'DIRECT') return null;
    if (PROXY_SCHEMES[kind] && server) return `${PROXY_SCHEMES[kind]}://${server}`;
  }
  return null;
}
