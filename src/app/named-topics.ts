// Use cases that identify topics and sections by the names that a user types.
import { t } from '@vscode/l10n';
import { UserError } from '../core/errors';
import type { Memory } from '../core/model/memory';
import type { Note } from '../core/model/note';
import { getOutline } from '../core/model/outline/outline';
import { PIN } from '../core/model/outline/pins';
import { describeEffect } from '../core/model/outline/describe-effect';
import { toForwardSlashes } from '../core/model/paths';
import { proposeOperations, type Anchor, type Operation } from '../core/operations';
import { toLineSpan } from '../core/text/lines';
import type { Planner } from './apply-change';

export function createArchivePlanner(names: readonly string[]): Planner {
  return createNamedPlanner((memory) => [
    { op: 'archive', topics: [...new Set(names.map((name) => requireTopic(memory, name).path))] },
  ]);
}

/** Each of `names` is a topic's filename or a heading of the index. */
export function createPinPlanner(op: 'pin' | 'unpin', names: readonly string[]): Planner {
  return createNamedPlanner((memory) =>
    names.map((name) => ({ op, target: findTopic(memory, name)?.path ?? requireHeading(memory, name) })),
  );
}

/** `name` is a path relative to the memory directory, with or without `.md`. */
export function requireTopic(memory: Memory, name: string): Note {
  const topic = findTopic(memory, name);
  if (!topic) throw new UserError('not-found', t('Topic “{0}” not found in {1}.', name, memory.context.directory));
  return topic;
}

function createNamedPlanner(getOperations: (memory: Memory) => Operation[]): Planner {
  return (memory) => {
    const proposal = proposeOperations(memory, getOperations(memory));
    return proposal.change.steps.length > 0
      ? { ...proposal, messages: describeEffect(memory, proposal.after) }
      : proposal;
  };
}

function findTopic(memory: Memory, name: string): Note | undefined {
  const paths = [name, `${name}.md`].map(toForwardSlashes);
  return memory.topics.find(({ path }) => paths.includes(path));
}

function requireHeading(memory: Memory, name: string): Anchor {
  const section = getOutline(memory).sections.find(
    ({ title, isRoot }) => !isRoot && title.replace(PIN, '').trim() === name,
  );
  if (!section)
    throw new UserError('not-found', t('Topic or heading “{0}” not found in {1}.', name, memory.context.directory));
  return { memory, lines: toLineSpan(section.start) };
}
