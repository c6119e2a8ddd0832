import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { StoredFile } from '../../app/shared/entities.ts';
import { tempFolder } from '../support/files.ts';
import { filesBelow, hashesOf } from './inputs.ts';
import { installed, startForeign, startOwn, type Listener } from './processes.ts';

export const FOLDER = 'bench';

export interface ServerReport {
  cpuSeconds: number;
  /** Counts by method and route, from the built-in server. */
  requests?: Record<string, number>;
}

export interface Server extends Listener {
  token?: string;
  report?(): Promise<ServerReport>;
  /** A hash for each stored file, taken from its bytes on the server's disk. */
  arrived(): Promise<string[]>;
}

export async function startS5w(directory: string): Promise<Server> {
  const server = await startOwn<ServerReport>('s5w-server.ts', directory);

  async function request(path: string, body?: object): Promise<any> {
    const answer = await fetch(`http://127.0.0.1:${server.port}/v1/${path}`, {
      headers: { authorization: `Bearer ${server.token}`, 'content-type': 'application/json' },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    if (!answer.ok) throw new Error(`${path}: ${answer.status} ${await answer.text()}`);
    return answer.json();
  }

  await request('folders', { name: FOLDER });
  return {
    ...server,
    async arrived() {
      const listed: string[] = [];
      for (let page = 1; page !== null;) {
        const { data, meta } = await request(`files?folder=${FOLDER}&limit=100&page=${page}`);
        listed.push(...data.map((file: StoredFile) => file.content.hash));
        page = meta.next;
      }
      const onDisk = new Set(await hashesOf(filesBelow(directory)));
      return listed.map((hash) => (onDisk.has(hash) ? hash : 'damaged'));
    },
  };
}

export async function startTus(directory: string): Promise<Server> {
  return {
    ...(await startOwn<ServerReport>('tus-server.ts', directory)),
    arrived: () => hashesOf(filesBelow(directory).filter((path) => !path.endsWith('.json'))),
  };
}

/** An empty folder for its configuration keeps rclone at its defaults. */
export function rclone(...args: string[]): [string, ...string[]] {
  return [installed('rclone'), '--config', join(tempFolder(), 'rclone.conf'), ...args];
}

export async function startWebdav(directory: string): Promise<Server> {
  return {
    ...(await startForeign((port) => rclone('serve', 'webdav', directory, '--addr', `127.0.0.1:${port}`))),
    arrived: () => hashesOf(filesBelow(directory)),
  };
}

/** nginx as a TLS proxy, at its defaults but for the limit on bodies. Its files go to `prefix`. */
export async function startNginx(
  serverPort: number,
  prefix: string,
): Promise<Listener & { certificate: string }> {
  const selfSigned =
    'req -x509 -newkey rsa:2048 -nodes -subj /CN=bench -addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.pem';
  execFileSync(installed('openssl'), selfSigned.split(' '), { cwd: prefix, stdio: 'pipe' });
  const listener = await startForeign((port) => {
    writeFileSync(
      join(prefix, 'nginx.conf'),
      `daemon off; master_process off; pid nginx.pid; events { worker_connections 768; }
       http {
         access_log off; client_max_body_size 0; ssl_protocols TLSv1.2 TLSv1.3;
         client_body_temp_path body; proxy_temp_path proxy;
         fastcgi_temp_path unused; uwsgi_temp_path unused; scgi_temp_path unused;
         server {
           listen 127.0.0.1:${port} ssl; ssl_certificate tls.pem; ssl_certificate_key tls.key;
           location / { proxy_pass http://127.0.0.1:${serverPort}; }
         }
       }`,
    );
    return [installed('nginx'), '-p', prefix, '-c', 'nginx.conf', '-e', 'stderr'];
  });
  return { ...listener, certificate: join(prefix, 'tls.pem') };
}
