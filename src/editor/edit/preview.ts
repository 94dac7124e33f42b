import { basename, dirname } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { previewChange, type Planner } from '../../app/apply-change';
import { warmCaches } from '../../app/open-directory';
import { joinMoves, type FileChange } from '../../core/change/change';
import type { ProposalStep } from '../../core/change/edit-result';
import type { Exclusions, Proposal } from '../../core/change/proposal';
import { UserError } from '../../core/errors';
import { formatSize } from '../../core/format';
import type { HistoryRecord } from '../../core/history/record';
import { INDEX } from '../../core/model/paths';
import { maskSecrets } from '../../core/secrets/detect';
import { createCommand, createContextKeySetter, registerCommand, runCommand, showError } from '../ui/commands';
import { buildTooltip } from '../ui/safe-text';
import { createThemeIcon, RowView, type TreeRow } from '../ui/views';
import type { WatchedDirectory } from '../workspace/watched-directory';
import { applyAndNotify, prepareDirectoryForWrite } from './apply';
import type { Diffs } from './diffs';

export interface PreviewRequest {
  /** Name of the action, such as "Make It Fit". */
  title: string;
  directory: WatchedDirectory;
  /** Called initially, after each checkbox change, and after a conflicting write. */
  planner: Planner;
  /** Files outside the directory that the change may write. Their unsaved edits are saved first. */
  externalPaths?: string[];
  /** Adds rows for the budget before and after the change. */
  showsBudget?: boolean;
  /** The change covers every file of a directory, so an added file makes it stale. */
  coversWholeDirectory?: boolean;
}

interface PreviewSession extends PreviewRequest {
  exclusions: MutableExclusions;
  /** Every step shown so far, by ID, so that a skipped step can be checked again. */
  shownSteps: Map<string, ProposalStep>;
  proposal?: Proposal;
  /** Settles when `proposal` reflects `exclusions`. */
  pendingUpdate: Promise<void>;
  isApplying?: boolean;
  resolve: (record?: HistoryRecord) => void;
}

type MutableExclusions = Record<keyof Exclusions, Set<string>>;

export interface PlanRow extends TreeRow<PlanRow> {
  /** Unchecking the row adds `key` to this set of the exclusions. */
  exclusion?: { set: keyof Exclusions; key: string };
}

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const { Checked, Unchecked } = vscode.TreeItemCheckboxState;

/** The Plan view. Shows a proposal with its diffs, and writes it only when the user applies it. */
export class Preview {
  private session?: PreviewSession;
  private readonly setPlanning = createContextKeySetter('planning');
  private readonly rowView = new RowView('plan', () => this.getChildren(), true);

  constructor(private readonly diffs: Diffs) {
    this.rowView.view.onDidChangeCheckboxState(({ items }) => this.setCheckboxStates(items));
    registerCommand('applyPlan', () => this.applyProposal());
    registerCommand('cancelPlan', () => this.closeSession());
    registerCommand('showPlanDiffs', (paths?: unknown) => this.showDiffs(Array.isArray(paths) ? paths : undefined));
  }

  /** Resolves to the record of the change once the user applies it, or to undefined if the user cancels. */
  async show(request: PreviewRequest): Promise<HistoryRecord | undefined> {
    await this.closeSession();
    await prepareDirectoryForWrite(request.directory, request.externalPaths);
    const { promise, resolve } = Promise.withResolvers<HistoryRecord | undefined>();
    const exclusions: MutableExclusions = { skippedStepIds: new Set(), keptPaths: new Set() };
    this.session = { ...request, exclusions, shownSteps: new Map(), pendingUpdate: Promise.resolve(), resolve };
    await this.updateProposal(this.session);
    this.setPlanning(true);
    await this.showDiffs();
    await runCommand('plan.focus');
    return promise;
  }

  getChildren(): PlanRow[] {
    return this.session?.proposal ? buildPlanRows(this.session.proposal, this.session) : [];
  }

  /** Applies checkbox changes to the exclusions, and recomputes the proposal. */
  async setCheckboxStates(items: readonly (readonly [PlanRow, vscode.TreeItemCheckboxState])[]): Promise<void> {
    const { session } = this;
    if (!session) return;
    for (const [{ exclusion }, state] of items) {
      if (!exclusion) continue;
      const keys = session.exclusions[exclusion.set];
      if (state === Checked) keys.delete(exclusion.key);
      else keys.add(exclusion.key);
    }
    session.pendingUpdate = session.pendingUpdate
      .then(() => this.updateProposal(session))
      .catch((error: unknown) => {
        showError(error);
        return this.closeSession();
      });
    await session.pendingUpdate;
    await this.showDiffs();
  }

