#!/usr/bin/env node
// Runs the built command on Node 24, whichever Node started this file.
import { NODE_MAJOR, pinnedNode } from './pinned-node.js';

const LAUNCHED = 'S5W_LAUNCHED';

if (Number.parseInt(process.versions.node) >= NODE_MAJOR) await runHere();
else relaunch(pinnedNode() ?? fail(`s5w needs Node.js ${NODE_MAJOR} or later; this is ${process.version}.`));

async function runHere() {
  if (process.env[LAUNCHED]) dieWithLauncher();
  const command = new URL('../out/cli/s5w.js', import.meta.url);
  if (!process.getBuiltinModule('node:fs').existsSync(command)) fail('s5w is not built. Run: npm run build');

  const modules = process.getBuiltinModule('node:module');
  const { directory } = modules.enableCompileCache();
  // A worker thread takes the cache from the environment only.
  if (directory) process.env.NODE_COMPILE_CACHE = directory;
  await import(command.href);
}

/** `kill -9` cannot be passed on, but it closes the launcher's channel. */
function dieWithLauncher() {
  delete process.env[LAUNCHED];
  const die = () => process.kill(process.pid, 'SIGKILL');
  if (!process.connected) die();
  process.on('disconnect', die);
  process.channel.unref();
}

function relaunch(node) {
  const args = process.argv.slice(1);
  if (process.execve && process.platform !== 'win32') process.execve(node, [node, ...args], process.env);

  const child = process.getBuiltinModule('node:child_process').spawn(node, args, {
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
    env: { ...process.env, [LAUNCHED]: '1' },
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    // Windows gives console signals to both processes, and `kill` there ends the child outright.
    process.on(signal, () => process.platform === 'win32' || child.kill(signal));
  }
  child.on('error', (error) => fail(`s5w cannot start ${node}: ${error.message}`));
  child.on('exit', (status, signal) => {
    if (!signal) process.exit(status);
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}

function fail(message) {
  console.error(message);
  process.exit(1);
}
