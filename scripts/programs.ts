import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

export const REPOSITORY_ROOT = resolve(__dirname, '..');

/** Holds the programs that tests install and the bundles that they build. Ignored by git. */
export const CACHE_DIRECTORY = join(REPOSITORY_ROOT, '.cache');

export function findOnPath(name: string): string | undefined {
  const directories = (process.env.PATH ?? '').split(delimiter);
  return directories.map((directory) => resolve(directory, name)).find(existsSync);
}

/** Runs `program` in the repository root with inherited stdio. Throws on a non-zero exit code. */
export function runProgram(program: string, ...args: string[]): void {
  execFileSync(program, args, { cwd: REPOSITORY_ROOT, stdio: 'inherit' });
}

/** Writes an executable shell script at `path` that runs `command` with the script's arguments appended. */
export function writeWrapperScript(path: string, command: string[]): void {
  const quotedWords = command.map((word) => `'${word.replaceAll("'", `'\\''`)}'`);
  writeFileSync(path, `#!/bin/sh\nexec ${quotedWords.join(' ')} "$@"\n`, { mode: 0o755 });
}

/** Installs a conda-forge package into `CACHE_DIRECTORY` unless it is already there, and returns its prefix. */
export function installFromConda(name: string, version: string, platform?: string): string {
  const prefix = join(CACHE_DIRECTORY, [name, version, platform].filter(Boolean).join('-'));
  if (existsSync(join(prefix, 'conda-meta', 'history'))) return prefix;
  if (!findOnPath('micromamba')) throw new Error(`Cannot install ${name} ${version}: micromamba is not on PATH.`);
  console.log(`Installing ${name} ${version} from conda-forge into ${prefix}`);
  const packageArgs = ['--override-channels', '--channel', 'conda-forge', `${name}=${version}`];
  const platformArgs = platform ? ['--platform', platform, '--no-deps'] : [];
  runProgram('micromamba', 'create', '--yes', '--quiet', '--prefix', prefix, ...platformArgs, ...packageArgs);
  return prefix;
}

/** Returns true if this process is root and `apt-get` is on PATH. */
export function canUseApt(): boolean {
  return process.getuid?.() === 0 && findOnPath('apt-get') !== undefined;
}

export function installWithApt(name: string): void {
  console.log(`Installing ${name} with apt-get`);
  runProgram('apt-get', 'update', '-qq');
  runProgram('env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', 'install', '-qq', '--no-install-recommends', name);
}
