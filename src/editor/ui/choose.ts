// Resolves a command's arguments to a project, a directory or memories, and prompts where they are missing.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { MemoryLocation } from '../../app/host';
import { UserError } from '../../core/errors';
import type { Memory } from '../../core/model/memory';
import type { Note } from '../../core/model/note';
import {
  getIndexItems,
  getInlineSections,
  getItemTitle,
  getTopicTitle,
  type IndexItem,
  type TopicOrSection,
} from '../../core/model/outline/items';
import { ARCHIVE_INDEX, type Role } from '../../core/model/paths';
import { contains, toLineSpan } from '../../core/text/lines';
import type { Explorer } from '../explorer';
import type { Store } from '../workspace/store';
import { WatchedDirectory } from '../workspace/watched-directory';
import { pickItem, registerCommand, requireAnswer } from './commands';
import { escapeUiText } from './safe-text';

/** The argument that a menu passes to a command: a view's row, or an editor's URI. */
export type DirectoryRef = { directory?: WatchedDirectory } | vscode.Uri;

/** Returns the directory of `ref`, or else the active one, once it is completely read. */
export async function resolveDirectory(store: Store, ref?: DirectoryRef): Promise<WatchedDirectory> {
  const referenced = ref instanceof vscode.Uri ? store.findDirectory(ref) : ref?.directory;
  const directory = referenced ?? store.active;
  if (!directory) throw new UserError('not-found', t('Open a project or a memory folder first.'));
  if (!directory.isComplete) await directory.reload();
  if (!referenced && directory.readError) throw new UserError('unreadable', directory.readError);
  return directory;
}

/** Registers a command that acts on the directory to which its argument resolves. */
export function registerDirectoryCommand(store: Store, name: string, run: (target: WatchedDirectory) => unknown): void {
  registerCommand(name, async (ref?: DirectoryRef) => run(await resolveDirectory(store, ref)));
}

/** Returns the only workspace folder, or asks for one. `startDirectory` is its path, in which Claude Code starts. */
export async function chooseProject(store: Store): Promise<{ startDirectory: string; directory: WatchedDirectory }> {
  const { workspaceFolders = [] } = vscode.workspace;
  if (workspaceFolders.length === 0) throw new UserError('not-found', t('Open a project first.'));
  const selected = workspaceFolders.length === 1 ? workspaceFolders[0] : await vscode.window.showWorkspaceFolderPick();
  const directory = selected && store.getWorkspaceMemory(selected);
  return requireAnswer(directory && { startDirectory: selected.uri.fsPath, directory });
}

/** Calls `callback` with the directory at `location`, opening it temporarily if the store does not contain it. */
export async function withDirectory<Result>(
  store: Store,
  location: MemoryLocation,
  callback: (directory: WatchedDirectory) => Promise<Result>,
): Promise<Result> {
  const existing = store.directories.find(({ path }) => path === location.path);
  const directory = existing ?? new WatchedDirectory(store.host, location, 'picked', () => undefined);
  try {
    return await callback(directory);
  } finally {
    if (!existing) directory.dispose();
  }
}

/** Identifies a topic or an index item in one snapshot. Every tree row is one. */
export interface MemoryRef {
  directory: WatchedDirectory;
  memory: Memory;
  note?: Note;
  item?: IndexItem;
}

/** A command's arguments: the clicked element and all selected ones. A key binding passes `'selection'`. */
export type Selection = [clicked?: MemoryRef | vscode.Uri | 'selection', selected?: unknown];

export interface SelectedMemory extends TopicOrSection {
  directory: WatchedDirectory;
  title: string;
}

export interface SelectedTopics {
  directory: WatchedDirectory;
  /** The first of `notes`. */
  note: Note;
  notes: Note[];
  /** The paths of `notes`, as an operation takes them. */
  paths: string[];
}

/** The note roles that a command accepts. `'section'` is an inline section of the index. */
type AcceptedKinds = readonly (Role | 'section')[];

const ANY_MEMORY: AcceptedKinds = ['topic', 'archived', 'retired', 'companion', 'conflict-copy', 'section'];

