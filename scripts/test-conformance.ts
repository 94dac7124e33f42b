// Installs the published Claude Code into .cache/ and runs test/conformance against it, without network access.
// Arguments are passed to Vitest. CLAUDE_CODE_VERSION selects another version, or a tag such as `latest`.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { buildExtension } from './package';
import { CACHE_DIRECTORY } from './programs';

const PINNED_VERSION = '2.1.358';

buildExtension();
const env = { ...process.env, CLAUDE_CODE_BIN: installClaudeCode(process.env.CLAUDE_CODE_VERSION || PINNED_VERSION) };
const vitestCommand = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--project', 'conformance'];
const [program, ...args] = [...getNetworkIsolationCommand(), ...vitestCommand, ...process.argv.slice(2)];
process.exitCode = spawnSync(program, args, { stdio: 'inherit', env }).status ?? 1;

/** Returns the path of the `claude` binary. A tag is reinstalled on every run, because it can move. */
function installClaudeCode(version: string): string {
  const prefix = join(CACHE_DIRECTORY, 'claude-code', version);
  const isTag = !/^\d+\.\d+\.\d+$/.test(version);
  if (isTag || !findClaudeBinary(prefix)) {
    const flags = ['--prefix', prefix, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel', 'error'];
    spawnSync('npm', ['install', ...flags, `@anthropic-ai/claude-code@${version}`], { stdio: 'inherit' });
  }
  const binary = findClaudeBinary(prefix);
  if (!binary) throw new Error(`Failed to install Claude Code ${version} for ${process.platform}-${process.arch}.`);
  return binary;
}

/** The binary is in a platform-specific package, whose name npm selects. */
function findClaudeBinary(prefix: string): string | undefined {
  const scopeDirectory = join(prefix, 'node_modules/@anthropic-ai');
  const packageNames = existsSync(scopeDirectory) ? readdirSync(scopeDirectory).toSorted() : [];
  return packageNames.map((name) => join(scopeDirectory, name, 'claude')).find(existsSync);
}

/** Returns a command prefix that enters a loopback-only network namespace, or `[]` if none can be created. */
function getNetworkIsolationCommand(): string[] {
  const userArgs = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  const script = 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"';
  const unshareArgs = ['--net', ...userArgs, 'sh', '-c', script, 'sh'];
  if (spawnSync('unshare', [...unshareArgs, 'true']).status === 0) return ['unshare', ...unshareArgs];
  console.warn('Cannot create a network namespace (requires Linux, unshare and ip). The API URL is still loopback.');
  return [];
}
