import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import type { TestContext } from 'vitest';
import { toForwardSlashes } from '../../src/core/model/paths';
import type { HostEnvironment } from '../../src/storage/host';

/** Contents by relative path: text, a Buffer, a JSON value or a symlink spec. A path ending in `/` is a directory. */
export type Files = Record<string, string | object>;

/** Describes a temporary host, whose root always has `home/` and the project `p/`. `$ROOT` expands to the root. */
export interface Layout {
  files?: Files;
  /** Arguments of git commands, run in the root before `files` are written. */
  git?: string[];
  env?: Record<string, string>;
  /** The start directory, relative to the root. Defaults to `p`. */
  start?: string;
}

export interface ScratchHost {
  root: string;
  home: string;
  /** The absolute path of `Layout.start`. */
  start: string;
  env: Record<string, string>;
  host: HostEnvironment;
  /** Writes `files` under `root`. */
  writeFileTree: (files: Files) => void;
  /** Resolves path segments against `root`. */
  resolvePath: (...segments: string[]) => string;
  /** Returns `path` relative to `root`, with forward slashes. */
  toRelativePath: (path: string) => string;
}

class SymlinkSpec {
  constructor(readonly target: string) {}
}

export const createSymlinkSpec = (target: string) => new SymlinkSpec(target);

/** Returns the `Layout.git` commands that create a repository with one commit in `directory`. */
export const buildGitInitCommands = (directory: string) => [
  `init -q ${directory}`,
  `-C ${directory} commit -q --allow-empty -m first`,
];

export const isWindows = process.platform === 'win32';
export const hasGit = spawnSync('git', ['--version']).status === 0;

export function createScratchHost({ onTestFinished, skip }: TestContext, layout: Layout = {}): ScratchHost {
  const root = realpathSync.native(mkdtempSync(join(tmpdir(), 'host-')));
  onTestFinished(() => rm(root, { recursive: true, force: true, maxRetries: 5 }));
  const expandRoot = (text: string) => text.replaceAll('$ROOT', root.replaceAll('\\', '/'));
  const home = join(root, 'home');

  const writeFiles = (files: Files) => {
    for (const [name, content] of Object.entries(files)) {
      const path = join(root, name);
      mkdirSync(name.endsWith('/') ? path : dirname(path), { recursive: true });
      skip(content instanceof SymlinkSpec && isWindows, 'Creating symbolic links requires a privilege on Windows.');
      if (content instanceof SymlinkSpec) symlinkSync(expandRoot(content.target), path);
      else if (Buffer.isBuffer(content)) writeFileSync(path, content);
      else if (!name.endsWith('/')) writeFileSync(path, expandRoot(serializeContent(content)));
    }
  };
  writeFiles({ 'home/': '', 'p/': '' });
  for (const command of layout.git ?? []) {
    if (!hasGit) {
      // The product only checks that `.git` exists, so a plain repository can be simulated without git.
      skip(!/^init| commit /.test(command), 'Requires git.');
      if (command.startsWith('init')) writeFiles({ [`${command.split(' ').at(-1)}/.git/`]: '' });
      continue;
    }
    const settings = ['user.name=test', 'user.email=test@example.com', 'protocol.file.allow=always'];
    const args = [...settings.flatMap((setting) => ['-c', setting]), ...command.split(' ').map(expandRoot)];
    execFileSync('git', args, { cwd: root, env: { PATH: process.env.PATH, HOME: home }, stdio: 'pipe' });
  }
  writeFiles(layout.files ?? {});
  const start = join(root, layout.start ?? 'p');
  mkdirSync(start, { recursive: true });

  const env = Object.fromEntries(Object.entries(layout.env ?? {}).map(([name, value]) => [name, expandRoot(value)]));
  const host: HostEnvironment = { home, env, platform: process.platform, managedDirectory: join(root, 'managed') };
  return {
    root,
    home,
    start,
    env,
    host,
    writeFileTree: writeFiles,
    resolvePath: (...segments) => join(root, ...segments),
    toRelativePath: (path) => toForwardSlashes(relative(root, path)),
  };
}

function serializeContent(content: string | object) {
  return typeof content === 'string' ? content : JSON.stringify(content);
}
