// A link can resolve differently after its text moves to another file. Computes the repair for each such link:
//
//   [notes](notes.md), moved into ops/     →   [notes](../notes.md)
//   [steps](#steps), whose heading left    →   [steps](deploy.md#steps)
//   [runbook][rb], away from `[rb]: …`     →   the same, with a copy of the definition
import { posix } from 'node:path';
import { slug } from 'github-slugger';
import { memoize } from '../collections';
import { findDefinitions, findUsedLabels, getDefinedLabel, replaceLabel } from '../markdown/labels';
import { getMarkdownParser } from '../markdown/parser';
import type { Memory, ResolvedReference } from '../model/memory';
import type { Note } from '../model/note';
import { formatLinkDestination, percentEncode } from '../model/outline/style';
import { getPathInside, getStem, isAbsolutePath } from '../model/paths';
import { getHeadingText } from '../model/summary';
import type { Task } from '../task';
import { splitLines } from '../text/lines';

interface LinkRepair {
  /** The note after the change. */
  note: Note;
  /** Replacement text by line index. */
  lines: Map<number, string>;
  /** Link definitions to append. */
  definitions: string[];
}

/** The location of a line before the change. */
interface Origin {
  note: Note;
  line: number;
}

interface RepairContext {
  before: Memory;
  getNewPath: (note: Note) => string;
  /** Notes before the change, by their new path. */
  predecessors: ReadonlyMap<string, Note>;
  /** The lines of the modified notes, by text. */
  origins: ReadonlyMap<string, Origin>;
  /** The new path of each heading that left its file, by `old path#slug`. */
  movedHeadings: Map<string, string>;
  getReferencesByLine: (note: Note) => Map<number, ResolvedReference[]>;
}

const getDefinitions = memoize((note: Note) => findDefinitions(note.lines));
const getHeadingSlugs = memoize(
  ({ blocks, lines }: Note) =>
    new Set(blocks.filter(({ kind }) => kind === 'heading').map((block) => slug(getHeadingText(lines, block)))),
);

/** `newPaths` maps the old path of each moved note to its new path. */
export function* computeLinkRepairs(
  before: Memory,
  after: Memory,
  newPaths?: ReadonlyMap<string, string>,
): Task<LinkRepair[]> {
  const getNewPath = ({ path }: Note): string => newPaths?.get(path) ?? path;
  const modifiedNotes = before.liveNotes.filter((note) => after.notes.get(getNewPath(note))?.text !== note.text);
  if (modifiedNotes.length === 0) return [];
  const origins = new Map<string, Origin>();
  for (const note of modifiedNotes)
    for (const [line, text] of splitLines(note.text).entries()) origins.set(text, { note, line });
  const context: RepairContext = {
    before,
    getNewPath,
    origins,
    predecessors: new Map(before.liveNotes.map((note) => [getNewPath(note), note])),
    movedHeadings: new Map(),
    getReferencesByLine: memoize((note) => Map.groupBy(before.getReferences(note), ({ reference }) => reference.line)),
  };
  yield* collectMovedHeadings(context, modifiedNotes, after);

  const repairs: LinkRepair[] = [];
  for (const note of after.liveNotes) {
    const mayLinkToMovedHeading = context.movedHeadings.size > 0 && note.text.includes('#');
    if (context.predecessors.get(note.path)?.text === note.text && !mayLinkToMovedHeading) continue;
    const repair = repairNote(context, note);
    if (repair.lines.size + repair.definitions.length > 0) repairs.push(repair);
    yield;
  }
  return repairs;
}

function* collectMovedHeadings(context: RepairContext, modifiedNotes: readonly Note[], after: Memory): Task<void> {
  const subtractSlugs = (note: Note, other: Note | undefined): Set<string> =>
    getHeadingSlugs(note).difference(other ? getHeadingSlugs(other) : new Set());
  const destinations = new Map<string, string>();
  for (const note of after.liveNotes) {
    const oldNote = context.predecessors.get(note.path);
    if (oldNote?.text === note.text) continue;
    for (const heading of subtractSlugs(note, oldNote))
      if (!destinations.has(heading)) destinations.set(heading, note.path);
    yield;
  }
  for (const note of modifiedNotes) {
    for (const heading of subtractSlugs(note, after.notes.get(context.getNewPath(note)))) {
      const path = destinations.get(heading);
      if (path) context.movedHeadings.set(`${note.path}#${heading}`, path);
    }
  }
}

