// The phases that need no judgement, and remove no information from the index.
import { t } from '@vscode/l10n';
import { getUnwritableReason } from '../../change/edit-builder';
import { FALLBACK_TARGET } from '../../limits';
import type { Memory } from '../../model/memory';
import type { Note } from '../../model/note';
import { findDuplicateEntries, hidesItemsAsFrontmatter, measureSpans } from '../../model/outline/items';
import { getOutline, type OutlineNode } from '../../model/outline/outline';
import { computeReachability, findDeadReferences, findListableOrphans } from '../../model/reachability';
import { isFixedByQuoting, stageQuote } from '../../operations/edit-frontmatter';
import { stageEditText, stageRemoveEntries, stageRemoveOpeningRule, type TextEdit } from '../../operations/edit-text';
import { executeList, formatTopicEntry } from '../../operations/list';
import { findRespelledTarget, stageRetarget } from '../../operations/retarget';
import { toLineSpan } from '../../text/lines';
import { executeSteps, isWithinGoal, type Phase } from './phase';

export const removeOpeningRule: Phase = (memory, pass) => {
  const title = t('Remove the opening ---, which hides entries as frontmatter');
  const step = { id: 'opening-rule', title, paths: [], args: { rule: { memory, lines: toLineSpan(0) } } };
  return executeSteps(memory, pass, stageRemoveOpeningRule, hidesItemsAsFrontmatter(memory) ? [step] : []);
};

export const quoteFrontmatter: Phase = (memory, pass) => {
  const notes = memory.topics.filter((note) => isFixedByQuoting(note) && isEditableMemory(memory, note));
  const steps = notes.map(({ path }) => {
    const title = t('Quote the frontmatter of {0}', path);
    return { id: `quote:${path}`, title, paths: [path], args: { topic: path } };
  });
  return executeSteps(memory, pass, stageQuote, steps);
};

export const retargetLinks: Phase = (memory, pass) => {
  const steps = findDeadReferences(memory).flatMap(({ note, dead: { reference, target } }) => {
    const isRepairable = target.kind === 'missing' && target.isCertain && isEditableMemory(memory, note);
    const topic = isRepairable && findRespelledTarget(memory, reference);
    if (!topic) return [];
    const title = t('Point the dead link {0} at {1}', reference.target, topic);
    const id = `retarget:${note.path}:${reference.target}`;
    return { id, title, paths: [note.path], args: { note, reference, topic } };
  });
  return executeSteps(memory, pass, stageRetarget, steps);
};

/** Lists the newest orphans, as many as keep the index under `FALLBACK_TARGET`. */
export const listOrphans: Phase = function* (memory, { skippedStepIds }) {
  // Without an index, only a memory type in the frontmatter shows that a file is a memory.
  const orphans = findListableOrphans(memory).filter(
    (note) => (memory.hasIndex || note.type) && !skippedStepIds?.has(`orphan:${note.path}`),
  );
  yield;
  // A list may need a blank line on either side.
  const lineCapacity = FALLBACK_TARGET.lines - memory.budget.lines - 2;
  let characterCapacity = FALLBACK_TARGET.characters - memory.budget.characters;
  const topics = orphans
    .sort((a, b) => b.modified - a.modified)
    .slice(0, Math.max(0, lineCapacity))
    .filter((note) => (characterCapacity -= formatTopicEntry(memory, note).length + 2) > 0)
    .map(({ path }) => path);
  if (topics.length === 0) return undefined;
  const formatTitle = (path: string): string => t('Add the orphan {0} to the index', path);
  const steps = topics.map((path) => ({ id: `orphan:${path}`, title: formatTitle(path), paths: [] }));
  return { ...executeList(memory, { topics }), steps };
};

/** The directory may contain other Markdown files, which must not be edited. */
function isEditableMemory(memory: Memory, note: Note): boolean {
  const isMemory = note.role === 'index' || !!note.type || computeReachability(memory).has(note.path);
  return isMemory && !getUnwritableReason(note);
}

export const removeDuplicates: Phase = (memory, pass) => {
  const entries = [...findDuplicateEntries(memory, true).keys()].map((lines) => ({ memory, lines }));
  const step = { id: 'repeats', title: t('Remove repeated entries'), paths: [], args: { entries } };
  return executeSteps(memory, pass, stageRemoveEntries, entries.length > 0 ? [step] : []);
};

export const removeBlankLines: Phase = (memory, pass) => {
  const { nodes } = getOutline(memory);
  const edits: TextEdit[] = [];
  const savedSize = { lines: 0, characters: 0 };
  for (const [index, next] of nodes.entries()) {
    const previous = nodes[index - 1];
    if (!previous || isWithinGoal(memory, pass.goal, savedSize)) continue;
    const span = { start: previous.end + (isListEntry(previous) && isListEntry(next) ? 0 : 1), end: next.start };
    if (span.start >= span.end || memory.index.lines.slice({ ...span, start: previous.end }).trim() !== '') continue;
    edits.push({ note: memory.index, movedLines: span });
    savedSize.lines += span.end - span.start;
    savedSize.characters += measureSpans(memory, [span]).characters;
  }
  const title = t('Remove wasted blank lines');
  const step = { id: 'blank-lines', title, paths: [], args: { title, edits } };
  return executeSteps(memory, pass, stageEditText, edits.length > 0 ? [step] : []);
};

function isListEntry(node: OutlineNode): boolean {
  return node.kind === 'entry' && node.shape === 'item';
}
