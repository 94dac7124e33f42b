// Installs, inspects and removes the guard plugin.
import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import { t } from '@vscode/l10n';
import { version } from '../../package.json';
import { UserError } from '../core/errors';
import { buildCliCommand, GUARD_NAME } from '../core/guard/command';
import { buildPluginFiles, describeMissingNode, MIN_GUARD_NODE_MAJOR, type GuardStatus } from '../core/guard/plugin';
import { getValueAtPath } from '../core/json';
import { readConfig } from '../storage/claude/setup';
import { listFileNames } from '../storage/files';
import { getGuardDirectory, readHookProgram, readPluginVersion, writePlugin } from '../storage/guard/plugin-files';
import { isRecording } from '../storage/history/snapshot';
import type { HostEnvironment } from '../storage/host';
import { findProgram } from '../storage/programs';
import { readStateFile } from '../storage/state-directory';

/**
 * Installs or updates the guard from the built files in `distDirectory`, and returns its directory.
 * The hooks run `nodePath` if PATH has no supported Node.js.
 */
export async function installGuard(host: HostEnvironment, distDirectory: string, nodePath?: string): Promise<string> {
  const directory = getGuardDirectory(host);
  if (!isGuardInstalled(host) && listFileNames(directory).length > 0)
    throw new UserError('already-exists', t('Directory {0} contains other files. Move them first.', directory));
  // The bare name still resolves after Node.js is upgraded.
  const nodeProgram = (await isSupportedNode(host, 'node')) ? 'node' : nodePath;
  if (!nodeProgram) throw new UserError('missing-program', describeMissingNode());
  const cliCommand = buildCliCommand(nodeProgram, join(directory, 'dist'));
  writePlugin(directory, distDirectory, buildPluginFiles(nodeProgram, cliCommand, isRecording(host)));
  return directory;
}

/** Reinstalls the guard with the current settings, unless it is absent or newer than this version. */
export async function updateGuard(host: HostEnvironment, distDirectory: string): Promise<void> {
  const installedVersion = readPluginVersion(getGuardDirectory(host));
  if (installedVersion !== undefined && installedVersion.localeCompare(version, 'en', { numeric: true }) <= 0)
    await installGuard(host, distDirectory);
}

/** Returns false if the guard was not installed. */
export function removeGuard(host: HostEnvironment): boolean {
  if (!isGuardInstalled(host)) return false;
  rmSync(getGuardDirectory(host), { recursive: true });
  return true;
}

export function isGuardInstalled(host: HostEnvironment): boolean {
  return readPluginVersion(getGuardDirectory(host)) !== undefined;
}

export async function getGuardStatus(host: HostEnvironment): Promise<GuardStatus> {
  const path = getGuardDirectory(host);
  const plugin = { path, version: readPluginVersion(path) };
  if (plugin.version === undefined) return { state: 'not-installed', path };
  const settings = readStateFile(readConfig(host).user.path);
  const isDisabled =
    getValueAtPath(settings, ['disableAllHooks']) === true ||
    getValueAtPath(settings, ['enabledPlugins', `${GUARD_NAME}@skills-dir`]) === false;
  if (isDisabled) return { state: 'disabled', ...plugin };
  const nodeProgram = readHookProgram(path);
  if (!nodeProgram) return { state: 'missing-files', ...plugin };
  return { state: (await isSupportedNode(host, nodeProgram)) ? 'active' : 'missing-node', ...plugin };
}

async function isSupportedNode(host: HostEnvironment, program: string): Promise<boolean> {
  const path = isAbsolute(program) ? program : findProgram(host, program);
  const result = path && (await promisify(execFile)(path, ['--version']).catch(() => undefined));
  return !!result && Number.parseInt(result.stdout.slice(1)) >= MIN_GUARD_NODE_MAJOR;
}
