import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, type TestContext } from 'vitest';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { MIB } from '../support/files.ts';
import { makeCertificate, NGINX, OPENSSL, startNginx, startTunnel } from './middleboxes.ts';
import { isLaterChunk, LARGE, SMALL, test, type Scene } from './scene.ts';

async function useHttps(scene: Scene, onTestFinished: TestContext['onTestFinished'], subject?: string) {
  const { authorityPath, tls } = makeCertificate(subject);
  const front = await startFaultProxy(scene.server.url, { tls });
  const tunnel = await startTunnel(front.url);
  onTestFinished(() => (tunnel.close(), front.close()));
  Object.assign(scene.env, { S5W_URL: front.url, NODE_EXTRA_CA_CERTS: authorityPath });
  return { front, tunnel };
}

describe.skipIf(!OPENSSL)('HTTPS', () => {
  test('a private authority works once it is trusted, and not before', async ({ scene, onTestFinished }) => {
    const { front } = await useHttps(scene, onTestFinished);
    const authority = scene.env.NODE_EXTRA_CA_CERTS;
    const file = await scene.file('a.bin', LARGE);
    delete scene.env.NODE_EXTRA_CA_CERTS;
    expect(await scene.upload(file.path)).toMatchObject({ status: 1, lines: [{ code: 'certificate' }] });
    expect(front.log).toEqual([]);
    scene.env.NODE_EXTRA_CA_CERTS = authority;
    await scene.expectArrived(await scene.run('resume'), file);
  });

  test("another host's certificate is never ignored", async ({ scene, onTestFinished }) => {
    const { front } = await useHttps(scene, onTestFinished, 'DNS:other.example');
    scene.env.NODE_TLS_REJECT_UNAUTHORIZED = '0';
    const { lines } = await scene.upload((await scene.file('a.bin', SMALL)).path);
    expect(lines).toMatchObject([{ code: 'certificate' }]);
    expect(front.log).toEqual([]);
  });

  test('HTTPS_PROXY is used, unless NO_PROXY names the host', async ({ scene, onTestFinished }) => {
    const { tunnel } = await useHttps(scene, onTestFinished);
    const [first, second] = [await scene.file('a.bin', LARGE), await scene.file('b.bin', SMALL)];
    scene.env.HTTPS_PROXY = tunnel.url;
    await scene.expectArrived(await scene.upload(first.path), first);
    expect(tunnel.asked.splice(0)).not.toEqual([]);
    scene.env.NO_PROXY = 'example.com, 127.0.0.1';
    await scene.expectArrived(await scene.upload(second.path), first, second);
    expect(tunnel.asked).toEqual([]);
  });

  test('a proxy that refuses its password is named as the cause', async ({ scene, onTestFinished }) => {
    const { tunnel } = await useHttps(scene, onTestFinished);
    scene.env.HTTPS_PROXY = tunnel.url.replace('p%40ss', 'mistyped');
    const result = await scene.upload((await scene.file('a.bin', SMALL)).path);
    expect(result.lines).toMatchObject([{ code: 'proxy-refused' }]);
    expect(JSON.stringify(result)).not.toContain('mistyped');
  });
});

test('files arrive through nginx with a body limit and short timeouts', async ({
  scene,
  skip,
  onTestFinished,
}) => {
  skip(!NGINX, 'nginx is not installed');
  const nginx = await startNginx(
    scene.proxy.url,
    'client_max_body_size 5m; client_body_timeout 2s; proxy_read_timeout 2s;',
  );
  onTestFinished(nginx.close);
  scene.env.S5W_URL = nginx.url;
  const sizes = [0, SMALL, 10 * MIB, 2 * LARGE];
  const files = await Promise.all(sizes.map((size) => scene.file(`${size}.bin`, size)));
  const slowServer = async ({ receive, forward, respond }) => {
    const body = await receive();
    await sleep(3000);
    respond(await forward([body]));
  };
  scene.proxy.on(isLaterChunk, slowServer);
  scene.proxy.on('complete', slowServer);
  await scene.expectArrived(await scene.upload(scene.directory), ...files);
  expect(nginx.statuses()).toEqual(expect.arrayContaining([413, 504]));
});
