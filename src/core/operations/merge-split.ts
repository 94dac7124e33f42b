// Moves text between topics.
import { t } from '@vscode/l10n';
import { EditBuilder } from '../change/edit-builder';
import { editEach, extendEdit, type EditResult } from '../change/edit-result';
import { insertItems } from '../change/index-lines';
import { getRelativeLink } from '../change/link-repairs';
import { requireNote } from '../change/relocate-span';
import { UserError } from '../errors';
import { formatShortList } from '../format';
import { guessType } from '../model/guess-type';
import type { Memory } from '../model/memory';
import type { Note } from '../model/note';
import { findInsertionLine, isTopLevel } from '../model/outline/insertion-line';
import { isItemLoaded } from '../model/outline/items';
import { findTopicListings } from '../model/outline/listings';
import { getEntriesByPath } from '../model/outline/outline';
import { detectIndexStyle, formatEntryLine } from '../model/outline/style';
import { getNoteTitle, summarizeText } from '../model/summary';
import type { Span } from '../text/lines';
import { extractListings } from './archive';
import { allocateTopicPath, createTopic, MAX_DESCRIPTION_LENGTH } from './new-topic';
import { retargetAll } from './retarget';

/** Appends `topics` to `into`, verbatim: the body, the frontmatter as a code block, and the entry of each. */
export function executeMerge(memory: Memory, { topics, into }: { topics: string[]; into: string }): EditResult {
  const edit = editEach(memory, topics, (current, path) => mergeTopic(current, path, into));
  return { ...edit, title: t('Merged {0} into {1}', formatShortList(topics), into), subject: into };
}

function mergeTopic(memory: Memory, sourcePath: string, targetPath: string): EditResult {
  if (sourcePath === targetPath) throw new UserError('invalid-argument', t('Choose two different topics to merge.'));
  const builder = new EditBuilder(memory);
  // If no entry of the target is loaded, the source's entry stays and is retargeted.
  const targetEntries = getEntriesByPath(memory).get(targetPath);
  const isTargetListed = targetEntries?.some((entry) => isItemLoaded(memory, entry));
  const listings = isTargetListed ? extractListings(builder, findTopicListings(memory, sourcePath)) : [];
  const paragraphs = [...formatAsSection(requireNote(memory, sourcePath)), ...listings];
  builder.append(requireNote(memory, targetPath), paragraphs.filter(Boolean).join('\n\n'));

  return extendEdit(builder.finish(''), (removal) => {
    retargetAll(removal, sourcePath, targetPath);
    removal.remove(requireNote(removal.memory, sourcePath));
  });
}

function formatAsSection(note: Note): string[] {
  const trimBlankLines = (text: string): string => text.replace(/^\s*\n|\r?\n\s*$/g, '');
  const frontmatter = trimBlankLines(note.text.slice(0, note.frontmatterBlock?.bodyStart ?? 0));
  const heading = /^\s*#{1,2} /.test(note.body) ? '' : `## ${getNoteTitle(note)}`;
  return [heading, trimBlankLines(note.body), frontmatter && `\`\`\`\`yaml\n${frontmatter}\n\`\`\`\``];
}

/** Splits `topic` at its headings. Each part becomes a topic with an entry, and the original links to them. */
export function executeSplit(memory: Memory, { topic }: { topic: string }): EditResult {
  const note = requireNote(memory, topic);
  const sections = findSplitSections(note);
  const [first] = sections;
  if (!first)
    throw new UserError('not-applicable', t('{0} needs at least two headings of one level to be split at.', note.path));
  const builder = new EditBuilder(memory);
  const style = detectIndexStyle(memory);
  const topics = sections.map((section) => {
    const body = note.lines.slice(section).replace(/(\r?\n)\s*\n$/, '$1');
    const { title, getHook } = summarizeText(body);
    const type = note.type ?? guessType(title, body);
    const path = allocateTopicPath(builder, title, type);
    const description = getHook(MAX_DESCRIPTION_LENGTH) || title;
    createTopic(builder, path, { type, body, description, modified: note.modified });
    return { title, getHook, path };
  });

  const links = topics.map(({ title, path }) => formatEntryLine(style, title, getRelativeLink(topic, path), () => ''));
  builder.replaceLines(note, { start: first.start, end: note.lines.count }, links);
  const oldEntries = getEntriesByPath(memory).get(note.path);
  const oldEntry = oldEntries?.find((entry) => entry.shape === 'item' && isTopLevel(memory, entry));
  const newEntries = topics.map(({ title, path, getHook }) => formatEntryLine(style, title, path, getHook));
  insertItems(builder, oldEntry?.end ?? findInsertionLine(memory, note.type), newEntries);
  return builder.finish(t('Split {0} into {1} topics', note.path, topics.length), { subject: note.path });
}

/** Returns the sections of the highest heading level that occurs more than once. */
function findSplitSections(note: Note): Span[] {
  const headings = note.blocks.filter(({ kind }) => kind === 'heading');
  const levels = [...Map.groupBy(headings, ({ level }) => level)].filter(([, group]) => group.length > 1);
  const splitLevel = Math.min(...levels.map(([level]) => level));
  const first = headings.findIndex((heading) => heading.level === splitLevel);
  const boundaries = first < 0 ? [] : headings.slice(first).filter((heading) => heading.level <= splitLevel);
  return boundaries.map(({ start }, index) => ({ start, end: boundaries[index + 1]?.start ?? note.lines.count }));
}
