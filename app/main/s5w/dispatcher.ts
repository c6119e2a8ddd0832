import tls from 'node:tls';
import { getProxyForUrl } from 'proxy-from-env';
import { Pool, ProxyAgent, type Dispatcher } from 'undici';
import { isLoopback } from './endpoint.ts';

const PROXY_VARIABLES = ['https_proxy', 'http_proxy', 'all_proxy', 'no_proxy'];

function proxyFor(url: URL, systemProxy: string | null | undefined): string {
  // A proxy cannot reach this machine's loopback, and would read the token on the way.
  if (url.protocol === 'http:' && isLoopback(url.hostname)) return '';
  const environmentDecides = PROXY_VARIABLES.some(
    (name) => process.env[name] ?? process.env[name.toUpperCase()],
  );
  return environmentDecides ? getProxyForUrl(url.href) : (systemProxy ?? '');
}

function systemAuthorities(): string[] {
  try {
    return tls.getCACertificates('system');
  } catch {
    // An unreadable system store leaves the bundled authorities, which serve every public host.
    return [];
  }
}

/** One context for all connections: parsing the authorities takes longer than a handshake. */
function trust(): { secureContext: tls.SecureContext; rejectUnauthorized: true } {
  const ca = [...new Set([...tls.getCACertificates('default'), ...systemAuthorities()])];
  return { secureContext: tls.createSecureContext({ ca }), rejectUnauthorized: true };
}

export function createDispatcher(url: URL, systemProxy: string | null | undefined): Dispatcher {
  const options = {
    // HTTP/2 would put all chunks through one connection's window.
    allowH2: false,
    // Silence is judged by SilenceWatch, which can tell a slow link from a dead one.
    headersTimeout: 0,
    bodyTimeout: 0,
    // A request sent on a connection that was closed while idle counts as a lost answer, so none is kept long.
    keepAliveMaxTimeout: 4000,
    connectTimeout: 20_000,
  };
  const proxy = proxyFor(url, systemProxy);
  const secure = url.protocol === 'https:' || proxy.startsWith('https:') ? trust() : {};
  return proxy
    ? new ProxyAgent({ ...options, uri: proxy, requestTls: secure, proxyTls: secure })
    : new Pool(url.origin, { ...options, connect: secure });
}
