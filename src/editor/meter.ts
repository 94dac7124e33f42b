import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { getNotLoadedReason } from '../app/host';
import { formatUsage } from '../core/format';
import { NEAR_LIMIT } from '../core/limits';
import { getUnloadedItems, hidesItemsAsFrontmatter } from '../core/model/outline/items';
import { addDisposable } from './disposables';
import { describeBudget, getBudgetLevel } from './ui/memory-text';
import { buildTooltip, escapeMarkdown } from './ui/safe-text';
import { coalesceCalls } from './workspace/scheduling';
import type { Store } from './workspace/store';
import type { WatchedDirectory } from './workspace/watched-directory';

const TOOLTIP_DELAY_MS = 300;

/** The status bar item that shows the budget of the active directory. */
export class Meter {
  readonly item = addDisposable(vscode.window.createStatusBarItem('meter', vscode.StatusBarAlignment.Right, 90));
  /** Each adds a plain-text paragraph to the tooltip. Call `update` when its result changes. */
  readonly tooltipProviders: ((directory: WatchedDirectory) => string | undefined)[] = [];
  /** Deferred, because the tooltip needs the outline and a token estimate. */
  private readonly scheduleTooltipUpdate = coalesceCalls(() => {
    const directory = this.store.active;
    if (directory?.isComplete) this.item.tooltip = this.renderTooltip(directory);
  }, TOOLTIP_DELAY_MS);

  constructor(private readonly store: Store) {
    this.item.name = t('Claude Memory');
    addDisposable(this.scheduleTooltipUpdate);
    store.onDidChange(() => this.update());
    store.onDidChangeActive(() => this.update());
    this.update();
  }

  update(): void {
    const { item } = this;
    const directory = this.store.active;
    if (!directory || (directory.location.enabled && !directory.memory.hasIndex)) return item.hide();

    const { memory, location } = directory;
    const isLoaded = getNotLoadedReason(location) === undefined;
    const level = isLoaded ? getBudgetLevel(memory) : undefined;
    let label = isLoaded ? formatUsage(memory.budget) : t('Memory off');
    if (isLoaded && hidesItemsAsFrontmatter(memory))
      label = t('{0} · {1} unseen', label, getUnloadedItems(memory).length);
    item.text = `$(${level ?? (isLoaded ? 'book' : 'circle-slash')}) ${label}`;
    item.backgroundColor = level && new vscode.ThemeColor(`statusBarItem.${level}Background`);
    item.accessibilityInformation = { label: `${t('Claude Memory')}: ${label}`, role: 'button' };
    item.command = isLoaded ? 'memoryExplorer.goToCutoff' : 'memoryExplorer.explainFolder';
    this.scheduleTooltipUpdate();
    item.show();
  }

  private renderTooltip(directory: WatchedDirectory): vscode.MarkdownString {
    const { memory, location } = directory;
    const notLoadedReason = getNotLoadedReason(location);
    const tooltip = buildTooltip(
      t('Claude’s memory of {0}', location.name),
      ...(notLoadedReason ? [notLoadedReason] : describeBudget(memory)),
      ...this.tooltipProviders.map((provider) => provider(directory)),
    );
    if (notLoadedReason) return tooltip;
    const commandTitles = {
      ...(memory.budget.usage >= NEAR_LIMIT && { 'memoryExplorer.makeItFit': t('Make It Fit') }),
      'memoryExplorer.showLoaded': t('Show What Claude Loads'),
    };
    const links = Object.entries(commandTitles).map(([id, title]) => `[${escapeMarkdown(title)}](command:${id})`);
    tooltip.isTrusted = { enabledCommands: Object.keys(commandTitles) };
    return tooltip.appendMarkdown(`\n\n${links.join(' · ')}`);
  }
}
