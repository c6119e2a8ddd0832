import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test as plainTest, vi } from 'vitest';
import { faults, startFaultProxy, type LoggedRequest } from '../support/fault-proxy.ts';
import { MIB, tempFolder, writeSeededFile } from '../support/files.ts';
import { startTestServer } from '../support/server.ts';

// Many tests wait out the server's 30 s, some of them twice, and should do so together.
vi.setConfig({ maxConcurrency: 10, testTimeout: 240_000 });

const COMMAND = join(import.meta.dirname, '../../bin/s5w.js');
export const FOLDER = 'inbox';
export const SMALL = 50_000;
/** Above the threshold for a single request, and more than two chunks. */
export const LARGE = 20 * MIB;
export const ALWAYS = { times: Infinity };

export const isAccepted = ({ kind, status, serverStatus }: LoggedRequest) =>
  kind === 'chunk' && status === 200 && serverStatus === 200;
export const isLaterChunk = ({ kind, offset }: LoggedRequest) => kind === 'chunk' && offset! > 0;

/** A server with a private folder, a fault proxy before it, local files, and a state folder for the built command. */
async function startScene() {
  const server = await startTestServer();
  await server.createFolder(FOLDER);
  const proxy = await startFaultProxy(server.url);
  const directory = tempFolder();
  /** A program, with its arguments, that runs the command under some restriction. */
  const wrapper: string[] = [];
  const children = new Set<ChildProcess>();
  const env: Record<string, string | undefined> = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/_proxy$|^S5W_/i.test(name))),
    S5W_URL: proxy.url,
    S5W_TOKEN: server.token,
    S5W_STATE_DIR: tempFolder(),
  };

  /** The promise of the command's result, with `child` and `kill` for use meanwhile. */
  function run(...args: string[]) {
    const [program, ...words] = [...wrapper, process.execPath, COMMAND, ...args, '--json'];
    const child = spawn(program, words, { env, cwd: directory });
    children.add(child);
    child.stdin.on('error', () => {});
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    const result = ended.then(([stdout, stderr, [status]]) => ({
      status,
      stderr,
      lines: stdout
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    }));
    const kill = () => (child.kill('SIGKILL'), result);
    return Object.assign(result, { child, kill });
  }
  const upload = (...args: string[]) => run('upload', '--folder', FOLDER, ...args);
  const stored = () => server.files(FOLDER);

  return {
    server,
    proxy,
    directory,
    env,
    wrapper,
    run,
    upload,
    stored,
    file: (name: string, size: number, seed?: string) => writeSeededFile(join(directory, name), size, seed),

    /** Leaves an upload with its first chunk confirmed, and the command killed. Gives the confirmed offset. */
    async leaveHalfDone(path: string): Promise<number> {
      const mend = proxy.on(isLaterChunk, faults.silence(), ALWAYS);
      const running = upload(path);
      await proxy.waitFor(isAccepted);
      await proxy.waitFor(isLaterChunk);
      await running.kill();
      mend();
      return proxy.bodyBytes(isAccepted);
    },

    /** The command succeeded, and the bucket holds exactly these contents, each once, in the folder. */
    async expectArrived(result: Awaited<ReturnType<typeof run>>, ...files: { sha256: string }[]) {
      expect(result.status, JSON.stringify(result)).toBe(0);
      const all = await server.files();
      expect(all.map(({ folder, content }) => `${folder} ${content.hash}`).sort()).toEqual(
        files.map(({ sha256 }) => `${FOLDER} ${sha256}`).sort(),
      );
      for (const { file } of result.lines) expect(all.map(({ id }) => id)).toContain(file.id);
    },

    /** One session carried the file, and no chunk began below an offset that the client had seen confirmed. */
    expectNothingResent() {
      expect(new Set(proxy.requests('chunk').map(({ path }) => path)).size).toBe(1);
      for (const accepted of proxy.requests(isAccepted)) {
        const later = proxy.requests('chunk').filter(({ startedAt }) => startedAt > accepted.endedAt!);
        expect(later.filter(({ offset }) => offset! <= accepted.offset!)).toEqual([]);
      }
    },

    async close() {
      for (const child of children) child.kill('SIGKILL');
      await proxy.close();
      await server.close();
    },
  };
}

export type Scene = Awaited<ReturnType<typeof startScene>>;

export const test = plainTest.extend<{ scene: Scene }>({
  scene: async ({ task: _ }, use) => {
    const scene = await startScene();
    await use(scene);
    await scene.close();
  },
}).concurrent;
