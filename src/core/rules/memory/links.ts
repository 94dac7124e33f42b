// The rules for the links between files: `dead-link`, `orphan` and `duplicate-entry`.
import { t } from '@vscode/l10n';
import type { Memory, ResolvedReference } from '../../model/memory';
import type { Note } from '../../model/note';
import { getEntryHook, getEntryTitle } from '../../model/outline/entry';
import { findDuplicateEntries } from '../../model/outline/items';
import { findNodesInSpan, getOutline } from '../../model/outline/outline';
import { getStem } from '../../model/paths';
import { findDeadReferences, findListableOrphans, findOrphans } from '../../model/reachability';
import { isPortableName } from '../../operations/new-topic';
import { rankLikelyTargets } from '../../operations/retarget';
import { toLineSpan } from '../../text/lines';
import { stripInlineMarkdown, stripMarkdown } from '../../text/strip-markdown';
import { createFix, createLineFinding, getLineLocation, type Finding, type Fix } from '../finding';

export function checkDeadLinks(memory: Memory): Finding[] {
  return findDeadReferences(memory).map(({ note, dead }) => {
    const { reference, target } = dead;
    const isCertain = target.kind === 'missing' && target.isCertain;
    const name = reference.target;
    const message = isCertain ? t('{0} does not exist.', name) : t('Nothing was found under the name {0}.', name);
    const fixes = (): Fix[] => getDeadLinkFixes(memory, note, dead);
    return { severity: isCertain ? 'warning' : 'hint', note, span: reference, message, fixes };
  });
}

function getDeadLinkFixes(memory: Memory, note: Note, { reference, target: { path } }: ResolvedReference): Fix[] {
  const fixes = rankLikelyTargets(memory, reference).map((topic) =>
    createFix(t('Point it at {0}', topic), { op: 'retarget', note, reference, topic }),
  );
  const [node] = note === memory.index ? findNodesInSpan(getOutline(memory), toLineSpan(reference.line)) : [];
  const entry = node?.kind === 'entry' && node.reference === reference ? node : undefined;
  if (path && isPortableName(path) && !memory.catalog.findEquivalentPath(path)) {
    const title = entry ? getEntryTitle(memory, entry) : stripInlineMarkdown(reference.label) || getStem(path);
    const hook = entry ? getEntryHook(memory, entry) : stripMarkdown(note.lines.getLine(reference.line));
    const fixTitle = entry ? t('Create {0} from the hook', path) : t('Create {0}', path);
    fixes.push(createFix(fixTitle, { op: 'create-target', path, title, hook }));
  }
  if (entry && !entry.referencesOtherTopics && entry.end === entry.start + 1)
    fixes.push(createFix(t('Remove the entry'), { op: 'remove-entries', entries: [{ memory, lines: entry }] }));
  return fixes;
}

export function checkOrphans(memory: Memory): Finding[] {
  const orphans = findOrphans(memory);
  // Claude Code generates a missing index itself, and an index of one line would prevent that.
  const awaitsIndex = !memory.hasIndex && memory.context.loading !== 'subagent';
  const getFixes = (path: string): Fix[] => {
    const topics = findListableOrphans(memory).map((note) => note.path);
    const listAllTitle = t('Add {0} orphans to the index, leaving out retired notes and copies', topics.length);
    const listFix = createFix(t('Add it to the index'), { op: 'list', topics: [path] });
    return [
      ...(awaitsIndex && orphans.length > 1 ? [] : [listFix]),
      createFix(t('Archive it'), { op: 'archive', topics: [path] }),
      ...(topics.length > 1 ? [createFix(listAllTitle, { op: 'list', topics })] : []),
    ];
  };
  return orphans.map((note) => ({
    severity: awaitsIndex ? 'information' : 'warning',
    ...getLineLocation(note, 0),
    message: awaitsIndex
      ? t('There is no MEMORY.md to list {0}. Claude Code writes one at its next start.', note.path)
      : t('The index does not lead to {0}, so Claude does not know that it exists.', note.path),
    fixes: () => getFixes(note.path),
  }));
}

export function checkDuplicateEntries(memory: Memory): Finding[] {
  return [...findDuplicateEntries(memory)].map(([duplicate, original]) => {
    const message = t('This entry repeats line {0}.', original.start + 1);
    const entries = [{ memory, lines: duplicate }];
    const fix = createFix(t('Remove the repeat'), { op: 'remove-entries', entries, areDuplicates: true });
    return { ...createLineFinding('information', memory.index, duplicate.start, message), fixes: () => [fix] };
  });
}
