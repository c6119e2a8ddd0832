import { resolve } from 'node:path';
import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from 'fastify';
import { apiRoutes } from './api-routes.ts';
import { acceptBodies, receive, refuseOversize, RequestTooLarge } from './bodies.ts';
import { Bucket } from './bucket.ts';
import { deliveryRoutes } from './delivery-routes.ts';
import { refuse, type Refusal } from './refusal.ts';
import { isSameSecret } from './secrets.ts';

/** 100 characters of a folder's name, percent-encoded. */
const LONGEST_PATH_PARAMETER = 1200;

export interface LocalServerOptions {
  /** Holds the files, the token and the bucket's id. One server uses it at a time. */
  directory: string;
  /** Default: any free port. */
  port?: number;
  /** Accepted in place of the directory's own token, and not saved. */
  token?: string;
  /** Default: whatever the disk has room for. */
  quotaBytes?: number;
}

export interface LocalServer {
  url: string;
  token: string;
  bucketId: string;
  /** Cuts the open connections. */
  close(): Promise<void>;
}

async function requireToken(request: FastifyRequest, token: string): Promise<void> {
  if (request.is404 || 'withoutToken' in request.routeOptions.config) return;
  const given = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
  if (given !== undefined && isSameSecret(given, token)) return;
  // S5W answers nothing before the body has arrived.
  await receive(request.raw);
  refuse(401, given === undefined ? 'Access token required' : 'Access token is invalid');
}

function answerError(error: unknown, _request: FastifyRequest, reply: FastifyReply): void {
  if (error instanceof RequestTooLarge) return void reply.code(413).header('connection', 'close').send();
  const { statusCode, message, errors, code } = error as Partial<Refusal> & { code?: string };
  const status = code === 'ENOSPC' ? 507 : (statusCode ?? 500);
  void reply.code(status).send({ code: status, message, errors });
}

function buildApp(bucket: Bucket, token: string): FastifyInstance {
  const app = Fastify({
    forceCloseConnections: true,
    return503OnClosing: false,
    frameworkErrors: answerError,
    routerOptions: { maxParamLength: LONGEST_PATH_PARAMETER },
  });
  app.addHook('onRequest', async (request) => {
    refuseOversize(request.raw);
    await requireToken(request, token);
  });
  app.setErrorHandler(answerError);
  app.setNotFoundHandler(() => refuse(404, 'Not found'));
  acceptBodies(app, bucket.spoolSpace);
  apiRoutes(app, bucket);
  deliveryRoutes(app, bucket);
  return app;
}

/** Starts an S5W-compatible server with one bucket, on loopback only. */
export async function startLocalServer(options: LocalServerOptions): Promise<LocalServer> {
  const bucket = new Bucket(resolve(options.directory), options.quotaBytes);
  const token = options.token ?? bucket.token;
  const app = buildApp(bucket, token);
  let closed: Promise<void> | undefined;
  const close = (): Promise<void> => (closed ??= app.close().then(() => bucket.close()));
  try {
    const url = await app.listen({ host: '127.0.0.1', port: options.port ?? 0 });
    return { url, token, bucketId: bucket.id, close };
  } catch (error) {
    await close();
    throw error;
  }
}
