import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { listFindingFixes, listRefactorings, requireExtractFix } from '../../app/list-fixes';
import { createFixPlanner } from '../../app/quick-fix';
import { NEAR_LIMIT } from '../../core/limits';
import type { Fix } from '../../core/rules/finding';
import { overlaps } from '../../core/text/lines';
import { addDisposable } from '../disposables';
import { applyAndNotify } from '../edit/apply';
import type { Explorer } from '../explorer';
import { resolveDirectory, type MemoryRef } from '../ui/choose';
import { createCommand, promptForText, registerCommand } from '../ui/commands';
import { getSelectedLines, isSameText } from '../ui/documents';
import { escapeUiText } from '../ui/safe-text';
import type { Store } from '../workspace/store';
import type { WatchedDirectory } from '../workspace/watched-directory';
import { toDiagnostic, type Problem, type Problems } from './problems';

type FixHandler = (answer?: string) => Promise<unknown>;

const { QuickFix, RefactorExtract, RefactorRewrite } = vscode.CodeActionKind;
/** Only this many of the problems in a selection contribute fixes. */
const MAX_PROBLEM_COUNT = 5;
const BUDGET_RULES = /limit|inline-detail|long-entry/;

/** Provides the quick fixes of the problems at the cursor, and the refactorings of the selected index lines. */
export function registerCodeActions(explorer: Explorer): void {
  const provideCodeActions = (document: vscode.TextDocument, range: vscode.Range): vscode.CodeAction[] =>
    removeDuplicateTitles(listActions(explorer, document, range));
  const selector = { scheme: 'file', pattern: '**/*.{md,json}' };
  const metadata = { providedCodeActionKinds: [QuickFix, RefactorExtract, RefactorRewrite] };
  addDisposable(vscode.languages.registerCodeActionsProvider(selector, { provideCodeActions }, metadata));
  // A fix is a command and not a `WorkspaceEdit`, so that it is planned on the text at the time of selection.
  registerCommand('applyFix', promptAndApplyFix);
  registerCommand('extract', (ref?: MemoryRef | vscode.Uri) => extractDetail(explorer.store, ref));
}

function listActions(explorer: Explorer, document: vscode.TextDocument, range: vscode.Range): vscode.CodeAction[] {
  const selectedProblems = findProblems(explorer.problems, document, range);
  const quickFixes = selectedProblems.slice(0, MAX_PROBLEM_COUNT).flatMap((problem) => listQuickFixes(problem));
  const openNote = explorer.store.getDocumentNote(document);
  if (openNote?.note.role !== 'index' || openNote.note.file.problem) return quickFixes;

  const { directory, memory, note } = openNote;
  const lines = getSelectedLines(note, range);
  const { extractFixes, pinFixes, hasDetail } = listRefactorings(memory, lines);
  const toActions = (fixes: Fix[], kind: vscode.CodeActionKind): vscode.CodeAction[] =>
    fixes.map((fix) => createAction(fix.title, kind, 'applyFix', fix, () => applyFix(directory, fix)));
  const extractActions = toActions(extractFixes, RefactorExtract);
  // The fix for a multi-line selection takes precedence over a finding's fix that has its title but moves more lines.
  const actions = lines.end > lines.start + 1 ? [...extractActions, ...quickFixes] : [...quickFixes, ...extractActions];
  const claudeTitle = t('Move to a topic file, with a line by Claude…');
  if (hasDetail) actions.push(createAction(claudeTitle, RefactorExtract, 'extractWithClaude', openNote, lines));
  actions.push(...toActions(pinFixes, RefactorRewrite));
  if (memory.budget.usage >= NEAR_LIMIT && selectedProblems.some(({ finding }) => BUDGET_RULES.test(finding.rule)))
    actions.push(createAction(t('Make It Fit…'), QuickFix, 'makeItFit', { directory }));
  return actions;
}

function listQuickFixes(problem: Problem): vscode.CodeAction[] {
  const { finding, file } = problem;
  return listFindingFixes(finding).map((fix) => {
    const handler: FixHandler = (answer) =>
      file.apply ? file.apply(fix, answer, finding) : applyFix(file.directory, fix, answer);
    const action = createAction(fix.title, QuickFix, 'applyFix', fix, handler);
    action.diagnostics = [toDiagnostic(problem)];
    return action;
  });
}

/** Returns the problems on the lines of `range`. Skips findings for a stale text, whose offsets would be wrong. */
function findProblems(problems: Problems, document: vscode.TextDocument, range: vscode.Range): Problem[] {
  const problemsByNote = Map.groupBy(problems.getFileProblems(document.uri), ({ finding }) => finding.note);
  return [...problemsByNote].flatMap(([note, noteProblems]) => {
    if (!isSameText(document.getText(), note.text)) return [];
    const lines = getSelectedLines(note, range);
    const offsets = { start: note.lines.getStartOffset(lines.start) - 1, end: note.lines.getStartOffset(lines.end) };
    return noteProblems.filter(({ finding }) => overlaps(offsets, finding.span));
  });
}

function createAction(title: string, kind: vscode.CodeActionKind, name: string, ...args: unknown[]): vscode.CodeAction {
  return { title: escapeUiText(title), kind, command: createCommand(name, title, ...args) };
}

/** Compares the unmasked titles, and keeps the first action of each. */
function removeDuplicateTitles(actions: vscode.CodeAction[]): vscode.CodeAction[] {
  return [...Map.groupBy(actions, ({ command }) => command?.title).values()].flatMap((group) => group.slice(0, 1));
}

async function promptAndApplyFix({ question }: Fix, handler: FixHandler, presetAnswer?: string): Promise<void> {
  const prompt = question && { prompt: escapeUiText(question.prompt), value: question.guess };
  await handler(prompt && (presetAnswer ?? (await promptForText(prompt))));
}

async function applyFix(directory: WatchedDirectory, fix: Fix, answer?: string): Promise<void> {
  await applyAndNotify(directory, createFixPlanner(fix, answer));
}

/** Moves the detail of `row`, or else of the active editor's selection, to a topic. */
async function extractDetail(store: Store, row?: MemoryRef | vscode.Uri): Promise<void> {
  if (row && 'item' in row && row.item) return applyFix(row.directory, requireExtractFix(row.memory, row));
  const editor = vscode.window.activeTextEditor;
  const openNote = editor && store.getDocumentNote(editor.document);
  const lines =
    editor && openNote?.note.role === 'index' ? getSelectedLines(openNote.note, editor.selection) : undefined;
  const directory = openNote?.directory ?? (await resolveDirectory(store));
  await applyFix(directory, requireExtractFix(directory.memory, { lines }));
}
