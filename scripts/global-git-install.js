import { cpSync, existsSync, mkdirSync, realpathSync, rmSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

/**
 * For `npm install --global <git URL>`, npm prepares a temporary clone with a second npm, which inherits "global".
 * That one replaces the folder being installed, dependencies and all, by a link to the clone, which is then deleted
 * (https://github.com/npm/cli/issues/9406). This puts a real folder back, and gives a function that copies the
 * dependencies into it once the clone has them. In any other install it does nothing.
 */
export function mendGlobalGitInstall(clone, { name, dependencies, optionalDependencies }) {
  const { _PACOTE_NO_PREPARE_: isGitInstall, npm_config_global_prefix: prefix } = process.env;
  if (!isGitInstall || !prefix) return undefined;
  const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  if (!existsSync(installed) || realpathSync(installed) !== clone) return undefined;

  unlinkSync(installed);
  mkdirSync(installed, { recursive: true });
  // Parts of packages that were unpacked through the link.
  rmSync(join(clone, 'node_modules'), { recursive: true, force: true, maxRetries: 5 });
  return () => {
    for (const dependency of Object.keys({ ...dependencies, ...optionalDependencies })) {
      const [from, to] = [clone, installed].map((folder) => join(folder, 'node_modules', dependency));
      if (existsSync(from)) cpSync(from, to, { recursive: true });
    }
  };
}
