import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { isGuardInstalled } from '../../app/guard';
import { getNotLoadedReason } from '../../app/host';
import { UserError } from '../../core/errors';
import { formatLimit } from '../../core/format';
import type { Memory } from '../../core/model/memory';
import { INDEX } from '../../core/model/paths';
import { addDisposable, addListener } from '../disposables';
import type { Explorer } from '../explorer';
import { registerDirectoryCommand } from '../ui/choose';
import { createCommand, createContextKeySetter, runCommand, showNotification } from '../ui/commands';
import { keepWalkthroughOpen, toRange } from '../ui/documents';
import { formatCutoffLabel } from '../ui/memory-text';
import { ReadOnlyDocuments } from '../ui/read-only';
import type { Store } from '../workspace/store';
import type { WatchedDirectory } from '../workspace/watched-directory';

type Decorations = Partial<Record<'border' | 'label' | 'unloaded', vscode.DecorationOptions[]>>;

/** A line up to this length fits beside the label at any window width. */
const MAX_LABELLED_LINE_LENGTH = 60;

export function registerCutoff({ store }: Explorer): void {
  registerDecorations(store);
  registerOverLimitNotification(store);
  registerShowLoaded(store);
  registerDirectoryCommand(store, 'goToCutoff', goToCutoff);
}

function registerDecorations(store: Store): void {
  const { window } = vscode;
  const setIndexActive = createContextKeySetter('indexActive');
  const setMemoryActive = createContextKeySetter('memoryActive');
  const color = new vscode.ThemeColor('editorError.foreground');
  // A whole-line border would repeat on each row of a wrapped line, so this is a box with zero layout width.
  const borderType = window.createTextEditorDecorationType({
    before: { contentText: '', backgroundColor: color, width: '100vw', height: '2px', margin: '0 -100vw 0.9em 0' },
    overviewRulerColor: color,
    overviewRulerLane: vscode.OverviewRulerLane.Full,
  });
  const textColor = new vscode.ThemeColor('editor.background');
  const labelType = window.createTextEditorDecorationType({
    before: { color: textColor, backgroundColor: color, fontWeight: 'bold', margin: '0 1ch 0 0' },
  });
  const dimmedType = window.createTextEditorDecorationType({ opacity: '0.45' });
  const italicType = window.createTextEditorDecorationType({ fontStyle: 'italic' });

  const updateDecorations = (): void => {
    const { Dark, Light } = vscode.ColorThemeKind;
    const isHighContrast = ![Dark, Light].includes(window.activeColorTheme.kind);
    for (const editor of window.visibleTextEditors) {
      if (!editor.document.uri.path.endsWith(`/${INDEX}`)) continue;
      const { border = [], label = [], unloaded = [] } = computeDecorations(store, editor.document);
      editor.setDecorations(borderType, border);
      editor.setDecorations(labelType, label);
      editor.setDecorations(dimmedType, isHighContrast ? [] : unloaded);
      editor.setDecorations(italicType, isHighContrast ? unloaded : []);
    }
    const activeUri = window.activeTextEditor?.document.uri;
    const role = activeUri && store.findNote(activeUri)?.note.role;
    setIndexActive(role === 'index');
    setMemoryActive(role !== undefined);
  };
  updateDecorations();
  addDisposable(vscode.Disposable.from(borderType, labelType, dimmedType, italicType));
  addListener(window.onDidChangeActiveColorTheme, updateDecorations);
  store.onDidChange(updateDecorations);
  store.onDidChangeActive(updateDecorations);
  const provideCodeLenses = (document: vscode.TextDocument): vscode.CodeLens[] => listCodeLenses(store, document);
  const provider = { onDidChangeCodeLenses: store.onDidChange, provideCodeLenses };
  addDisposable(vscode.languages.registerCodeLensProvider({ scheme: 'file', pattern: `**/${INDEX}` }, provider));
}

function computeDecorations(store: Store, document: vscode.TextDocument): Decorations {
  const openNote = store.findNote(document.uri);
  if (openNote?.note.role !== 'index') return {};
  const { memory } = openNote;
  const { index, budget } = memory;
  const dropped = budget.droppedSpans.map((span) => ({
    range: toRange(index, span),
    hoverMessage:
      span.kind === 'comment'
        ? t('Claude Code drops this comment. It takes no room.')
        : t('Claude Code drops this as frontmatter. It takes no room.'),
  }));
  if (!budget.cutoff) return { unloaded: dropped };
  const { offset } = budget.cutoff;
  const range = toRange(index, { start: offset });
  const contentText = ` ▼ ${formatCutoffLabel(memory)} `.replaceAll(' ', '\u00A0');
  return {
    border: [{ range }],
    label: needsCodeLens(memory, document) ? [] : [{ range, renderOptions: { before: { contentText } } }],
    unloaded: [...dropped, { range: toRange(index, { start: offset, end: index.text.length }) }],
  };
}

