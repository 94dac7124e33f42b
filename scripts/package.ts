import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../package.json';
import { CACHE_DIRECTORY, REPOSITORY_ROOT, runProgram } from './programs';

export function buildExtension(): void {
  runProgram(process.execPath, 'scripts/build.mjs');
}

/** Builds and packages the extension as for a release, and returns the path of the .vsix. */
export function packageExtension(): string {
  const vsixPath = join(CACHE_DIRECTORY, 'memory-explorer.vsix');
  mkdirSync(CACHE_DIRECTORY, { recursive: true });
  buildExtension();
  runProgram('npm', 'run', '--silent', 'package', '--', '--out', vsixPath);
  return vsixPath;
}

/** Copies the last build to `.cache/<name>`, with `manifestOverrides` applied, and returns that directory. */
export function stageExtension(name: string, manifestOverrides: object): string {
  const directory = join(CACHE_DIRECTORY, name);
  rmSync(directory, { recursive: true, force: true });
  for (const path of ['dist', 'docs', 'media', 'package.nls.json'])
    cpSync(join(REPOSITORY_ROOT, path), join(directory, path), { recursive: true });
  writeFileSync(join(directory, 'package.json'), JSON.stringify({ ...manifest, ...manifestOverrides }));
  return directory;
}
