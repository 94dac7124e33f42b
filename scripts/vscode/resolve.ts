import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { downloadAndUnzipVSCode } from '@vscode/test-electron';
import { findOnPath, installFromConda, writeWrapperScript } from '../programs';

const CODE_SERVER_VERSION = '4.114';

/** The newest conda-forge build at or below `engines.vscode`. code-server 4.N contains VS Code 1.N. */
const OLDEST_CODE_SERVER_VERSION = '4.99.4';
/** Replaces `engines.vscode` in that build, which would otherwise refuse to load the extension. */
export const OLDEST_ENGINE_RANGE = '^1.99.0';
/** The Node version of VS Code 1.105, the minimum in `engines.vscode`. */
const OLDEST_NODE_VERSION = '22.19.0';

export interface VSCode {
  kind: 'desktop' | 'code-server';
  executable: string;
}

/** Selects a VS Code by local checks only, then downloads the selected one if it is not installed. */
export async function resolveVSCode(): Promise<VSCode> {
  const executable =
    getConfiguredExecutable() ??
    findDesktopExecutable() ??
    findOrInstallCodeServer() ??
    (await downloadAndUnzipVSCode());
  return { kind: isCodeServer(executable) ? 'code-server' : 'desktop', executable };
}

/** Returns the path of code-server. Browser automation cannot use desktop VS Code. */
export function resolveCodeServer(): string {
  const configuredPath = getConfiguredExecutable();
  const executable = configuredPath && isCodeServer(configuredPath) ? configuredPath : findOrInstallCodeServer();
  if (!executable) throw new Error('The browser tests require code-server or micromamba on PATH.');
  return executable;
}

/** Installs the build that represents the oldest supported VS Code, running on that version's Node. */
export function installOldestVSCode(): VSCode {
  const serverPrefix = installFromConda('code-server', OLDEST_CODE_SERVER_VERSION);
  const nodeBinDirectory = join(installFromConda('nodejs', OLDEST_NODE_VERSION), 'bin');
  // The package's own wrapper would use the Node 20 that it depends on.
  const executable = join(nodeBinDirectory, 'code-server');
  writeWrapperScript(executable, [
    join(nodeBinDirectory, 'node'),
    join(serverPrefix, 'share/code-server/out/node/entry.js'),
  ]);
  return { kind: 'code-server', executable };
}

function getConfiguredExecutable(): string | undefined {
  const configuredPath = process.env.MEMORY_EXPLORER_VSCODE;
  if (!configuredPath) return undefined;
  if (!existsSync(configuredPath))
    throw new Error(`MEMORY_EXPLORER_VSCODE is set to ${configuredPath}, which does not exist.`);
  return resolve(configuredPath);
}

function isCodeServer(executable: string): boolean {
  return basename(executable) === 'code-server';
}

/** Returns the application binary, because the `code` command detaches and does not report the test exit code. */
function findDesktopExecutable(): string | undefined {
  const { platform, env } = process;
  if (platform === 'linux' && !env.DISPLAY && !env.WAYLAND_DISPLAY) return undefined;
  return [
    '/Applications/Visual Studio Code.app/Contents/MacOS/Code',
    '/Applications/Visual Studio Code.app/Contents/MacOS/Electron',
    '/usr/share/code/code',
    '/opt/visual-studio-code/code',
    '/snap/code/current/usr/share/code/code',
    `${env.LOCALAPPDATA}\\Programs\\Microsoft VS Code\\Code.exe`,
    `${env.ProgramFiles}\\Microsoft VS Code\\Code.exe`,
  ].find(existsSync);
}

function findOrInstallCodeServer(): string | undefined {
  if (process.platform === 'win32') return undefined;
  const installedPath = findOnPath('code-server');
  if (installedPath || !findOnPath('micromamba')) return installedPath;
  return join(installFromConda('code-server', CODE_SERVER_VERSION), 'bin', 'code-server');
}
