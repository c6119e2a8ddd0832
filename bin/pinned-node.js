// Plain JavaScript: this runs on the system's Node, which may be as old as 20.
import { createRequire } from 'node:module';

export const NODE_MAJOR = 24;

/** The Node that npm installed beside this package, or `undefined` where it has none for this system. */
export function pinnedNode() {
  const { platform, arch } = process;
  const prefix = platform === 'darwin' && arch === 'arm64' ? 'node-bin' : 'node';
  const program = platform === 'win32' ? `win-${arch}/bin/node.exe` : `${platform}-${arch}/bin/node`;
  try {
    return createRequire(import.meta.url).resolve(`${prefix}-${program}`);
  } catch {
    return undefined;
  }
}
