import { randomBytes } from 'node:crypto';
import fastifyStatic from '@fastify/static';
import fastifyWebsocket from '@fastify/websocket';
import Fastify, { type FastifyInstance, type FastifyRequest, type onRequestHookHandler } from 'fastify';
import { isSameSecret } from '../../local-server/secrets.ts';
import { CONTENT_SECURITY_POLICY } from '../../service/content-security-policy.ts';
import type { Service } from '../../service/service-port.ts';
import { bridge } from './bridge.ts';

const HEADERS = {
  'content-security-policy': CONTENT_SECURITY_POLICY,
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
};

const DROP_QUERY = {
  type: 'object',
  required: ['dropId', 'path'],
  properties: { dropId: { type: 'string' }, path: { type: 'string' } },
};

export interface BrowserHost {
  /** The secret is in the fragment, which browsers never send anywhere. */
  link: string;
  close(): Promise<void>;
}

/** Host stops a site that points its own name at loopback, and Origin one that calls loopback directly. */
function isFromOwnPage({ headers: { host, origin }, socket }: FastifyRequest): boolean {
  const ownHosts = ['127.0.0.1', 'localhost'].map(
    (name) => new URL(`http://${name}:${socket.localPort}`).host,
  );
  return ownHosts.includes(host ?? '') && (origin === undefined || origin === `http://${host}`);
}

function requireSecret(expected: string, given: (request: FastifyRequest) => unknown): onRequestHookHandler {
  return (request, reply, next) => {
    if (isSameSecret(String(given(request)), expected)) next();
    else void reply.code(401).send('Open the link that s5w ui printed.');
  };
}

function addRoutes(app: FastifyInstance, service: Service, secret: string): void {
  app.get(
    '/bridge',
    {
      websocket: true,
      onRequest: requireSecret(secret, ({ query }) => (query as { secret?: string }).secret),
    },
    (socket) => bridge(socket, service),
  );
  // A dropped file's bytes stay a stream, whatever type the browser gives them.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _body, done) => done(null));
  app.put<{ Querystring: { dropId: string; path: string } }>(
    '/drop',
    {
      schema: { querystring: DROP_QUERY },
      onRequest: requireSecret(`Bearer ${secret}`, ({ headers }) => headers.authorization),
    },
    ({ query, raw }) => service.spool(query.dropId, query.path, raw.iterator({ destroyOnReturn: false })),
  );
}

export async function startBrowserHost(
  service: Service,
  { port, rendererDirectory }: { port: number; rendererDirectory: string },
): Promise<BrowserHost> {
  const secret = randomBytes(32).toString('base64url');
  const app = Fastify({ forceCloseConnections: true });
  await app.register(fastifyWebsocket, {
    preClose(done) {
      for (const client of this.websocketServer.clients) client.terminate();
      done();
    },
  });
  app.addHook('onRequest', (request, reply, next) => {
    void reply.headers(HEADERS);
    if (isFromOwnPage(request)) next();
    else void reply.code(403).send('Only the page of s5w ui may use this address.');
  });
  await app.register(fastifyStatic, { root: rendererDirectory });
  addRoutes(app, service, secret);
  const address = await app.listen({ host: '127.0.0.1', port });
  return { link: `${address}/#${secret}`, close: () => app.close() };
}
