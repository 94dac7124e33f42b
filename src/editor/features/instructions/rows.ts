import { relative, sep } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { abbreviateHome, getNotLoadedReason, getRelativePath } from '../../../app/host';
import { memoize } from '../../../core/collections';
import { computeCost, computeLoadedCost, formatCost, sumCosts, type Cost } from '../../../core/instructions/cost';
import { describeLoadReason, formatGroupLabel, formatSkipLabel } from '../../../core/instructions/describe';
import { appliesToPath, type InstructionFile, type LoadTiming, type Startup } from '../../../core/instructions/model';
import { INDEX } from '../../../core/model/paths';
import { describeBudget } from '../../ui/memory-text';
import { buildTooltip, escapeUiText } from '../../ui/safe-text';
import { createOpenCommand, createThemeIcon, type TreeRow } from '../../ui/views';
import type { WatchedDirectory } from '../../workspace/watched-directory';
import type { WatchedProject } from './watched-project';

const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const MAX_EXPANDED_ROWS = 30;
const GROUP_ICONS = { startup: 'rocket', 'on-demand': 'watch', never: 'eye-closed' };
const OWNER_ICONS = { managed: 'organization', user: 'account', local: 'lock', project: 'file', agents: 'file' };

interface InstructionRow extends TreeRow<InstructionRow> {}

interface RowContext {
  project: WatchedProject;
  snapshot: Startup;
  isActive: (file: InstructionFile) => boolean;
}

/** `activePath` is the real path of the file in the active editor. A single project gets no row of its own. */
export function buildRootRows(projects: readonly WatchedProject[], activePath: string | undefined): InstructionRow[] {
  const isActive = (file: InstructionFile): boolean => activePath !== undefined && appliesToPath(file, activePath);
  const buildGroupRows = (project: WatchedProject): InstructionRow[] => {
    const { snapshot } = project;
    const timings = ['startup', 'on-demand', 'never'] as const;
    return snapshot ? timings.flatMap((loads) => buildGroupRow({ project, snapshot, isActive }, loads) ?? []) : [];
  };
  if (projects.length === 1) return projects.flatMap(buildGroupRows);
  return projects.map((project) => ({
    id: String(project.workspaceFolder.index),
    label: escapeUiText(project.workspaceFolder.name),
    description: formatCost(computeStartupCost(project)),
    iconPath: createThemeIcon('root-folder'),
    collapsibleState: Expanded,
    getChildren: () => buildGroupRows(project),
  }));
}

export function computeStartupCost(project: WatchedProject): Cost {
  const costs = project.snapshot?.files.filter(({ loads }) => loads === 'startup').map(computeCost) ?? [];
  const directory = findIndexDirectory(project, 'startup');
  return sumCosts(directory ? [...costs, computeLoadedCost(directory.memory.budget)] : costs);
}

/** Returns the memory directory if its index belongs in the group `loads`, and is not listed as an import. */
function findIndexDirectory(project: WatchedProject, loads: LoadTiming): WatchedDirectory | undefined {
  const { memoryDirectory, snapshot } = project;
  if (!memoryDirectory?.memory.hasIndex || snapshot?.importsIndex) return undefined;
  return loads === (getNotLoadedReason(memoryDirectory.location) ? 'never' : 'startup') ? memoryDirectory : undefined;
}

function buildGroupRow(context: RowContext, loads: LoadTiming): InstructionRow | undefined {
  const { project, snapshot, isActive } = context;
  const files = snapshot.files.filter((file) => file.loads === loads);
  const directory = findIndexDirectory(project, loads);
  const indexRows = directory ? [buildIndexRow(project, directory)] : [];
  const rowCount = files.length + indexRows.length;
  if (rowCount === 0) return undefined;
  const activeCount = files.filter(isActive).length;
  const countLabel = activeCount > 0 ? t('{0} of {1} for the active file', activeCount, rowCount) : String(rowCount);
  const topLevelFiles = files.filter((file) => !getParentFile(file));
  return {
    id: `${project.workspaceFolder.index}:${loads}`,
    label: formatGroupLabel(loads),
    description: loads === 'startup' ? formatCost(computeStartupCost(project)) : countLabel,
    // Without an icon here, VS Code indents each group's files differently.
    iconPath: createThemeIcon(GROUP_ICONS[loads]),
    collapsibleState: loads !== 'startup' && topLevelFiles.length > MAX_EXPANDED_ROWS ? Collapsed : Expanded,
    getChildren: () => [...topLevelFiles.map((file) => buildFileRow(context, file)), ...indexRows],
  };
}

