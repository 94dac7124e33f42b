// Positions in text documents, and the tabs that show them.
import * as vscode from 'vscode';
import { normalizeLineEnds } from '../../core/claude/top-level';
import { memoize } from '../../core/collections';
import type { Note } from '../../core/model/note';
import { Lines, type Span } from '../../core/text/lines';

/** VS Code treats a lone CR as a line ending. Claude Code, and therefore `note.lines`, does not. */
const getEditorLines = memoize((note: Note) =>
  /\r(?!\n)/.test(note.text) ? new Lines(note.text.replace(/\r(?!\n)/g, '\n')) : note.lines,
);

function toPosition(note: Note, offset: number): vscode.Position {
  const lines = getEditorLines(note);
  const line = lines.getLineIndex(offset);
  return new vscode.Position(line, offset - lines.getStartOffset(line));
}

/** Without `end`, the range is empty. */
export function toRange(note: Note, { start, end = start }: { start: number; end?: number }): vscode.Range {
  return new vscode.Range(toPosition(note, start), toPosition(note, end));
}

export function toOffset(note: Note, { line, character }: vscode.Position): number {
  return getEditorLines(note).getStartOffset(line) + character;
}

/** Returns the lines of `note` that `range` covers. A range that ends at the start of a line excludes that line. */
export function getSelectedLines(note: Note, range: vscode.Range): Span {
  const start = toOffset(note, range.start);
  const end = toOffset(note, range.end);
  return { start: note.lines.getLineIndex(start), end: note.lines.getLineIndex(Math.max(start, end - 1)) + 1 };
}

/** Compares two texts, ignoring line endings, which VS Code normalises. */
export function isSameText(documentText: string | undefined, text: string): boolean {
  if (documentText === undefined) return false;
  return documentText === text || normalizeLineEnds(documentText) === normalizeLineEnds(text);
}

export function listTabs(): readonly vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs);
}

/** Returns those of `tabs` that show a single text document. */
export function listTextTabs(tabs = listTabs()): { tab: vscode.Tab; uri: vscode.Uri }[] {
  return tabs.flatMap((tab) => (tab.input instanceof vscode.TabInputText ? { tab, uri: tab.input.uri } : []));
}

/** The walkthrough is a preview tab, so an editor that one of its buttons opens would replace it. */
export async function keepWalkthroughOpen(): Promise<void> {
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  if (tab?.isPreview && tab.input === undefined) await vscode.commands.executeCommand('workbench.action.keepEditor');
}
