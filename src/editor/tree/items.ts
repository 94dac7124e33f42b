import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { getNotLoadedReason } from '../../app/host';
import { formatLineCount, formatSize, formatUsage } from '../../core/format';
import { NEAR_LIMIT } from '../../core/limits';
import { getEntryHook } from '../../core/model/outline/entry';
import { getItemTitle } from '../../core/model/outline/items';
import { INDEX } from '../../core/model/paths';
import { getNoteTitle, summarizeText } from '../../core/model/summary';
import { maskSecrets } from '../../core/secrets/detect';
import { stripInlineMarkdown } from '../../core/text/strip-markdown';
import { createCommand } from '../ui/commands';
import { describeBudget, formatCutoffLabel, formatNoteDetails, getBudgetLevel } from '../ui/memory-text';
import { buildTooltip } from '../ui/safe-text';
import { createThemeIcon } from '../ui/views';
import { getRowId, isRowPinned, type Row, type RowGroup, type RowState } from './rows';

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
/** A larger group starts collapsed, so that it neither pushes the others out of the viewport nor slows the view. */
const MAX_EXPANDED_GROUP_SIZE = 100;
const MAX_HOOK_LENGTH = 200;
/** A URI of this scheme selects a row's file decoration. It encodes only the state, so a decoration is never stale. */
const STATE_SCHEME = 'memory-explorer-state';

const GROUP_ICONS: Record<RowGroup, string> = {
  user: 'person',
  feedback: 'comment-discussion',
  project: 'project',
  reference: 'bookmark',
  other: 'files',
  inline: 'list-selection',
  unlisted: 'files',
  archive: 'archive',
};

/** Each state has its own icon and badge, so that colour is never the only indicator. */
const STATE_STYLES: Record<RowState, { icon: string; badge?: string; color?: string }> = {
  loaded: { icon: 'note' },
  'past-cutoff': { icon: 'eye-closed', badge: '✂', color: 'list.errorForeground' },
  frontmatter: { icon: 'eye-closed', badge: '✂', color: 'list.errorForeground' },
  indirect: { icon: 'references', badge: '↳' },
  orphan: { icon: 'debug-disconnect', badge: '?', color: 'list.warningForeground' },
  missing: { icon: 'circle-slash', badge: '✕', color: 'list.warningForeground' },
  archived: { icon: 'archive', color: 'list.deemphasizedForeground' },
};

/** This module loads after `activate` has configured the translations. */
const STATE_DESCRIPTIONS: Record<RowState, string> = {
  loaded: t('Listed in the part of the index that Claude loads'),
  'past-cutoff': t('Past the cutoff: Claude does not see it'),
  frontmatter: t('Hidden by the opening ---: Claude does not see it'),
  indirect: t('Reachable only through another file'),
  orphan: t('Orphan: the index does not lead to it'),
  missing: t('Missing: the file does not exist'),
  archived: t('Archived: Claude does not see it'),
};

export function toTreeItem(row: Row): vscode.TreeItem {
  const item = Object.assign(new vscode.TreeItem(''), { id: getRowId(row), contextValue: row.kind }, renderRow(row));
  if (!row.children) item.command ??= createCommand('openRow', t('Open'), row);
  return item;
}

/** `extraParagraph` comes from `MemoryTree.describeTopic`. */
export function buildRowTooltip(row: Row, extraParagraph?: string): vscode.MarkdownString | undefined {
  const { kind, directory, memory, note, item, state } = row;
  const { location } = directory;
  if (kind === 'group') return undefined;
  if (kind === 'notice') return buildTooltip('', row.label);
  if (!state) {
    const budget = getNotLoadedReason(location) ? [] : describeBudget(memory);
    return buildTooltip(location.name, ...budget, location.path, location.reason);
  }
  const details =
    item?.kind === 'inlineSection'
      ? [summarizeText(memory.index.lines.slice(item)).getHook(MAX_HOOK_LENGTH), formatSize(item)]
      : [note?.frontmatter.description ?? getRowDescription(row), note && formatNoteDetails(note)];
  return buildTooltip(getRowTitle(row), ...details, extraParagraph, STATE_DESCRIPTIONS[state]);
}

