import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { describeDeletion, getRenameOperations, validateTopicName } from '../../app/manage-topics';
import { formatShortList, formatType } from '../../core/format';
import { asMemoryType, MEMORY_TYPES, type MemoryType } from '../../core/markdown/frontmatter';
import { getTopicTitle } from '../../core/model/outline/items';
import { findOtherReferrers } from '../../core/model/outline/listings';
import { getStem, type Role } from '../../core/model/paths';
import { applyOperations } from '../edit/apply';
import type { Explorer } from '../explorer';
import type { Row } from '../tree/rows';
import {
  chooseTopics,
  pickMemory,
  resolveDirectory,
  type DirectoryRef,
  type SelectedTopics,
  type Selection,
} from '../ui/choose';
import { pickItem, promptForText, registerCommand, showNotification } from '../ui/commands';
import { escapeUiText } from '../ui/safe-text';
import type { Store } from '../workspace/store';

const MAX_LISTED_REFERRERS = 8;

type TopicsHandler = (selected: SelectedTopics) => Promise<void>;

export function registerTopicCommands(explorer: Explorer): void {
  const register = (name: string, prompt: string, handler: TopicsHandler, roles?: Role[]): unknown =>
    registerCommand(name, (...selection: Selection) => chooseTopics(explorer, selection, prompt, roles).then(handler));
  registerCommand('newMemory', (ref?: DirectoryRef) => createTopic(explorer.store, ref));
  register('rename', t('Rename which memory?'), renameTopic);
  register('changeType', t('Change the type of which memory?'), async ({ directory, note, paths }) => {
    await applyOperations(directory, [{ op: 'type', topics: paths, type: await pickType(note.type) }]);
  });
  register('merge', t('Merge which memory?'), mergeTopics);
  register('split', t('Split which memory at its headings?'), async ({ directory, note }) => {
    await applyOperations(directory, [{ op: 'split', topic: note.path }]);
  });
  register('archive', t('Archive which memory?'), (selected) => removeTopics(selected, 'archive'));
  register('restore', t('Restore which memory?'), restoreTopics, ['archived']);
  register('delete', t('Delete which memory?'), deleteTopics, ['topic', 'archived']);
  register('findReferences', t('Find references to which memory?'), showReferences);
}

/** The row of a type group also determines the new topic's type. */
async function createTopic(store: Store, ref?: DirectoryRef & Pick<Row, 'group'>): Promise<void> {
  const directory = await resolveDirectory(store, ref);
  const type = asMemoryType(ref?.group) ?? (await pickType());
  const title = (await promptForText({ title: t('New Memory'), prompt: t('A short title') })).trim();
  if (!title) return;
  const hook = await promptForText({ title, prompt: t('One line that tells Claude when to open it') });
  const { proposal } = await applyOperations(directory, [{ op: 'create', type, title, hook: hook.trim() }]);
  if (proposal.subject) await vscode.window.showTextDocument(directory.getUri(proposal.subject));
}

async function renameTopic({ directory, note }: SelectedTopics): Promise<void> {
  const oldName = basename(note.path);
  const name = await vscode.window.showInputBox({
    prompt: t('The new file name. Every reference to it is updated.'),
    value: oldName,
    valueSelection: [0, getStem(oldName).length],
    validateInput: (input) =>
      input === oldName ? undefined : escapeUiText(validateTopicName(directory.memory, note, input) ?? ''),
  });
  if (!name || name === oldName) return;
  for (const operation of getRenameOperations(directory.memory, note, name))
    await applyOperations(directory, [operation]);
}

async function mergeTopics({ directory, note: first, notes, paths }: SelectedTopics): Promise<void> {
  const candidates = notes.length > 1 ? notes : directory.memory.topics.filter(({ path }) => path !== first.path);
  const destination = await pickMemory(
    candidates.map((note) => ({ directory, note, title: getTopicTitle(directory.memory, note) })),
    t('Merge into which memory? It keeps its name, and gains the other’s text verbatim.'),
  );
  const into = destination.note.path;
  await applyOperations(directory, [{ op: 'merge', topics: paths.filter((path) => path !== into), into }]);
}

async function pickType(currentType?: MemoryType): Promise<MemoryType> {
  const details: Record<MemoryType, string> = {
    user: t('Who you are, and how you like to work'),
    feedback: t('A correction or a rule for Claude'),
    project: t('Ongoing work, decisions and deadlines'),
    reference: t('Where to find things'),
  };
  const items = MEMORY_TYPES.map((type) => ({
    type,
    label: formatType(type),
    detail: details[type],
    description: type === currentType ? t('current') : undefined,
  }));
  return (await pickItem(items, { placeHolder: t('Type of memory') })).type;
}

async function restoreTopics({ directory, paths }: SelectedTopics): Promise<void> {
  await applyOperations(directory, [{ op: 'restore', topics: paths }]);
}

async function deleteTopics(selected: SelectedTopics): Promise<void> {
  const { directory, note, notes } = selected;
  const referrers = findOtherReferrers(directory.memory, notes);
  const question = notes.length === 1 ? t('Delete {0}?', note.path) : t('Delete {0} memories?', notes.length);
  const detail = [
    ...describeDeletion(directory.memory, notes),
    ...(referrers.length > 0 ? [describeReferrers(referrers)] : []),
    t('Undo brings it all back.'),
  ].join('\n\n');
  if (await vscode.window.showWarningMessage(question, { modal: true, detail }, t('Delete')))
    await removeTopics(selected, 'delete');
}

async function showReferences({ directory, note: { path } }: SelectedTopics): Promise<void> {
  const locations = directory.findReferencesTo(path);
  if (locations.length === 0) return showNotification(t('Nothing refers to {0}.', path));
  const uri = directory.getUri(path);
  await vscode.commands.executeCommand('editor.action.showReferences', uri, new vscode.Position(0, 0), locations);
}

/** Applies `op`, then reports the files that still refer to the removed topics. */
async function removeTopics({ directory, notes, paths }: SelectedTopics, op: 'archive' | 'delete'): Promise<void> {
  const referrers = findOtherReferrers(directory.memory, notes);
  const { record } = await applyOperations(directory, [{ op, topics: paths }]);
  const [firstReferrer] = referrers;
  if (!record || !firstReferrer) return;
  showNotification(describeReferrers(referrers), {
    [t('Open')]: () => vscode.window.showTextDocument(directory.getUri(firstReferrer)),
  });
}

function describeReferrers(referrers: readonly string[]): string {
  return t('Other references remain in {0}.', formatShortList(referrers, MAX_LISTED_REFERRERS));
}
