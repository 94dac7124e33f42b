// "autoMemoryDirectory": "notes"  →  "autoMemoryDirectory": "/home/me/app/notes"
import { resolve } from 'node:path';
import { t } from '@vscode/l10n';
import {
  findFirstSyntaxError,
  findTrailingCommas,
  findValueSpan,
  removeSetting,
  setSetting,
} from '../../change/settings';
import { describeRejectedDirectory, resolveMemoryDirectory } from '../../claude/memory-settings';
import { describeSettingsError, isWorkspaceLayer, type SettingsError, type SettingsLayer } from '../../claude/settings';
import { INSTRUCTION_FILES_KEYS } from '../../instructions/agents-mode';
import type { Startup } from '../../instructions/model';
import { getValueAtPath } from '../../json';
import { Note } from '../../model/note';
import { createReplaceFix, createTextFix, type Finding, type Fix } from '../finding';

const MEMORY_SETTING = /autoMemory|claudeMdExcludes|instructionFiles|_AUTO_MEMORY|CLAUDE_CONFIG_DIR/;

export function checkIgnoredSettings(startup: Startup): Finding[] {
  return startup.layers.flatMap((layer) => {
    if (!layer.text || !MEMORY_SETTING.test(layer.text)) return [];
    const note = Note.fromSource(layer.path, layer.text);
    if (layer.error) return reportInvalidFile(note, layer.error);
    const userOnlyFindings = isWorkspaceLayer(layer) ? checkUserOnlyKeys(layer, note) : [];
    return [...checkMemoryDirectory(startup, layer, note), ...checkExcludes(layer, note), ...userOnlyFindings];
  });
}

function reportInvalidFile(note: Note, error: SettingsError): Finding {
  const finding = { severity: 'warning', note, message: describeSettingsError(t('this file'), error) } as const;
  if (error.kind === 'syntax') {
    const edits = findTrailingCommas(note.text).map((span) => ({ note, span, text: '' }));
    const fixes = edits.length > 0 ? [createTextFix(t('Remove the trailing commas'), edits)] : [];
    return { ...finding, span: findFirstSyntaxError(note.text), fixes: () => fixes };
  }
  const span = findValueSpan(note.text, error.key.split('.'));
  const value = note.text.slice(span.start, span.end);
  const unquotedBoolean = error.key === 'autoMemoryEnabled' ? /^"(true|false)"$/.exec(value)?.[1] : undefined;
  const corrected = error.key === 'claudeMdExcludes' && value.startsWith('"') ? `[${value}]` : unquotedBoolean;
  const fixes = corrected ? [createReplaceFix(t('Change to {0}', corrected), note, span, corrected)] : [];
  return { ...finding, span, fixes: () => fixes };
}

function checkMemoryDirectory({ home, platform, start, layers }: Startup, layer: SettingsLayer, note: Note): Finding[] {
  const key = 'autoMemoryDirectory';
  const value = layer.values[key];
  if (value === undefined || resolveMemoryDirectory(value, home, platform)) return [];
  const span = findValueSpan(note.text, [key]);
  const path = resolve(start, value);
  const fixes = (): Fix[] => {
    // In user settings, the base of a relative path is unknown.
    if (!isWorkspaceLayer(layer) || path === start || /^[~/\\$%]/.test(value)) return [];
    if (layer.scope === 'local') return [createReplaceFix(t('Change to {0}', path), note, span, JSON.stringify(path))];
    // A host-specific path does not belong in a checked-in file.
    const local = layers.findLast(({ scope }) => scope === 'local');
    if (!local || local.error || local.values[key] !== undefined) return [];
    const localNote = local.text === undefined ? undefined : Note.fromSource(local.path, local.text);
    const edits = [...setSetting(local.path, localNote, { key, value: path }), ...removeSetting(note, key)];
    return [createTextFix(t('Set {0} in settings.local.json instead', path), edits)];
  };
  return [{ severity: 'warning', note, span, message: describeRejectedDirectory(value, t('this file')), fixes }];
}

function checkExcludes({ values }: SettingsLayer, note: Note): Finding[] {
  return (values.claudeMdExcludes ?? []).flatMap((pattern, index): Finding[] => {
    if (/^(\*\*|[/{!]|[A-Za-z]:|$)/.test(pattern)) return [];
    const span = findValueSpan(note.text, ['claudeMdExcludes', index]);
    const corrected = `**/${pattern.replace(/^[.~]\//, '')}`;
    const message = t('This pattern excludes nothing: claudeMdExcludes is matched against absolute paths.');
    const fixes = (): Fix[] => [createReplaceFix(t('Change to {0}', corrected), note, span, JSON.stringify(corrected))];
    return [{ severity: 'warning', note, span, message, fixes }];
  });
}

function checkUserOnlyKeys(layer: SettingsLayer, note: Note): Finding[] {
  return [['env', 'CLAUDE_CONFIG_DIR'], ...INSTRUCTION_FILES_KEYS]
    .filter((key) => getValueAtPath(layer.values, key) !== undefined)
    .map((key) => {
      const message = t('Claude Code ignores {0} in a project’s settings. It works in the user’s.', key.at(-1) ?? '');
      return { severity: 'warning', note, span: findValueSpan(note.text, key), message };
    });
}