/** Returns a command's operands, all in one directory: from `selection`, the active editor, or a quick pick. */
export async function chooseMemories(
  explorer: Explorer,
  selection: Selection,
  prompt: string,
  kinds = ANY_MEMORY,
): Promise<[SelectedMemory, ...SelectedMemory[]]> {
  const { store } = explorer;
  const [clicked] = selection;
  const editor = vscode.window.activeTextEditor;
  const elements = !clicked && editor ? [editor.document.uri] : getSelectedElements(explorer, selection);
  const directory = await resolveDirectory(store, elements[0]);
  const [first, ...rest] = elements
    .flatMap((element) => (element instanceof vscode.Uri ? resolveUri(store, element, kinds) : element))
    .flatMap((ref) => (ref.directory === directory ? toSelectedMemory(ref, kinds) : []));
  if (first) return [first, ...rest];
  if (clicked && !(clicked instanceof vscode.Uri)) {
    if (!kinds.includes('section')) throw new vscode.CancellationError();
    throw new UserError('not-applicable', t('Select a topic, or an index section that contains inline detail.'));
  }

  const { memory } = directory;
  const notes = kinds.includes('section') ? memory.topics : [...memory.notes.values()];
  const candidates = [
    ...notes.flatMap((note) => toSelectedMemory({ directory, memory, note }, kinds)),
    ...getInlineSections(memory).flatMap((item) => toSelectedMemory({ directory, memory, item }, kinds)),
  ];
  return [await pickMemory(candidates, prompt)];
}

/** `chooseMemories` for a command that accepts only whole files. Each note occurs once in the result. */
export async function chooseTopics(
  explorer: Explorer,
  selection: Selection,
  prompt: string,
  roles: readonly Role[] = ['topic'],
): Promise<SelectedTopics> {
  const [{ directory, note }, ...rest] = await chooseMemories(explorer, selection, prompt, roles);
  const notes = [note, ...new Set(rest.map((other) => other.note).filter(({ path }) => path !== note.path))];
  return { directory, note, notes, paths: notes.map(({ path }) => path) };
}

/** Returns the tree rows in `selection`. */
export function getSelectedRows(explorer: Explorer, selection: Selection): MemoryRef[] {
  return getSelectedElements(explorer, selection).flatMap((element) => (element instanceof vscode.Uri ? [] : element));
}

export async function pickMemory(candidates: SelectedMemory[], placeHolder: string): Promise<SelectedMemory> {
  if (candidates.length === 0)
    throw new UserError('not-found', t('This memory folder contains no memory that the command applies to.'));
  const items = candidates.map((candidate) => ({
    candidate,
    label: escapeUiText(candidate.title),
    description: escapeUiText(candidate.note.path),
    detail: escapeUiText(candidate.note.frontmatter.description ?? ''),
  }));
  return (await pickItem(items, { placeHolder, matchOnDescription: true, matchOnDetail: true })).candidate;
}

function getSelectedElements({ tree }: Explorer, [clicked, selected]: Selection): readonly (MemoryRef | vscode.Uri)[] {
  if (clicked === 'selection') return tree.view.selection;
  if (Array.isArray(selected) && selected.length > 0) return selected as MemoryRef[];
  return clicked ? [clicked] : [];
}

/** The URI of the index resolves to the item at the cursor, if `kinds` includes sections. */
function resolveUri(store: Store, uri: vscode.Uri, kinds: AcceptedKinds): MemoryRef[] {
  const openNote = store.findNote(uri);
  if (openNote?.note.role !== 'index') return openNote ? [openNote] : [];
  const editor = vscode.window.activeTextEditor;
  if (!kinds.includes('section') || editor?.document.uri.path !== uri.path) return [];
  const cursorLine = toLineSpan(editor.selection.active.line);
  const item = getIndexItems(openNote.memory).findLast((candidate) => contains(candidate, cursorLine));
  return item ? [{ ...openNote, item }] : [];
}

/** Returns an empty array if `kinds` does not accept the reference. */
function toSelectedMemory({ directory, memory, note, item }: MemoryRef, kinds: AcceptedKinds): SelectedMemory[] {
  if (item?.kind === 'inlineSection') {
    if (!kinds.includes('section')) return [];
    return [{ directory, note: memory.index, lines: item, title: getItemTitle(memory, item) }];
  }
  const topic = item ? memory.notes.get(item.path) : note;
  const isAccepted = topic && kinds.includes(topic.role) && topic.path !== ARCHIVE_INDEX;
  return isAccepted ? [{ directory, note: topic, title: getTopicTitle(memory, topic) }] : [];
}
