// Renames a topic and updates every link, backticked name and wikilink to it.
import { posix } from 'node:path';
import { t } from '@vscode/l10n';
import { EditBuilder } from '../change/edit-builder';
import type { EditResult } from '../change/edit-result';
import { requireNote } from '../change/relocate-span';
import { UserError } from '../errors';
import { parseFields } from '../markdown/frontmatter';
import { formatYamlScalar } from '../markdown/yaml';
import type { Memory } from '../model/memory';
import type { Note } from '../model/note';
import { getStem, isMarkdown, normalizeName, normalizePathKey } from '../model/paths';
import { isPortableName } from './new-topic';
import { retargetAll } from './retarget';

/** `name` is the new file name, with or without `.md`. */
export function executeRename(memory: Memory, { topic, name }: { topic: string; name: string }): EditResult {
  const note = requireNote(memory, topic);
  const path = getRenamedPath(note, name);
  const problem = needsTemporaryName(memory, note, name)
    ? t('{0} already exists.', path)
    : validateTopicName(memory, note, name);
  if (problem) throw new UserError(isValidName(name, path) ? 'already-exists' : 'invalid-argument', problem);
  const builder = new EditBuilder(memory);
  retargetAll(builder, note.path, path);
  const field =
    note.frontmatterBlock && parseFields(note.text, note.frontmatterBlock).find(({ key }) => key === 'name');
  // A `name` field that is independent of the file name is left unchanged.
  const followsFileName = normalizeName(note.frontmatter.name ?? '') === normalizeName(getStem(note.path));
  if (field && followsFileName) builder.reword(note, field, formatYamlScalar(normalizeName(getStem(path))));
  builder.move(note, path);
  return builder.finish(t('Renamed {0} to {1}', note.path, path), { subject: path });
}

/** Returns the reason that `note` cannot be renamed to `name`, or undefined if it can. */
export function validateTopicName(memory: Memory, note: Note, name: string): string | undefined {
  const path = getRenamedPath(note, name);
  if (!isValidName(name, path)) return t('“{0}” cannot be a topic’s file name on every system.', name);
  if (new EditBuilder(memory).isPathAvailable(path) || differsOnlyInCase(memory, note, path)) return undefined;
  return t('{0} already exists.', memory.catalog.findEquivalentPath(path) ?? path);
}

/** Whether the file system treats `name` as the current name, so that the rename needs an intermediate name. */
export function needsTemporaryName(memory: Memory, note: Note, name: string): boolean {
  const path = getRenamedPath(note, name);
  return differsOnlyInCase(memory, note, path) && memory.context.exists(`${memory.context.directory}/${path}`);
}

function isValidName(name: string, path: string): boolean {
  return !/[/#[\]`]/.test(name) && isPortableName(path);
}

function differsOnlyInCase({ notes }: Memory, note: Note, path: string): boolean {
  return normalizePathKey(path) === normalizePathKey(note.path) && !notes.has(path);
}

function getRenamedPath({ path }: Note, name: string): string {
  const trimmed = name.trim();
  return posix.join(posix.dirname(path), isMarkdown(trimmed) ? trimmed : `${trimmed}.md`);
}
