// Translates the steps of a plan to operations and executes them.
import { t } from '@vscode/l10n';
import { assertWritable } from '../../change/edit-builder';
import { composeEdits, type EditResult, type ProposalStep } from '../../change/edit-result';
import { createProposal, type Exclusions, type Proposal } from '../../change/proposal';
import type { Anchor } from '../../change/relocate-span';
import { listDeadTargets, VerificationError } from '../../change/verify';
import { UserError } from '../../errors';
import { formatEntryCount, formatShortList } from '../../format';
import type { Memory } from '../../model/memory';
import { Note } from '../../model/note';
import { describeBulkEffect } from '../../model/outline/describe-effect';
import { getEntryTitle, type Entry } from '../../model/outline/entry';
import { getNodeTitle } from '../../model/outline/items';
import { getOutline } from '../../model/outline/outline';
import { INDEX } from '../../model/paths';
import { shortenText } from '../../model/summary';
import { executeOperation, type Operation } from '../../operations';
import { Batch, type StagedResult } from '../../operations/batch';
import { createNoContentError, stageMove, usesBudget, type MoveOperation } from '../../operations/move';
import { stagePin } from '../../operations/pin';
import { stageReorder } from '../../operations/reorder';
import { stageReword } from '../../operations/reword';
import { resolveBlockRange, validateStateToken, type IndexBlock } from './blocks';
import type { Plan, PlanStep } from './schema';

type BlockStep = Extract<PlanStep, { block: number } | { blocks: string }>;
type TopicStep = Exclude<PlanStep, BlockStep>;

/** `title` describes the step in the preview, and `result.title` in the history. */
interface StepOutcome {
  title: string;
  result: StagedResult;
  paths?: string[];
}

interface ExecutedPlan extends EditResult {
  steps: ProposalStep[];
  /** One message for each step that failed and was left out. */
  failures: string[];
}

const MAX_PLAN_DESCRIPTION_LENGTH = 200;

/** Executes and verifies `plan`. `failures` describes each step that could not be executed and was left out. */
export function executePlan(memory: Memory, plan: Plan, exclusions?: Exclusions): Proposal & { failures: string[] } {
  const { failures, ...edit } = simulatePlan(memory, plan, exclusions);
  const proposal = createProposal(memory, edit);
  return { ...proposal, messages: edit.steps.length > 0 ? describeBulkEffect(memory, proposal.after) : [], failures };
}

/** Like `executePlan`, but does not verify the combined change. */
export function simulatePlan(memory: Memory, plan: Plan, { skippedStepIds }: Exclusions = {}): ExecutedPlan {
  assertWritable(memory.index);
  const planTime = validateStateToken(memory, plan.state);
  const steps: ProposalStep[] = [];
  const failures: string[] = [];
  let lastTitle = '';
  const runStep = (index: number, { op, reason }: PlanStep, run: () => StepOutcome): void => {
    const id = String(index + 1);
    if (skippedStepIds?.has(id)) return;
    try {
      const { title, result, paths = result.subject ? [result.subject] : [] } = run();
      steps.push({ id, title, paths, reason });
      lastTitle = result.title;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      failures.push(
        t('Step {0} ({1}): {2}', id, op, error instanceof VerificationError ? error.reason : error.message),
      );
    }
  };

  // Block numbers refer to the index that the plan was made for, so those steps run first, as one batch.
  const batch = new Batch(memory);
  for (const [index, step] of plan.steps.entries())
    if (isBlockStep(step)) runStep(index, step, () => stageBlockStep(batch, step));
  let edit = batch.finish();

  const executeTopicStep = (step: TopicStep): StepOutcome => {
    for (const path of step.op === 'merge' ? [step.into, ...step.topics] : [step.topic]) {
      if ((memory.notes.get(path)?.file.mtimeMs ?? 0) > planTime)
        throw new UserError('concurrent-modification', t('{0} has changed since the plan was made.', path));
      assertWritableTopic(edit.after, path);
    }
    const { operation, title } = translateTopicStep(step);
    const result = executeOperation(edit.after, operation);
    const paths = createProposal(edit.after, result).change.steps.map(({ path }) => path);
    edit = composeEdits(edit, () => result);
    return { title, result, paths: paths.filter((path) => path !== INDEX) };
  };
  for (const [index, step] of plan.steps.entries())
    if (!isBlockStep(step)) runStep(index, step, () => executeTopicStep(step));
  const title = steps.length === 1 ? lastTitle : t('Carried out a plan of {0} steps', steps.length);
  return { ...edit, subject: undefined, title, steps, failures };
}

