// Names and creates topic files.
import { t } from '@vscode/l10n';
import { slug } from 'github-slugger';
import { EditBuilder } from '../change/edit-builder';
import type { EditResult } from '../change/edit-result';
import { createStaleError } from '../change/relocate-span';
import { memoize } from '../collections';
import type { MemoryType } from '../markdown/frontmatter';
import { formatYamlScalar } from '../markdown/yaml';
import { guessType } from '../model/guess-type';
import type { Memory } from '../model/memory';
import { detectIndexStyle, formatEntryLine } from '../model/outline/style';
import { getRole, getStem, normalizeName } from '../model/paths';
import { findDeadReferences, findOrphans } from '../model/reachability';
import { convertLineEnds } from '../text/lines';
import { stripParentheticals } from '../text/strip-markdown';
import { findWordStarts } from '../text/truncate';
import { addEntries, addLoadedEntry, type Wording } from './list';

interface NewTopic {
  type: MemoryType;
  description: string;
  body: string;
  /** The time at which the body was last written, in milliseconds. */
  modified: number;
  role?: string;
}

export const MAX_DESCRIPTION_LENGTH = 150;
const MAX_NAME_LENGTH = 44;
const RESERVED_NAME = /^(con|prn|aux|nul|com\d|lpt\d|memory|claude|agents|readme)$/i;

/** Creates a topic file with the frontmatter that Claude Code writes. */
export function createTopic(builder: EditBuilder, path: string, topic: NewTopic): void {
  const { type, description, body, modified, role } = topic;
  const { lineEnd } = detectIndexStyle(builder.memory);
  const frontmatter = [
    '---',
    `name: ${formatYamlScalar(normalizeName(getStem(path)))}`,
    // Claude Code ends the frontmatter at `---`, even in mid-line.
    `description: ${formatYamlScalar(description.replace(/-{3,}/g, '--'))}`,
    'metadata:',
    '  node_type: memory',
    `  type: ${type}`,
    ...(role ? [`  role: ${role}`] : []),
    `  modified: ${new Date(modified).toISOString()}`,
    '---',
  ];
  const ending = body.endsWith('\n') ? '' : lineEnd;
  builder.create(path, convertLineEnds(`${frontmatter.join('\n')}\n\n`, lineEnd) + body + ending);
}

/** Returns an available path derived from `title`, in the naming style of the directory. */
export function allocateTopicPath(builder: EditBuilder, title: string, type?: MemoryType): string {
  const { memory } = builder;
  const { wordSeparator, typeSeparator } = detectIndexStyle(memory);
  const words = slugifyTitle(title).replaceAll('-', wordSeparator) || 'notes';
  const prefix = type && typeSeparator && !new RegExp(`^${type}($|[_-])`).test(words) ? type + typeSeparator : '';
  const stem = prefix + words;
  const portableStem = isPortableName(`${stem}.md`) ? stem : `${stem}${wordSeparator}notes`;
  // Avoids a name that another topic's wikilinks or a dead link already use.
  const isUnusedName = (path: string): boolean =>
    !memory.catalog.findByName(getStem(path)) && !getDeadLinkNames(memory).has(normalizeName(getStem(path)));
  return builder.allocatePath(`${portableStem}.md`, wordSeparator, isUnusedName);
}

/** Whether a topic can have `path` on Linux, macOS and Windows. */
export function isPortableName(path: string): boolean {
  const isValidSegment = (segment: string): boolean =>
    /^[^<>:"|?*\\\p{Cc}]+(?<![. ])$/u.test(segment) && !/^[. ]/.test(segment) && Buffer.byteLength(segment) <= 200;
  const isReserved = (segment: string): boolean => RESERVED_NAME.test(segment.split('.')[0] ?? '');
  return (
    path.split('/').every((segment) => isValidSegment(segment) && !isReserved(segment)) && getRole(path) === 'topic'
  );
}

function slugifyTitle(title: string): string {
  const spaced = stripParentheticals(title)
    .normalize('NFKC')
    .replace(/['’]/g, '')
    .replace(/[^\p{L}\p{N}\p{M}]+/gu, ' ')
    .trim();
  return slug(spaced.length > MAX_NAME_LENGTH ? truncateName(spaced) : spaced).replace(/^-+|-+$/g, '');
}

function truncateName(name: string): string {
  const end = findWordStarts(name).findLast((offset) => offset > 0 && offset <= MAX_NAME_LENGTH + 1);
  const truncated = name.slice(0, end ?? MAX_NAME_LENGTH).trim();
  return truncated.replace(/( (a|an|and|the|of|to|in|on|for|with|is|are|or|by))+$/i, '');
}

const getDeadLinkNames = memoize(
  (memory: Memory) =>
    new Set(findDeadReferences(memory).map(({ dead }) => normalizeName(getStem(dead.reference.target)))),
);

/** Creates a topic whose body is its hook, and its entry. */
export function executeCreate(memory: Memory, { type, title, hook }: Wording & { type: MemoryType }): EditResult {
  const builder = new EditBuilder(memory);
  const path = allocateTopicPath(builder, title, type);
  createStub(builder, path, type, hook || title);
  // Once an index exists, Claude Code no longer generates one for the existing topics.
  if (!memory.hasIndex) addEntries(builder, findOrphans(memory));
  const line = formatEntryLine(detectIndexStyle(memory), title, path, () => hook);
  addLoadedEntry(builder, type, line);
  // The user wrote `hook`, so it may link to a memory that does not exist yet.
  return builder.finish(t('Created {0}', path), { subject: path, allowsBrokenLinks: true });
}

/** Creates the topic that a dead link points at. */
export function executeCreateTarget(memory: Memory, { path, title, hook }: Wording & { path: string }): EditResult {
  const builder = new EditBuilder(memory);
  if (!builder.isPathAvailable(path)) throw createStaleError(path);
  createStub(builder, path, guessType(`${getStem(path).replaceAll('_', ' ')} ${title}`, hook), hook || title);
  return builder.finish(t('Created {0}', path), { subject: path, isTypeGuessed: true });
}

function createStub(builder: EditBuilder, path: string, type: MemoryType, text: string): void {
  createTopic(builder, path, { type, description: text, body: text, modified: builder.memory.context.now });
}
