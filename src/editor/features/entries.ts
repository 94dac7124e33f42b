import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { getEditableHook } from '../../app/manage-topics';
import { UserError } from '../../core/errors';
import { MAX_ENTRY_LENGTH } from '../../core/limits';
import { asMemoryType } from '../../core/markdown/frontmatter';
import type { Entry } from '../../core/model/outline/entry';
import { getEntriesByPath } from '../../core/model/outline/outline';
import type { Anchor, Operation } from '../../core/operations';
import { applyOperations } from '../edit/apply';
import type { Explorer } from '../explorer';
import { getRowId, type Row } from '../tree/rows';
import { chooseTopics, getSelectedRows, type MemoryRef, type Selection } from '../ui/choose';
import { promptForText, registerCommand, runCommand, withErrorReporting } from '../ui/commands';
import type { WatchedDirectory } from '../workspace/watched-directory';

const ROWS_MIME_TYPE = 'application/vnd.code.tree.memoryexplorer.memory';

interface SelectedEntries {
  directory: WatchedDirectory;
  entries: [Anchor<Entry>, ...Anchor<Entry>[]];
}

export function registerEntryCommands(explorer: Explorer): void {
  registerCommand('editHook', (...selection: Selection) => editHook(explorer, selection));
  for (const op of ['pin', 'unpin'] as const)
    registerCommand(op, (...selection: Selection) => setPinned(explorer, selection, op));
  for (const [name, to] of Object.entries({ moveToTop: 'top', moveUp: 'up', moveDown: 'down' } as const))
    registerCommand(name, async (...selection: Selection) => {
      const { directory, entries } = await chooseEntries(explorer, selection, t('Move which entry?'));
      await applyOperations(directory, [{ op: 'reorder', entries, to }]);
    });
}

async function editHook(explorer: Explorer, selection: Selection): Promise<void> {
  const selected = await chooseEntries(explorer, selection, t('Edit the hook of which memory?'));
  const [entry] = selected.entries;
  const { text, maxLength } = getEditableHook(entry.memory, entry.lines);
  const message = t('The line would be over {0} characters.', MAX_ENTRY_LENGTH);
  const lengthMessage = { message, severity: vscode.InputBoxValidationSeverity.Info };
  const hook = await promptForText({
    prompt: t('One line that tells Claude when to open it'),
    value: text,
    validateInput: ({ length }) => (length > maxLength ? lengthMessage : undefined),
  });
  await applyOperations(selected.directory, [{ op: 'edit-hook', entry, hook }]);
}

/** Acts on the index items of the selected rows, or else on the entries of the selected topics. */
async function setPinned(explorer: Explorer, selection: Selection, op: 'pin' | 'unpin'): Promise<void> {
  const rows = getSelectedRows(explorer, selection);
  const directory = rows.find(({ item }) => item)?.directory;
  if (directory) {
    const operations = rows
      .filter((row) => row.directory === directory)
      .flatMap(({ memory, item }) => (item ? { op, target: { memory, lines: item } } : []));
    await applyOperations(directory, operations);
    return;
  }
  const prompt = op === 'pin' ? t('Pin which memory?') : t('Unpin which memory?');
  const selected = await chooseTopics(explorer, selection, prompt);
  const operations = selected.paths.map((target) => ({ op, target }));
  await applyOperations(selected.directory, operations);
}

/** Returns the entries of those `rows` that share the first row's snapshot, or undefined if there are none. */
function getRowEntries(rows: readonly MemoryRef[]): SelectedEntries | undefined {
  const [firstRow] = rows;
  const [first, ...rest] = rows.flatMap(({ item, memory }) =>
    item?.kind === 'entry' && memory === firstRow?.memory ? { memory, lines: item } : [],
  );
  return firstRow && first && { directory: firstRow.directory, entries: [first, ...rest] };
}

async function chooseEntries(explorer: Explorer, selection: Selection, prompt: string): Promise<SelectedEntries> {
  const rowEntries = getRowEntries(getSelectedRows(explorer, selection));
  if (rowEntries) return rowEntries;
  const { directory, note } = await chooseTopics(explorer, selection, prompt);
  const [entry] = getEntriesByPath(directory.memory).get(note.path) ?? [];
  if (!entry) throw new UserError('not-found', t('{0} has no entry of its own in MEMORY.md.', note.path));
  return { directory, entries: [{ memory: directory.memory, lines: entry }] };
}

/** A drop on a row moves entries there, on MEMORY.md to the top, and on a group sets the type or archives. */
export function createDragAndDropController(): vscode.TreeDragAndDropController<Row> {
  // VS Code serialises drag data as JSON, which fails for rows, so only an ID is transferred.
  let drag: { id: string; rows: readonly Row[] } | undefined;
  return {
    dragMimeTypes: ['text/uri-list'],
    dropMimeTypes: [ROWS_MIME_TYPE],
    handleDrag(rows, transfer) {
      const uris = rows.flatMap(({ directory, note }) => (note ? directory.getUri(note.path).toString() : []));
      drag = { id: randomUUID(), rows };
      transfer.set(ROWS_MIME_TYPE, new vscode.DataTransferItem(drag.id));
      transfer.set('text/uri-list', new vscode.DataTransferItem(uris.join('\r\n')));
    },
    async handleDrop(target, transfer) {
      if (!target || !drag || (await transfer.get(ROWS_MIME_TYPE)?.asString()) !== drag.id) return;
      const rows = drag.rows.filter(({ directory, kind }) => directory === target.directory && kind === 'topic');
      if (rows.length > 0 && !rows.map(getRowId).includes(getRowId(target)))
        await withErrorReporting(() => dropRows(rows, target));
    },
  };
}

async function dropRows(rows: Row[], target: Row): Promise<unknown> {
  const sourceGroup = rows[0]?.parent?.group;
  const targetGroup = target.group ?? target.parent?.group;
  if (sourceGroup === 'archive') return targetGroup === 'archive' ? undefined : runCommand('restore', rows[0], rows);
  if (targetGroup === 'archive') return runCommand('archive', rows[0], rows);

  const type = targetGroup === sourceGroup ? undefined : asMemoryType(targetGroup);
  const topics = [...new Set(rows.flatMap(({ note }) => note?.path ?? []))];
  const operation: Operation | undefined = type ? { op: 'type', topics, type } : toReorderOperation(rows, target);
  return operation && applyOperations(target.directory, [operation]);
}

function toReorderOperation(rows: Row[], { kind, memory, item }: Row): Operation | undefined {
  const entries = getRowEntries(rows)?.entries;
  if (!entries) return undefined;
  if (kind === 'index') return { op: 'reorder', entries, to: 'top' };
  if (!item || (item.kind === 'entry' && item.shape === 'row')) return undefined;
  // Entries dragged downwards are inserted after the target entry.
  if (item.kind === 'entry' && entries[0].lines.start < item.start)
    return { op: 'reorder', entries, to: { after: { memory, lines: item } } };
  return { op: 'reorder', entries, to: { before: { memory, lines: item } } };
}