function isBlockStep(step: PlanStep): step is BlockStep {
  return 'blocks' in step || 'block' in step;
}

function translateTopicStep(step: TopicStep): { operation: Operation; title: string } {
  if (step.op === 'merge')
    return { operation: step, title: t('Merge {0} into {1}', formatShortList(step.topics), step.into) };
  const { op, topic } = step;
  const topics = [topic];
  switch (op) {
    case 'list':
      return { operation: { op, topics, wording: step }, title: t('Add the orphan {0} to the index', topic) };
    case 'split':
      return { operation: step, title: t('Split {0} at its headings', topic) };
    case 'type':
      return { operation: { op, topics, type: step.type }, title: t('Make {0} a {1} memory', topic, step.type) };
    case 'archive':
      return { operation: { op, topics }, title: t('Archive {0}', topic) };
  }
}

function stageBlockStep(batch: Batch, step: BlockStep): StepOutcome {
  const { memory } = batch;
  const blocks = resolveBlockRange(memory, 'blocks' in step ? step.blocks : String(step.block));
  const [first] = blocks;
  switch (step.op) {
    case 'move':
    case 'group': {
      const result = stageMove(batch, translateMove(memory, step, blocks));
      return { result, title: t('Move “{0}” to {1}', step.title, result.subject ?? '') };
    }
    case 'reword': {
      const entry = toEntryAnchor(memory, first);
      assertWritableTopic(memory, entry.lines.path);
      assertNoDeadLink(memory, step.hook);
      const wording = { title: step.title ?? getEntryTitle(memory, entry.lines), hook: step.hook };
      return { result: stageReword(batch, { entry, wording }), title: t('Reword the line of “{0}”', wording.title) };
    }
    case 'pin': {
      const result = stagePin(batch, { target: { memory, lines: first } });
      return { result, title: t('Pin “{0}”', getNodeTitle(memory, first.node)) };
    }
    case 'reorder': {
      const entries = blocks.map((block) => toEntryAnchor(memory, block));
      const [lines] = resolveBlockRange(memory, String(step.before));
      if (lines.node.kind === 'entry' ? lines.node.shape === 'row' : lines.start > lines.node.start)
        throw new UserError('invalid-plan', t('Block {0} is a row of a table.', step.before));
      const result = stageReorder(batch, { entries, to: { before: { memory, lines } } });
      return { result, title: t('Move {0} within the index', formatEntryCount(entries.length)) };
    }
  }
}

function translateMove(memory: Memory, step: PlanStep & { op: 'move' | 'group' }, blocks: IndexBlock[]): MoveOperation {
  const { title, hook } = step;
  assertNoDeadLink(memory, hook);
  const into = step.op === 'move' ? step.into : undefined;
  if (into !== undefined) assertWritableTopic(memory, into);
  // Headings follow their content.
  const { sectionByHeading } = getOutline(memory);
  const content = blocks.filter(
    (block) => !block.isParent && !sectionByHeading.get(block.node)?.isRoot && usesBudget(memory, block),
  );
  if (content.every(({ node }) => node.kind === 'rule')) throw createNoContentError();
  const parents = new Map(content.flatMap((block) => block.parents.map((span) => [span.start, span])));
  const description = shortenText(hook, MAX_PLAN_DESCRIPTION_LENGTH) || title;
  const type = step.op === 'move' ? step.type : 'reference';
  return {
    sources: [...parents.values(), ...content].sort((a, b) => a.start - b.start),
    destination: into ?? { name: title, description, type, isSubIndex: step.op === 'group' },
    entry: { title, getHook: () => hook },
  };
}

function toEntryAnchor(memory: Memory, { node, start }: IndexBlock): Anchor<Entry> {
  if (node.kind === 'entry' && node.shape !== 'row') return { memory, lines: node };
  throw new UserError('invalid-plan', t('Block {0} is not an entry of a list.', start + 1));
}

function assertWritableTopic(memory: Memory, path: string): void {
  const note = memory.notes.get(path);
  if (note?.role !== 'topic') throw new UserError('not-found', t('{0} is not a topic of this memory folder.', path));
  assertWritable(note);
}

function assertNoDeadLink(memory: Memory, hook: string): void {
  const [target] = listDeadTargets(memory, [Note.fromSource(INDEX, `- ${hook}`)]);
  if (target !== undefined) throw new UserError('not-found', t('{0} does not exist.', target));
}
