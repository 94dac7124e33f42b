// Edits Claude Code's auto memory settings: whether it is enabled, and its directory.
import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import { assertWritable } from '../core/change/edit-builder';
import type { EditResult } from '../core/change/edit-result';
import { createProposal, type Proposal } from '../core/change/proposal';
import { setSetting, type MemorySetting } from '../core/change/settings';
import { resolveAutoMemoryState } from '../core/claude/memory-settings';
import { UserError } from '../core/errors';
import { EMPTY_MEMORY, type Memory } from '../core/model/memory';
import { executeOperation } from '../core/operations';
import { locateWithImports } from '../storage/claude/locate';
import { readSetup, type Setup } from '../storage/claude/setup';
import { tryReadText } from '../storage/files';
import { addGitExclusion } from '../storage/git/gitignore';
import type { HostEnvironment } from '../storage/host';
import type { MemoryLocation } from '../storage/location';
import { getRelativePath, resolveRealPath } from '../storage/paths';
import { readNote } from '../storage/read-note';

export type WritableScope = 'project' | 'user';

export interface SwitchRequest {
  /** The directory that Claude Code starts in. */
  start: string;
  trusted: boolean;
  scope: WritableScope;
  isEnabled: boolean;
}

/** The settings file of each scope, and the memory directory in whose history a switch is recorded. */
type SwitchTargets = { settingsPaths: Record<WritableScope, string>; location: MemoryLocation };

export function locateSwitch(host: HostEnvironment, start: string, trusted: boolean): SwitchTargets {
  const setup = readSetup(host, start);
  const settingsPaths = { project: getSettingsPath(setup, 'project'), user: getSettingsPath(setup, 'user') };
  return { settingsPaths, location: locateWithImports(setup, trusted) };
}

/** The proposal has a message if a setting or variable of higher priority overrides the new value. */
export function proposeSwitch(host: HostEnvironment, memory: Memory, request: SwitchRequest): Proposal {
  const { start, trusted, scope, isEnabled } = request;
  const setting = { key: 'autoMemoryEnabled', value: isEnabled } as const;
  const { edit, updatedSetup } = planSetting(readSetup(host, start), trusted, scope, setting);
  const name = basename(updatedSetup.project);
  const { enabled, reason, layer } = resolveAutoMemoryState(updatedSetup.layers, host.env);
  const cause = reason ?? t('Auto memory is turned on by {0} in {1}.', setting.key, layer?.path ?? '');
  const override = t('This has no effect in {0}, because something stronger wins. {1}', name, cause);
  const titles = isEnabled
    ? { user: t('Turned auto memory on in your user settings'), project: t('Turned auto memory on for {0}', name) }
    : { user: t('Turned auto memory off in your user settings'), project: t('Turned auto memory off for {0}', name) };
  const messages = enabled === isEnabled ? [] : [override];
  return createProposal(memory, { ...edit, title: titles[scope], after: memory }, { messages });
}

/** `edit` has no `externalChanges` if the value is already set. `updatedSetup` applies once `edit` is written. */
type SettingEdit = { edit: EditResult; updatedSetup: Setup };

export function planSetting(setup: Setup, trusted: boolean, scope: WritableScope, setting: MemorySetting): SettingEdit {
  const path = getSettingsPath(setup, scope);
  if (!trusted && scope === 'project' && getRelativePath(setup.project, resolveRealPath(path)) === undefined)
    throw new UserError(
      'untrusted-directory',
      t('Restricted Mode: {0} resolves to a path outside the workspace. Trust the workspace to modify it.', path),
    );
  const note = readNote(path, path);
  if (note) assertWritable(note);
  const edit = executeOperation(EMPTY_MEMORY, { op: 'edit-text', title: '', edits: setSetting(path, note, setting) });
  const externalChanges = addGitExclusion(setup.host, trusted, edit.externalChanges);
  const readEditedText = (file: string): string | undefined =>
    externalChanges.find((change) => change.path === file)?.after ?? tryReadText(file);
  return { edit: { ...edit, externalChanges }, updatedSetup: readSetup(setup.host, setup.start, readEditedText) };
}

/** For `project`, returns the local settings file of highest priority, which is usually the main checkout's. */
export function getSettingsPath({ layers, config }: Setup, scope: WritableScope): string {
  return (layers.find((layer) => scope === 'project' && layer.scope === 'local') ?? config.user).path;
}
