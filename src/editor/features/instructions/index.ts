import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { resolveRealPath } from '../../../app/host';
import { createInstructionFixPlanner, isInstructionPath } from '../../../app/instructions';
import { formatLineCount, formatNumber } from '../../../core/format';
import type { Fix, RuleFinding } from '../../../core/rules/finding';
import { addDisposable, addListener } from '../../disposables';
import { applyAndNotify } from '../../edit/apply';
import type { Explorer } from '../../explorer';
import type { FileFindings } from '../../problems/problems';
import { createContextKeySetter } from '../../ui/commands';
import { RowView } from '../../ui/views';
import { onDidChangeWorkspace } from '../../workspace/host';
import { coalesceCalls } from '../../workspace/scheduling';
import { buildRootRows, computeStartupCost } from './rows';
import { WatchedProject } from './watched-project';

const REDRAW_DELAY_MS = 30;

/** Watches the instruction files of each workspace folder, for the Problems panel, the meter and Loaded at Startup. */
export function registerInstructions({ store, meter, problems }: Explorer): void {
  const { workspace } = vscode;
  let projects: WatchedProject[] = [];
  let findings: FileFindings[] = [];
  let isScanEnabled = false;
  const setStartupRead = createContextKeySetter('startupRead');
  const { view, redraw } = new RowView('startup', () => buildRootRows(projects, getActivePath()));

  /** Scanning subdirectories is deferred until the view or an instruction file is opened. */
  const enableScan = (): void => {
    isScanEnabled = true;
    for (const project of projects) project.enableScan();
  };
  const scheduleRedraw = coalesceCalls(() => {
    if (!view.visible) return;
    enableScan();
    setStartupRead(projects.every(({ scan }) => scan));
    view.message = getViewMessage(projects);
    redraw();
  }, REDRAW_DELAY_MS);
  const publishChanges = (): void => {
    findings = collectFindings(projects);
    problems.publish();
    meter.update();
    scheduleRedraw();
  };
  const createProjects = (): void => {
    projects = (workspace.workspaceFolders ?? []).map((folder) => new WatchedProject(store, folder, publishChanges));
    if (isScanEnabled) enableScan();
  };
  const disposeProjects = (): void => projects.forEach((project) => project.dispose());
  const handleChange = (uri: vscode.Uri): void => projects.forEach((project) => project.handleChange(uri));
  const handleDocument = ({ uri }: vscode.TextDocument): void => {
    if (uri.scheme !== 'file') return;
    if (isInstructionPath(uri.path)) enableScan();
    handleChange(uri);
  };

  const watcher = workspace.createFileSystemWatcher('**');
  addDisposable(vscode.Disposable.from(watcher, scheduleRedraw, { dispose: disposeProjects }));
  watcher.onDidChange(handleChange);
  for (const onEvent of [watcher.onDidCreate, watcher.onDidDelete])
    onEvent((uri) => projects.forEach((project) => project.handleCreateOrDelete(uri)));
  addListener(workspace.onDidOpenTextDocument, handleDocument);
  addListener(workspace.onDidCloseTextDocument, handleDocument);
  addListener(workspace.onDidChangeTextDocument, ({ document }) => handleDocument(document));
  addListener(onDidChangeWorkspace, () => {
    disposeProjects();
    createProjects();
    publishChanges();
  });
  addListener(vscode.window.onDidChangeActiveTextEditor, scheduleRedraw);
  view.onDidChangeVisibility(scheduleRedraw);
  store.onDidChange(scheduleRedraw);
  problems.addSource(() => findings);
  meter.tooltipProviders.push((directory) => {
    const project = projects.find(({ memoryDirectory }) => memoryDirectory === directory);
    if (!project?.snapshot) return undefined;
    const { lines, tokens } = computeStartupCost(project);
    const amounts = [formatLineCount(lines), formatNumber(tokens)];
    return t('Loaded at startup, with all instruction files: {0}, about {1} tokens.', ...amounts);
  });
  createProjects();
  workspace.textDocuments.forEach(handleDocument);
  scheduleRedraw();
}

/** A file that several projects share, such as the user's CLAUDE.md, is reported for the first project only. */
function collectFindings(projects: readonly WatchedProject[]): FileFindings[] {
  const byRealPath = new Map<string, { project: WatchedProject; findings: RuleFinding[] }>();
  for (const project of projects.toReversed())
    for (const [path, findings] of Map.groupBy(project.findings, ({ note }) => resolveRealPath(note.path)))
      byRealPath.set(path, { project, findings });
  if (byRealPath.size === 0) return [];

  const openUris = vscode.workspace.textDocuments.map(({ uri }) => uri).filter(({ scheme }) => scheme === 'file');
  const urisByRealPath = Map.groupBy(openUris, ({ fsPath }) => resolveRealPath(fsPath));
  return [...byRealPath].flatMap(([path, { project, findings }]) => {
    // The findings of a symlinked file are published under the path that it is open with.
    const uris = urisByRealPath.get(path) ?? [project.getUri(path)];
    const apply = async (fix: Fix, answer: string | undefined, finding: RuleFinding): Promise<void> => {
      if (!project.memoryDirectory) return;
      const { planner, externalPaths } = createInstructionFixPlanner(project.source, finding, fix, answer);
      await applyAndNotify(project.memoryDirectory, planner, externalPaths);
    };
    return uris.map((uri) => ({ uri, findings, apply }));
  });
}

function getActivePath(): string | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri?.scheme === 'file' ? resolveRealPath(uri.fsPath) : undefined;
}

function getViewMessage(projects: readonly WatchedProject[]): string | undefined {
  if (projects.some(({ snapshot }) => snapshot?.files.some(({ skipReason }) => skipReason?.kind === 'restricted')))
    return t(
      'Restricted Mode: imports that lead outside the workspace are not followed, so Claude may load more than this.',
    );
  const isPartial = projects.some(({ scan }) => scan && !scan.isComplete);
  return isPartial ? t('The project is too large to search to its end, so some subfolders are missing.') : undefined;
}
