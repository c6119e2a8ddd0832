import { subscribe } from 'node:diagnostics_channel';
import type { IncomingMessage } from 'node:http';
import { startLocalServer } from '../../../app/main/local-server/index.ts';
import { announce } from './announce.ts';

const requests: Record<string, number> = {};
subscribe('http.server.request.start', (message) => {
  const { method, url } = (message as { request: IncomingMessage }).request;
  const route = `${method} ${url!.replace(/\?.*/, '').replace(/^(\/v1\/\w+)\/[^/]+/, '$1/*')}`;
  requests[route] = (requests[route] ?? 0) + 1;
});

const { url, token } = await startLocalServer({ directory: process.argv[2]! });
announce({ port: Number(new URL(url).port), token }, () => ({ requests }));
