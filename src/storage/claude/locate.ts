import { basename, join } from 'node:path';
import { t } from '@vscode/l10n';
import { isValidProjectKey, listKeyVariants, findMatchingKeys } from '../../core/claude/keys';
import {
  describeRejectedDirectory,
  isFileLoadingDisabled,
  resolveMemoryDirectory,
  resolveAutoMemoryState,
  DISABLE_INSTRUCTIONS_VARIABLE,
} from '../../core/claude/memory-settings';
import { isWithin } from '../../core/claude/paths';
import { describeSettingsError, isWorkspaceLayer, type SettingsLayer } from '../../core/claude/settings';
import { INDEX } from '../../core/model/paths';
import { listFileNames, tryStat } from '../files';
import type { HostEnvironment } from '../host';
import { readInstructions } from '../instructions/read-instructions';
import type { MemoryLocation } from '../location';
import { resolveRealPath } from '../paths';
import { readSetup, listSetupFiles, type Setup } from './setup';

const NAME_VARIABLE = 'CLAUDE_CODE_PROJECT_DIR_NAME';

interface DirectorySelection extends Pick<MemoryLocation, 'path' | 'reason' | 'notices'> {
  /** The settings file whose `autoMemoryDirectory` applies. Undefined for the default directory. */
  layer?: SettingsLayer;
}

/** Returns the memory directory that Claude Code uses when it starts in `startDirectory`. */
export function locateMemory(host: HostEnvironment, startDirectory: string, isTrusted: boolean): MemoryLocation {
  return locateWithImports(readSetup(host, startDirectory), isTrusted);
}

/** Returns `locateMemory(…).path`, without the cost of reading instruction files. */
export function resolveMemoryPath(host: HostEnvironment, startDirectory: string, isTrusted: boolean): string {
  return selectDirectory(readSetup(host, startDirectory), isTrusted).path;
}

/** Extends `locateFromSetup` by reading the instruction files, one of which may import the index. */
export function locateWithImports(setup: Setup, trusted: boolean): MemoryLocation {
  const location = locateFromSetup(setup, trusted);
  if (!location.enabled) return location;
  const { importsIndex, dependsOn } = readInstructions(setup, { trusted, index: join(location.path, INDEX) });
  return { ...location, loading: importsIndex ? 'imported' : 'project', dependencyPaths: dependsOn };
}

/** Locates the directory from the settings alone, so `loading` is never 'imported'. */
export function locateFromSetup(setup: Setup, isTrusted: boolean): MemoryLocation {
  const { host, project, layers, repository } = setup;
  const { path, reason, notices, layer } = selectDirectory(setup, isTrusted);
  const skippedIndexReason = isFileLoadingDisabled(layers, host.env)
    ? t('{0} is set, so Claude Code does not load the index.', DISABLE_INSTRUCTIONS_VARIABLE)
    : undefined;
  const settingsErrors = layers.flatMap((file) => (file.error ? describeSettingsError(file.path, file.error) : []));
  const leavesCheckout = layer?.scope === 'project' && !resolvesInside(host, path, repository?.checkout ?? project);
  return {
    ...createLocation(path, reason, setup),
    name: basename(project) || project,
    skippedIndexReason,
    project,
    notices: [...settingsErrors, ...notices, ...(skippedIndexReason ? [skippedIndexReason] : [])],
    ...(leavesCheckout && { repositorySettingsFile: layer.path }),
    dependencyPaths: listSetupFiles(setup),
  };
}

/** Returns a location without notices. Without `setup`, auto memory counts as enabled. */
export function createLocation(path: string, reason: string, setup?: Pick<Setup, 'host' | 'layers'>): MemoryLocation {
  const state = setup && resolveAutoMemoryState(setup.layers, setup.host.env);
  const status = { enabled: state?.enabled ?? true, reason: state?.reason ? `${state.reason} ${reason}` : reason };
  const dependencyPaths = setup?.layers.map((layer) => layer.path) ?? [];
  return { ...status, path, name: basename(path), loading: 'project', notices: [], dependencyPaths };
}

/** Returns the directory that `autoMemoryDirectory` in `layer` selects, if it is set and valid. */
export function getConfiguredDirectory({ home, platform }: HostEnvironment, layer: SettingsLayer): string | undefined {
  return resolveMemoryDirectory(layer.values.autoMemoryDirectory ?? '', home, platform);
}

function selectDirectory(setup: Setup, isTrusted: boolean): DirectorySelection {
  const { host, layers, start, config, project } = setup;
  const notices: string[] = [];
  for (const layer of layers) {
    const value = layer.values.autoMemoryDirectory;
    if (value === undefined) continue;
    const path = getConfiguredDirectory(host, layer);
    if (!path) {
      // An invalid value still overrides valid ones in lower-priority files, so the default directory applies.
      notices.push(describeRejectedDirectory(value, layer.path));
      break;
    }
    if (isTrusted || !isWorkspaceLayer(layer) || resolvesInside(host, path, start))
      return { path, reason: t('autoMemoryDirectory in {0} names this folder.', layer.path), notices, layer };
    const notice = t(
      'Restricted Mode: autoMemoryDirectory in {0} leads outside the workspace, to {1}. Trust the workspace to follow it.',
      layer.path,
      path,
    );
    notices.push(notice);
  }
  const projectsDirectory = join(config.directory, 'projects');
  const toMemoryPath = (key: string): string => join(projectsDirectory, key, 'memory');
  const customKey = host.env[NAME_VARIABLE];
  if (customKey && config.isOverridden && isValidProjectKey(customKey))
    return { path: toMemoryPath(customKey), reason: t('{0} names this folder.', NAME_VARIABLE), notices };
  if (customKey) notices.push(describeIgnoredKey(setup));
  const candidates = findMatchingKeys(project, listFileNames(projectsDirectory), host.platform).map(toMemoryPath);
  const [preferredKey = ''] = listKeyVariants(project, host.platform);
  const suffix = config.isOverridden ? ` ${t('CLAUDE_CONFIG_DIR puts it under {0}.', config.directory)}` : '';
  const path = candidates.find(tryStat) ?? candidates[0] ?? toMemoryPath(preferredKey);
  return { path, reason: describeDefault(setup) + suffix, notices };
}

function describeDefault({ repository, start }: Setup): string {
  if (!repository) return t('This is the default folder for {0}, which is not in a git repository.', start);
  return repository.checkout === repository.main
    ? t('This is the default folder for the git repository {0}.', repository.main)
    : t('This is the default folder for the git repository {0}, which all its worktrees share.', repository.main);
}

function describeIgnoredKey({ config }: Setup): string {
  return config.isOverridden
    ? t('Claude Code ignores {0}: it must be a folder name of up to 64 letters, digits, - and _.', NAME_VARIABLE)
    : t('Claude Code ignores {0}, because CLAUDE_CONFIG_DIR is not set.', NAME_VARIABLE);
}

function resolvesInside(host: HostEnvironment, path: string, realDirectory: string): boolean {
  return isWithin(resolveRealPath(path), realDirectory, host.platform);
}
