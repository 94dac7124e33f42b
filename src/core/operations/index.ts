// The registry of operations.
import { diffSnapshots, editEach, type EditResult } from '../change/edit-result';
import { createProposal, type Exclusions, type Proposal } from '../change/proposal';
import { formatShortList } from '../format';
import type { Memory } from '../model/memory';
import { executeArchive, executeDelete, executeRestore } from './archive';
import { executeInBatch, type Stager } from './batch';
import { executeSetType, stageQuote } from './edit-frontmatter';
import { executeRemoveSecrets, stageEditText, stageRemoveEntries, stageRemoveOpeningRule } from './edit-text';
import { executeExtract } from './extract';
import { executeList } from './list';
import { executeMerge, executeSplit } from './merge-split';
import { executeCreate, executeCreateTarget } from './new-topic';
import { executePin, executeUnpin } from './pin';
import { executeRename } from './rename';
import { stageReorder } from './reorder';
import { executeRestoreLost } from './restore-lost';
import { stageRetarget } from './retarget';
import { executeArchiveSection, executeRetire } from './retire';
import { executeEditHook, executeReword } from './reword';
import { executeUpdateReferences } from './update-references';

export type { Anchor } from '../change/relocate-span';

/** Executors by the `op` of their operation. */
const EXECUTORS = {
  archive: executeArchive,
  'archive-section': executeArchiveSection,
  create: executeCreate,
  'create-target': executeCreateTarget,
  delete: executeDelete,
  'edit-hook': executeEditHook,
  'edit-text': toExecutor(stageEditText),
  extract: executeExtract,
  list: executeList,
  merge: executeMerge,
  pin: executePin,
  quote: toExecutor(stageQuote),
  'remove-entries': toExecutor(stageRemoveEntries),
  'remove-opening-rule': toExecutor(stageRemoveOpeningRule),
  'remove-secrets': executeRemoveSecrets,
  rename: executeRename,
  reorder: toExecutor(stageReorder),
  restore: executeRestore,
  'restore-lost': executeRestoreLost,
  retarget: toExecutor(stageRetarget),
  retire: executeRetire,
  reword: executeReword,
  split: executeSplit,
  type: executeSetType,
  unpin: executeUnpin,
  'update-references': executeUpdateReferences,
};

type Executors = typeof EXECUTORS;

/** One edit to a memory directory: an `op` and its executor's arguments. Topics are paths relative to that directory. */
export type Operation = { [Op in keyof Executors]: { op: Op } & Parameters<Executors[Op]>[1] }[keyof Executors];

export function executeOperation(memory: Memory, operation: Operation, exclusions: Exclusions = {}): EditResult {
  return (EXECUTORS[operation.op] as typeof executeOperation)(memory, operation, exclusions);
}

/** Executes each operation on the result of the previous one. The result is not verified. */
export function executeOperations(
  memory: Memory,
  operations: readonly Operation[],
  exclusions?: Exclusions,
): EditResult {
  const titles: string[] = [];
  const combined = editEach(memory, operations, (current, operation) => {
    const result = executeOperation(current, operation, exclusions);
    if (operations.length > 1 && diffSnapshots(current, result.after).length > 0) titles.push(result.title);
    return result;
  });
  // A repeated operation, such as several pins, is titled by every repetition that changed something.
  const isRepeated = new Set(operations.map(({ op }) => op)).size === 1;
  return isRepeated && titles.length > 0 ? { ...combined, title: formatShortList(titles) } : combined;
}

export function proposeOperations(memory: Memory, operations: readonly Operation[], exclusions?: Exclusions): Proposal {
  return createProposal(memory, executeOperations(memory, operations, exclusions));
}

function toExecutor<Args>(stage: Stager<Args>): (memory: Memory, args: Args) => EditResult {
  return (memory, args) => executeInBatch(memory, stage, args);
}