function repairNote(context: RepairContext, note: Note): LinkRepair {
  const oldNote = context.predecessors.get(note.path);
  const oldLines = new Map(splitLines(oldNote?.text ?? '').map((text, line) => [text, line]));
  const lines = new Map<number, string>();
  const definitions = new Set<string>();
  for (const [line, text] of splitLines(note.text).entries()) {
    if (!text.includes('[')) continue;
    const oldLine = oldLines.get(text);
    const origin = oldNote && oldLine !== undefined ? { note: oldNote, line: oldLine } : context.origins.get(text);
    if (!origin) continue;

    let repaired = rewriteDestinations(context, text, origin, note.path);
    for (const label of new Set([...findUsedLabels(text), getDefinedLabel(text) ?? ''])) {
      const oldDefinition = getDefinitions(origin.note).get(label);
      if (!oldDefinition) continue;
      const [firstLine = '', ...otherLines] = splitLines(origin.note.lines.slice(oldDefinition).trimEnd());
      let definition = rewriteDestinations(context, firstLine, { ...origin, line: oldDefinition.start }, note.path);
      const existing = getDefinitions(note).get(label);
      if (existing) {
        // A definition that the change itself rewrote is correct.
        if (origin.note === oldNote || [firstLine, definition].includes(note.lines.getLine(existing.start))) continue;
        const uniqueLabel = `${label}-${slug(getStem(origin.note.path))}`;
        repaired = replaceLabel(repaired, label, uniqueLabel);
        definition = replaceLabel(definition, label, uniqueLabel);
      }
      if (!note.text.includes(firstLine)) definitions.add([definition, ...otherLines].join('\n'));
    }
    if (repaired !== text) lines.set(line, repaired);
  }
  return { note, lines, definitions: [...definitions] };
}

/** Returns `text`, the line at `origin`, with link destinations that are correct in the file `currentPath`. */
function rewriteDestinations(context: RepairContext, text: string, origin: Origin, currentPath: string): string {
  const lineOffset = origin.note.lines.getStartOffset(origin.line);
  return (context.getReferencesByLine(origin.note).get(origin.line) ?? []).reduceRight((result, resolved) => {
    const destination = computeDestination(context, resolved, origin.note, currentPath);
    if (destination === undefined) return result;
    const { start, end } = resolved.reference.targetSpan;
    return result.slice(0, start - lineOffset) + destination + result.slice(end - lineOffset);
  }, text);
}

/** Returns the destination that a link written in `origin` needs in `currentPath`, or undefined if it is unchanged. */
function computeDestination(
  { before, movedHeadings, getNewPath }: RepairContext,
  { reference, target }: ResolvedReference,
  origin: Note,
  currentPath: string,
): string | undefined {
  const { form, targetSpan, end } = reference;
  const originPath = getNewPath(origin);
  if (form !== 'link' && form !== 'wikilink') return undefined;
  const fragment = /^#([^\s)\]|>][^)\]|>"]*)/.exec(origin.text.slice(targetSpan.end, end))?.[1];
  const anchor = fragment && slug(getMarkdownParser().utils.lib.mdurl.decode(fragment).trim());
  const isOwnHeading = !reference.target && !!anchor;
  const targetPath = target.kind === 'file' ? getPathInside(before.context.directory, target.path) : target.path;
  const linkedPath = isOwnHeading ? origin.path : targetPath;
  const headingPath = anchor ? movedHeadings.get(`${linkedPath}#${anchor}`) : undefined;
  const path = headingPath ?? (isOwnHeading ? originPath : linkedPath);
  if (!path || target.kind === 'missing' || (isOwnHeading && path === currentPath)) return undefined;
  if (form === 'wikilink') return headingPath ? getStem(path) : undefined;

  const changesDirectory =
    posix.dirname(originPath) !== posix.dirname(currentPath) && !isAbsolutePath(reference.target);
  if (!headingPath && !isOwnHeading && !changesDirectory) return undefined;
  return formatBareDestination(getRelativeLink(currentPath, path) + (target.kind === 'directory' ? '/' : ''));
}

/** Returns the relative path by which the file `sourcePath` links to `targetPath`. */
export function getRelativeLink(sourcePath: string, targetPath: string): string {
  return posix.relative(`/${posix.dirname(sourcePath)}`, `/${targetPath}`);
}

/** Formats a link destination that needs no angle brackets. */
export function formatBareDestination(path: string): string {
  return formatLinkDestination(path)
    .replace(/^<|>$/g, '')
    .replace(/[\s()]/g, percentEncode);
}
