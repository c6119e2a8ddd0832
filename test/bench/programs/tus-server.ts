import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { FileStore } from '@tus/file-store';
import { Server } from '@tus/server';
import { announce } from './announce.ts';

const datastore = new FileStore({ directory: process.argv[2]! });
// Relative, so that an upload's address also leads through the relay and nginx.
const listener = new Server({ path: '/files', datastore, relativeLocation: true }).listen(0, '127.0.0.1');
await once(listener, 'listening');
announce({ port: (listener.address() as AddressInfo).port });