  private async updateProposal(session: PreviewSession): Promise<void> {
    const { title, directory, planner, exclusions, shownSteps } = session;
    const proposal = await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title }, () =>
      previewChange(directory.target, (memory) => warmCaches(memory).then(() => planner(memory, exclusions))),
    );
    session.proposal = proposal;
    for (const step of proposal.steps ?? []) {
      // The entries that the user excluded from a step stay listed in it.
      const kept = shownSteps.get(step.id)?.entries?.filter(({ path }) => exclusions.keptPaths.has(path)) ?? [];
      shownSteps.set(step.id, kept.length > 0 ? { ...step, entries: [...kept, ...(step.entries ?? [])] } : step);
    }
    this.rowView.view.description = title;
    this.rowView.view.message = maskSecrets([...proposal.warnings, ...proposal.messages].join('\n'));
    this.rowView.redraw();
  }

  /** Shows all files if `paths` is undefined, and only the index if it is empty. */
  private async showDiffs(paths?: readonly unknown[]): Promise<void> {
    if (!this.session) return;
    const { title, proposal } = this.session;
    const selectedPaths = paths?.length === 0 ? [INDEX] : paths;
    const steps = proposal?.change.steps.filter(({ path }) => selectedPaths?.includes(path) ?? true);
    await this.diffs.show(title, steps ?? []);
  }

  /** Writes exactly the displayed change. If it conflicts with a later write, shows a new proposal instead. */
  private async applyProposal(): Promise<void> {
    const { session } = this;
    await session?.pendingUpdate;
    if (!session?.proposal || session.isApplying || this.session !== session) return;
    const { directory, planner, exclusions, proposal, externalPaths } = session;
    const staleError = new UserError(
      'concurrent-modification',
      t('The files changed after this plan was computed. Nothing was written, and the plan has been recomputed.'),
    );
    let attemptCount = 0;
    const replayProposal: Planner = async (memory) => {
      // The writer calls a planner again only after a conflict.
      if (attemptCount++ > 0) throw staleError;
      if (session.coversWholeDirectory && joinPaths(await planner(memory, exclusions)) !== joinPaths(proposal))
        throw staleError;
      // The notification omits what the view has already shown.
      return { ...proposal, messages: [], subject: undefined };
    };
    session.isApplying = true;
    try {
      const { record } = await applyAndNotify(directory, replayProposal, externalPaths);
      await this.closeSession(record);
    } catch (error) {
      if (error === staleError) await this.setCheckboxStates([]);
      throw error;
    } finally {
      session.isApplying = false;
    }
  }

  private async closeSession(record?: HistoryRecord): Promise<void> {
    const { session } = this;
    if (!session) return;
    this.session = undefined;
    this.setPlanning(false);
    this.rowView.redraw();
    await this.diffs.close();
    session.resolve(record);
  }
}

function joinPaths({ change }: Proposal): string {
  return change.steps.map(({ path }) => path).join('\n');
}

/** Lists the steps of a divisible proposal, and otherwise its files. */
function buildPlanRows({ change, steps, before, after }: Proposal, session: PreviewSession): PlanRow[] {
  const { shownSteps, exclusions, showsBudget } = session;
  const budgetLabels = showsBudget
    ? [t('Before: {0}', formatSize(before.budget)), t('After: {0}', formatSize(after.budget))]
    : [];
  const listedIds = new Set(steps?.map(({ id }) => id)).union(exclusions.skippedStepIds);
  const listedSteps = [...shownSteps.values()].filter(({ id }) => listedIds.has(id));
  return [
    ...budgetLabels.map((label) => ({ label, iconPath: createThemeIcon('dashboard') })),
    ...(change.steps.length > 0 ? [buildButtonRow(t('Apply'), 'applyPlan', 'check', 'testing.iconPassed')] : []),
    buildButtonRow(t('Cancel'), 'cancelPlan', 'close'),
    ...(steps ? listedSteps.map((step) => buildStepRow(step, exclusions)) : joinMoves(change.steps).map(buildFileRow)),
  ];
}

function buildButtonRow(label: string, commandName: string, iconId: string, colorId?: string): PlanRow {
  return {
    id: commandName,
    label,
    iconPath: createThemeIcon(iconId, colorId),
    command: createCommand(commandName, label),
  };
}

function buildStepRow(step: ProposalStep, exclusions: MutableExclusions): PlanRow {
  const { id, title, reason, paths, entries } = step;
  const isSkipped = exclusions.skippedStepIds.has(id);
  return {
    id,
    label: maskSecrets(title),
    tooltip: buildTooltip('', title, reason),
    // Lazy, because a collapsed step can have thousands of entries.
    // The side bar is too narrow to show the reason after the title.
    getChildren: () =>
      reason
        ? [{ id: `${id}:reason`, label: '', description: maskSecrets(reason), tooltip: buildTooltip('', reason) }]
        : buildEntryRows(step, exclusions),
    collapsibleState: isSkipped ? undefined : reason ? Expanded : entries && Collapsed,
    checkboxState: { state: isSkipped ? Unchecked : Checked, tooltip: t('Untick to leave this step out') },
    exclusion: { set: 'skippedStepIds', key: id },
    command: createCommand('showPlanDiffs', t('Show Changes'), paths),
  };
}

function buildEntryRows({ id, entries = [] }: ProposalStep, { keptPaths }: MutableExclusions): PlanRow[] {
  const tooltip = t('Untick to keep this entry in the index');
  return entries.map(({ path, title }, index) => ({
    id: `${id}:${path}:${index}`,
    label: maskSecrets(title),
    description: keptPaths.has(path) ? t('stays') : path,
    checkboxState: { state: keptPaths.has(path) ? Unchecked : Checked, tooltip },
    exclusion: { set: 'keptPaths', key: path },
  }));
}

function buildFileRow({ path, movedFrom, before, after }: FileChange): PlanRow {
  const kind = movedFrom ? 'renamed' : before === null ? 'added' : after === null ? 'removed' : 'modified';
  const status = { renamed: t('moved'), added: t('new'), removed: t('removed'), modified: t('changed') }[kind];
  return {
    id: path,
    label: basename(path),
    description: dirname(path) === '.' ? status : `${status} · ${dirname(path)}`,
    tooltip: path,
    iconPath: createThemeIcon(`diff-${kind}`),
    command: createCommand('showPlanDiffs', t('Show Changes'), movedFrom ? [movedFrom, path] : [path]),
  };
}
