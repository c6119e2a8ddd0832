import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { join } from 'node:path';
import { expect } from 'vitest';
import { findProgram } from '../../scripts/programs.ts';
import { tempFolder } from '../support/files.ts';

export const OPENSSL = findProgram('openssl');
export const NGINX = findProgram('nginx');

async function listen(server: net.Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as net.AddressInfo).port;
}

/** A certificate for `subject`, signed by a new private authority. */
export function makeCertificate(subject = 'IP:127.0.0.1') {
  const cwd = tempFolder();
  const make = (name: string, more = '') => {
    const args = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${more}`;
    execFileSync(OPENSSL!, args.trim().split(' '), { cwd, stdio: 'pipe' });
  };
  make('authority');
  make(
    'server',
    `-CA authority.pem -CAkey authority.key -addext subjectAltName=${subject} -addext basicConstraints=CA:FALSE`,
  );
  return {
    authorityPath: join(cwd, 'authority.pem'),
    tls: { key: readFileSync(join(cwd, 'server.key')), cert: readFileSync(join(cwd, 'server.pem')) },
  };
}

/** A CONNECT proxy that asks for a password and tunnels to `target` only. */
export async function startTunnel(target: string) {
  const { host, hostname, port } = new URL(target);
  const asked: string[] = [];
  const server = http.createServer().on('connect', ({ url, headers }, client) => {
    asked.push(url!);
    client.on('error', () => {});
    if (url !== host || headers['proxy-authorization'] !== `Basic ${btoa('kim:p@ss')}`) {
      return void client.end('HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n');
    }
    const upstream = net.connect(Number(port), hostname).on('error', () => client.destroy());
    client.on('close', () => upstream.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(upstream).pipe(client);
  });
  return {
    url: `http://kim:p%40ss@127.0.0.1:${await listen(server)}`,
    asked,
    close: () => void server.close(),
  };
}

export async function startNginx(target: string, directives: string) {
  const prefix = tempFolder();
  const placeholder = net.createServer();
  const port = await listen(placeholder);
  await once(placeholder.close(), 'close');
  const temporaryPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (use) => `${use}_temp_path ${use};`,
  );
  writeFileSync(
    join(prefix, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; events {}
     http {
       log_format statuses $status; access_log statuses.log statuses; ${temporaryPaths.join(' ')}
       server { listen 127.0.0.1:${port}; ${directives} location / { proxy_pass ${target}; } }
     }`,
  );
  const child = spawn(NGINX!, ['-p', prefix, '-c', 'nginx.conf', '-e', 'error.log'], { stdio: 'inherit' });
  // nginx writes its process id once it listens.
  await expect.poll(() => existsSync(join(prefix, 'nginx.pid'))).toBe(true);
  return {
    url: `http://127.0.0.1:${port}`,
    statuses: () => readFileSync(join(prefix, 'statuses.log'), 'utf8').trim().split('\n').map(Number),
    close: () => void child.kill(),
  };
}