/** An import is nested under its importer, unless the importer is in another group. */
function getParentFile({ importedBy, loads }: InstructionFile): InstructionFile | undefined {
  return loads !== 'never' && importedBy?.loads === loads ? importedBy : undefined;
}

const groupByParent = memoize(({ files }: Startup) => Map.groupBy(files, getParentFile));

function buildFileRow(context: RowContext, file: InstructionFile): InstructionRow {
  const { project, snapshot } = context;
  const { path, skipReason } = file;
  const imports = groupByParent(snapshot).get(file) ?? [];
  const isActive = context.isActive(file);
  const cost = file.note && formatCost(computeCost(file));
  const scopeLabel = isActive ? t('applies to the active file') : file.scope?.paths.join(', ');
  const description = skipReason ? formatSkipLabel(skipReason) : [scopeLabel, cost].filter(Boolean).join(' · ');
  const isIndex = file.realPath === snapshot.indexPath && !skipReason;
  const indexNotice = isIndex && t('This is the memory index. Imported, it has no cutoff.');
  return {
    // VS Code keeps a row collapsed when it gains its first child, unless its id changes.
    id: `${project.workspaceFolder.index}:${file.loads}:${path}:${imports.length > 0}`,
    label: escapeUiText(formatShortPath(snapshot, path).replace(/^\.claude\/(?=rules\/)/, '')),
    description: escapeUiText(description),
    iconPath: getFileIcon(file, isActive),
    tooltip: buildTooltip('', path, describeLoadReason(file), indexNotice, cost),
    command: skipReason?.kind === 'restricted' ? undefined : createOpenCommand(project.getUri(path)),
    collapsibleState: imports.length > 0 ? Expanded : None,
    getChildren: () => imports.map((imported) => buildFileRow(context, imported)),
  };
}

function buildIndexRow({ workspaceFolder }: WatchedProject, directory: WatchedDirectory): InstructionRow {
  const uri = directory.getUri(INDEX);
  const row = { id: `${workspaceFolder.index}:index`, label: INDEX, command: createOpenCommand(uri) };
  const notLoadedReason = getNotLoadedReason(directory.location);
  if (notLoadedReason) {
    const iconPath = createThemeIcon('circle-slash');
    return { ...row, description: t('turned off'), iconPath, tooltip: buildTooltip('', notLoadedReason) };
  }
  const { budget } = directory.memory;
  const cost = formatCost(computeLoadedCost(budget));
  return {
    ...row,
    description: budget.cutoff ? t('{0} · the rest is cut', cost) : cost,
    iconPath: budget.cutoff ? createThemeIcon('error', 'errorForeground') : createThemeIcon('book'),
    tooltip: buildTooltip('', uri.fsPath, ...(directory.isComplete ? describeBudget(directory.memory) : [])),
  };
}

function getFileIcon({ skipReason, importedBy, location }: InstructionFile, isActive: boolean): vscode.ThemeIcon {
  if (isActive) return createThemeIcon('pass-filled', 'testing.iconPassed');
  if (skipReason) return createThemeIcon(skipReason.kind === 'restricted' ? 'shield' : 'circle-slash');
  return createThemeIcon(importedBy ? 'mention' : location.isRule ? 'law' : OWNER_ICONS[location.owner]);
}

function formatShortPath({ start, home }: Startup, path: string): string {
  const abbreviatedPath = abbreviateHome(home, path);
  const relativePath = relative(start, path).replaceAll(sep, '/');
  const prefersRelative = abbreviatedPath === path && !relativePath.startsWith('../../../');
  return getRelativePath(start, path) ?? (prefersRelative ? relativePath : abbreviatedPath);
}