function renderRow(row: Row): vscode.TreeItem {
  const { directory, memory, label, children = [], group = 'other' } = row;
  switch (row.kind) {
    case 'directory':
      return {
        label: directory.location.name,
        description: memory.hasIndex ? formatUsage(memory.budget) : t('no memory yet'),
        contextValue: directory.origin === 'workspace' ? 'folder' : 'pickedFolder',
        iconPath: createThemeIcon(directory.location.loading === 'subagent' ? 'hubot' : 'folder'),
        collapsibleState: Expanded,
      };
    case 'notice': {
      const unloaded = directory.location.unloadedDirectories?.find(({ notice }) => notice === label);
      return {
        label: unloaded ? t('Bring in memory that Claude does not read…') : label,
        description: unloaded?.location.path,
        command: unloaded && createCommand('bringIn', t('Bring In'), unloaded),
        iconPath: createThemeIcon('warning', 'list.warningForeground'),
      };
    }
    case 'index': {
      const level = getBudgetLevel(memory);
      return {
        label: INDEX,
        description: formatUsage(memory.budget),
        iconPath: createThemeIcon(level ?? 'book', level && `list.${level}Foreground`),
        contextValue: memory.budget.cutoff || memory.budget.usage >= NEAR_LIMIT ? 'fullIndex' : 'index',
      };
    }
    case 'group': {
      const unloadedCount = children.filter(({ state }) => state === 'past-cutoff' || state === 'frontmatter').length;
      return {
        label,
        description: unloadedCount > 0 ? t('{0} · {1} unseen', children.length, unloadedCount) : `${children.length}`,
        iconPath: createThemeIcon(GROUP_ICONS[group]),
        collapsibleState: group === 'archive' || children.length > MAX_EXPANDED_GROUP_SIZE ? Collapsed : Expanded,
      };
    }
    case 'cutoff':
      return {
        label: t('Cutoff'),
        description: formatCutoffLabel(memory),
        iconPath: createThemeIcon('fold-down', 'list.errorForeground'),
      };
    default:
      return renderTopicOrSection(row);
  }
}

function renderTopicOrSection(row: Row): vscode.TreeItem {
  const { kind, state = 'loaded' } = row;
  const style = STATE_STYLES[state];
  const isPinned = isRowPinned(row);
  const isSection = kind === 'inlineSection';
  const label = maskSecrets(getRowTitle(row));
  const description = getRowDescription(row);
  const accessibleTexts = [label, description, isPinned && t('Pinned'), STATE_DESCRIPTIONS[state]];
  const loadedIcon = isPinned ? 'pinned' : isSection ? 'list-selection' : style.icon;
  const kindContext = !isPinned ? kind : isSection ? 'pinnedSection' : 'pinnedTopic';
  return {
    label,
    description,
    iconPath: createThemeIcon(state === 'loaded' ? loadedIcon : style.icon, style.color),
    resourceUri: vscode.Uri.from({ scheme: STATE_SCHEME, path: `/${state}` }),
    contextValue: ['missing', 'archived', 'orphan'].includes(state) ? state : kindContext,
    accessibilityInformation: { label: accessibleTexts.filter(Boolean).join(', ') },
  };
}

function getRowTitle({ memory, item, note }: Row): string {
  return item ? getItemTitle(memory, item) : note ? getNoteTitle(note) : '';
}

function getRowDescription({ memory, item, note }: Row): string {
  if (item?.kind === 'inlineSection') return formatLineCount(item.lines);
  const hook = (item && getEntryHook(memory, item)) || stripInlineMarkdown(note?.frontmatter.description ?? '');
  return maskSecrets(hook).slice(0, MAX_HOOK_LENGTH);
}

export function provideFileDecoration({ scheme, path }: vscode.Uri): vscode.FileDecoration | undefined {
  if (scheme !== STATE_SCHEME) return undefined;
  const state = path.slice(1) as RowState;
  const { badge, color } = STATE_STYLES[state];
  if (!badge && !color) return undefined;
  return new vscode.FileDecoration(badge, STATE_DESCRIPTIONS[state], color ? new vscode.ThemeColor(color) : undefined);
}
