import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { REPOSITORY_ROOT } from '../programs';

/** File contents by relative path. */
export type Files = Record<string, string | Uint8Array>;

/** A temporary home directory and VS Code profile, isolated from the developer's own memory and settings. */
export interface Scratch {
  root: string;
  home: string;
  /** Claude Code's configuration directory. */
  config: string;
  project: string;
  /** The project's memory directory. `createScratch` does not create it. */
  memory: string;
  userData: string;
  /** The command-line arguments that select this VS Code profile. */
  profileArgs: string[];
  env: NodeJS.ProcessEnv;
}

const BASE_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'security.workspace.trust.startupPrompt': 'never',
  'telemetry.telemetryLevel': 'off',
  // Port scanning would otherwise dominate the extension host's CPU time.
  'remote.autoForwardPorts': false,
  // code-server enables auto save by default, which hides bugs that involve unsaved edits.
  'files.autoSave': 'off',
};

/** Environment variables that would point the product, VS Code or code-server at the developer's configuration. */
const EXCLUDED_VARIABLE =
  /^(CLAUDE|CODEX_|VSCODE_|ELECTRON_|CODE_SERVER_|XDG_(CONFIG|DATA|CACHE)_HOME$|PORT$|(HASHED_)?PASSWORD$)/;

export function createScratch(settings: Record<string, unknown> = {}): Scratch {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'memx-')));
  const home = join(root, 'home');
  const config = join(home, '.claude');
  const project = join(home, 'shiftboard');
  const userData = join(root, 'data');
  for (const directory of [config, project]) mkdirSync(directory, { recursive: true });
  writeFiles(userData, { 'User/settings.json': JSON.stringify({ ...BASE_SETTINGS, ...settings }) });
  return {
    root,
    home,
    config,
    project,
    memory: join(config, 'projects', project.replace(/[^A-Za-z0-9]/g, '-'), 'memory'),
    userData,
    profileArgs: [`--user-data-dir=${userData}`, `--extensions-dir=${join(root, 'extensions')}`],
    env: {
      // Set to undefined rather than omitted, because @vscode/test-electron merges this into `process.env`.
      ...Object.fromEntries(
        Object.entries(process.env).map(([name, value]) => [name, EXCLUDED_VARIABLE.test(name) ? undefined : value]),
      ),
      HOME: home,
      USERPROFILE: home,
      CLAUDE_CONFIG_DIR: config,
      XDG_STATE_HOME: join(home, '.local', 'state'),
    },
  };
}

export function copySample({ project, memory }: Scratch): void {
  cpSync(join(REPOSITORY_ROOT, 'media/sample/project'), project, { recursive: true });
  cpSync(join(REPOSITORY_ROOT, 'media/sample/memory'), memory, { recursive: true });
}

export function writeFiles(directory: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const path = join(directory, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
}

export function removeScratch({ root }: Scratch): void {
  // Retry, because VS Code may still be writing logs while it shuts down.
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
}