/**
 * The label precedes the first unloaded line, because the end of an index line is often outside the viewport.
 * With word wrap, it would push the end of a long line out of the viewport, so a code lens shows it instead.
 */
function needsCodeLens({ index: { lines }, budget: { cutoff } }: Memory, document: vscode.TextDocument): boolean {
  if (!cutoff || cutoff.offset !== lines.getStartOffset(cutoff.line)) return false;
  if (lines.getLine(cutoff.line).length <= MAX_LABELLED_LINE_LENGTH) return false;
  const settings = vscode.workspace.getConfiguration('editor', document);
  return settings.get('wordWrap') !== 'off' && settings.get('codeLens') === true;
}

function listCodeLenses(store: Store, document: vscode.TextDocument): vscode.CodeLens[] {
  const openNote = store.findNote(document.uri);
  const offset = openNote?.memory.budget.cutoff?.offset;
  if (openNote?.note.role !== 'index' || offset === undefined || !needsCodeLens(openNote.memory, document)) return [];
  const title = `▼ ${formatCutoffLabel(openNote.memory)} · ${t('Make It Fit…')}`;
  return [
    new vscode.CodeLens(toRange(openNote.note, { start: offset }), createCommand('makeItFit', title, document.uri)),
  ];
}

/** Goes to the end of the index if there is no cutoff. */
async function goToCutoff(directory: WatchedDirectory): Promise<void> {
  const { index, budget, hasIndex } = directory.memory;
  if (!hasIndex) throw new UserError('not-found', t('No MEMORY.md yet.'));
  const selection = toRange(index, { start: budget.cutoff?.offset ?? index.text.trimEnd().length });
  await keepWalkthroughOpen();
  const editor = await vscode.window.showTextDocument(directory.getUri(INDEX), { selection });
  editor.revealRange(selection, vscode.TextEditorRevealType.InCenter);
}

/** Notifies once when a write takes an index over its limit. An index that was already over it is not reported. */
function registerOverLimitNotification(store: Store): void {
  const wasTruncated = new WeakMap<WatchedDirectory, boolean>();
  const checkDirectory = (directory: WatchedDirectory): void => {
    const { cutoff, lines } = directory.saved.budget;
    // A file is briefly empty while it is being rewritten.
    if (lines === 0 && wasTruncated.has(directory)) return;
    const { name, enabled } = directory.location;
    if (cutoff && enabled && wasTruncated.get(directory) === false) {
      const limit = formatLimit(cutoff.limit);
      const message = t('The memory of {0} has passed the {1}. Claude will not see its newest entries.', name, limit);
      showNotification(message, {
        [t('Make It Fit')]: () => runCommand('makeItFit', { directory }),
        [t('Go to Cutoff')]: () => runCommand('goToCutoff', { directory }),
        ...(!isGuardInstalled(store.host) && { [t('Install Guard…')]: () => runCommand('guard') }),
      });
    }
    wasTruncated.set(directory, cutoff !== undefined);
  };
  store.directories.forEach(checkDirectory);
  store.onDidChange(() => store.directories.forEach(checkDirectory));
}

/** Show What Claude Loads: a read-only document with exactly the loaded text, updated as the index changes. */
function registerShowLoaded(store: Store): void {
  const getLoadedText = ({ query }: vscode.Uri): string | undefined =>
    store.directories.find(({ path }) => path === query)?.memory.budget.loadedText;
  const documents = new ReadOnlyDocuments('memory-explorer-loaded', getLoadedText);
  store.onDidChange(() => documents.refresh());
  registerDirectoryCommand(store, 'showLoaded', async ({ path, location, memory }) => {
    const notLoadedReason = getNotLoadedReason(location);
    if (notLoadedReason) throw new UserError('not-applicable', notLoadedReason);
    if (!memory.hasIndex) throw new UserError('not-found', t('No MEMORY.md yet.'));
    await vscode.window.showTextDocument(documents.createUri(`${t('What Claude loads')}.md`, path));
  });
}
