import ipaddr from 'ipaddr.js';
import { ProblemError } from '../../shared/problem.ts';

const LOCAL_RANGES = new Set(['loopback', 'private', 'linkLocal', 'uniqueLocal', 'unspecified']);
const LOCAL_NAME = /^[^.]+$|\.(localhost|local|lan|internal|home\.arpa)$/;
const SURROUNDINGS = /^[\s\u200b"'<]+|[\s\u200b"'>]+$/g;

function rangeOf(hostname: string): string | undefined {
  const bare = hostname.replaceAll(/[[\]]/g, '');
  return ipaddr.isValid(bare) ? ipaddr.process(bare).range() : undefined;
}

function isOnLocalNetwork(hostname: string): boolean {
  const range = rangeOf(hostname);
  return range === undefined ? LOCAL_NAME.test(hostname) : LOCAL_RANGES.has(range);
}

export function isLoopback(hostname: string): boolean {
  return hostname === 'localhost' || rangeOf(hostname) === 'loopback';
}

/**
 * The server's base address, from one as people paste it. Without a scheme it is HTTPS, except on the local
 * network, where S5W itself has no TLS.
 */
export function parseAddress(typed: string): string {
  const text = typed.replaceAll(SURROUNDINGS, '');
  const hasScheme = /^[a-z][a-z0-9+.-]*:\/\/|^https?:/i.test(text);
  const url = URL.parse(hasScheme ? text : `http://${text}`);
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.username || url.password) {
    throw new ProblemError('address-invalid');
  }
  const isSecure = !hasScheme && (url.port.endsWith('443') || !isOnLocalNetwork(url.hostname));
  const origin = isSecure ? new URL(`https://${text}`).origin : url.origin;
  return origin + url.pathname.replace(/\/v1(\/.*)?$/i, '').replace(/\/+$/, '');
}

export function parseToken(typed: string): string {
  const token = typed
    .replaceAll(SURROUNDINGS, '')
    .replace(/^(authorization:\s*)?bearer(\s+|$)/i, '')
    .replaceAll(SURROUNDINGS, '');
  if (token === '') throw new ProblemError('token-missing');
  if (!/^[!-~]+$/.test(token))
    throw new ProblemError('token-invalid', {}, 'The token has spaces or unusual characters in it.');
  return token;
}

export function needsPlainHttpConsent(address: string): boolean {
  const { protocol, hostname } = new URL(address);
  return protocol === 'http:' && !isOnLocalNetwork(hostname);
}
