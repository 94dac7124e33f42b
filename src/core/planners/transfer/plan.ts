// Moves every file of one or more memory directories into another, which may already contain a memory.
//
//   source: MEMORY.md, db.md, ci.md      destination: MEMORY.md, db.md (different text)
//   →       destination: MEMORY.md (both indexes), db.md, db-2.md, ci.md; the source's links to db.md target db-2.md
import { t } from '@vscode/l10n';
import type { FileChange } from '../../change/change';
import { assertWritable, EditBuilder } from '../../change/edit-builder';
import { composeEdits, diffSnapshots, type EditResult } from '../../change/edit-result';
import type { Proposal } from '../../change/proposal';
import { verifyChange } from '../../change/verify';
import { listAncestors } from '../../claude/paths';
import { formatShortList } from '../../format';
import { Memory } from '../../model/memory';
import { Note } from '../../model/note';
import { getOutline } from '../../model/outline/outline';
import { normalizePathKey, ARCHIVE_INDEX, INDEX } from '../../model/paths';
import { splitLines } from '../../text/lines';
import { assignNewPaths, type DirectoryContents, type PathMap } from './contents';
import { rewriteReferences } from './relink';

interface Options {
  title: string;
  /** The settings edit that selects the destination. */
  setting?: EditResult;
  /** Copies instead of moving, because other projects still load the source. */
  keepsSource?: boolean;
}

/** The change has relative paths in `destination`, and absolute paths in `source`. */
export function planTransfer(source: DirectoryContents, destination: DirectoryContents, options: Options): Proposal {
  const { title, setting, keepsSource } = options;
  const before = destination.memory;
  const newPaths = assignNewPaths(source, destination);
  const merged = addIncomingNotes(before, source.memory, newPaths);
  const sourceEdit = rewriteReferences(source.memory, merged, newPaths);
  const joinsIndexes = before.hasIndex && source.memory.hasIndex;
  let edit = rewriteReferences(before, merged, new Map());
  if (joinsIndexes) edit = composeEdits(edit, (memory) => joinIndexes(memory, sourceEdit.after));
  edit = composeEdits(edit, (memory) => joinArchiveIndexes(memory, sourceEdit.after));

  const creations: FileChange[] = [];
  const removals: FileChange[] = [];
  for (const [oldPath, { content, encoding, isCopyOnly }] of source.files) {
    const path = newPaths.get(oldPath) ?? oldPath;
    const movedFrom = `${source.memory.context.directory}/${oldPath}`;
    const newContent = encoding ? content : (sourceEdit.after.notes.get(oldPath)?.file.source ?? content);
    if (!destination.files.has(path)) creations.push({ path, before: null, after: newContent, encoding, movedFrom });
    if (!isCopyOnly && !keepsSource) removals.push({ path: movedFrom, before: content, after: null, encoding });
  }
  const modifications = diffSnapshots(before, edit.after);
  const modifiedPaths = new Set(modifications.map(({ path }) => path));
  const after = markIncomingFiles(addIncomingNotes(edit.after, sourceEdit.after, newPaths), newPaths);
  // Resolves the source's links against the destination's project, so that only those the transfer breaks count.
  const incoming = new Memory({ ...source.memory.context, project: after.context.project }, source.memory.notes);
  const change = verifyChange({
    title,
    // The setting changes while both directories are complete, so that Claude always finds its memory.
    steps: [...creations, ...modifications, ...(setting?.externalChanges ?? []), ...removals],
    rewrittenLines: new Set([sourceEdit, edit, setting].flatMap((result) => [...(result?.rewrittenLines ?? [])])),
    unchanged: [...destination.files].flatMap(([path, { content }]) => (modifiedPaths.has(path) ? [] : content)),
    memory: { sources: [{ memory: before }, { memory: incoming, newPaths }], after },
  });
  // Mentions the limit only if two indexes are joined, since a move alone adds nothing.
  const messages = buildMessages(source, newPaths, joinsIndexes && after.budget.cutoff !== undefined);
  return { change, before, after, messages, warnings: [] };
}

/** Plans and verifies each source on the result of the previous one, and combines the results into one change. */
export function planTransfers(sources: DirectoryContents[], destination: DirectoryContents, title: string): Proposal {
  const files = new Map(destination.files);
  const stepsByPath = new Map<string, FileChange>();
  const messages = new Set<string>();
  let memory = destination.memory;
  for (const source of sources) {
    const proposal = planTransfer(source, { ...destination, memory, files }, { title });
    for (const step of proposal.change.steps) {
      const { path, after, encoding } = step;
      stepsByPath.set(path, { ...(stepsByPath.get(path) ?? step), after });
      if (after !== null) files.set(path, { content: after, encoding });
    }
    for (const message of proposal.messages) messages.add(message);
    memory = proposal.after;
  }
  // No source loses a file until the destination is complete.
  const steps = [...stepsByPath.values()].sort((a, b) => Number(a.after === null) - Number(b.after === null));
  return { change: { title, steps }, before: destination.memory, after: memory, messages: [...messages], warnings: [] };
}

/** Returns the snapshot with an `exists` that is also true for the incoming files, including non-Markdown ones. */
function markIncomingFiles({ context, notes }: Memory, newPaths: PathMap): Memory {
  const paths = new Set(newPaths.values().flatMap((path) => listAncestors(`${context.directory}/${path}`, 'linux')));
  const exists = (path: string): boolean => paths.has(path.replace(/\/$/, '')) || context.exists(path);
  return new Memory({ ...context, exists }, notes);
}

function addIncomingNotes(destination: Memory, source: Memory, newPaths: PathMap): Memory {
  const notes = new Map<string, Note>();
  for (const note of source.notes.values()) {
    const path = newPaths.get(note.path);
    if (path && !destination.notes.has(path))
      notes.set(path, path === note.path ? note : new Note({ ...note.file, path }));
  }
  return destination.withNotes(notes);
}

function buildMessages({ files, immovable }: DirectoryContents, newPaths: PathMap, isOverLimit: boolean): string[] {
  const renames = [...newPaths].flatMap(([oldPath, newPath]) =>
    normalizePathKey(oldPath) === normalizePathKey(newPath) ? [] : `${oldPath} → ${newPath}`,
  );
  const copiedPaths = [...files].flatMap(([path, { isCopyOnly }]) => (isCopyOnly ? path : []));
  return [
    renames.length > 0 && t('New names, because the old ones are taken: {0}.', formatShortList(renames)),
    copiedPaths.length > 0 && t('Links and read-only files are copied, not moved: {0}.', formatShortList(copiedPaths)),
    immovable.length > 0 && t('These stay in the old folder, to be moved by hand: {0}.', formatShortList(immovable)),
    isOverLimit && t('The index will be over the limit. Make It Fit repairs that afterwards.'),
  ].filter((message) => message !== false);
}

/** Appends the index of `source` to that of `destination`, omitting any duplicate title or single-line entry. */
function joinIndexes(destination: Memory, source: Memory): EditResult {
  assertWritable(source.index);
  const builder = new EditBuilder(destination);
  if (!destination.index.file.problem && !destination.index.text.trim()) {
    builder.create(INDEX, source.index.file.source);
    return builder.finish('');
  }
  const destinationLines = splitLines(destination.index.text);
  const existingLines = new Set(destinationLines);
  const { entries, sections } = getOutline(source);
  const titles = sections.flatMap(({ isRoot, heading }) => (isRoot && heading) || []);
  const omittable = new Set([...titles, ...entries].flatMap(({ start, end }) => (end - start === 1 ? start : [])));
  const isDuplicate = (line: string, index: number): boolean => omittable.has(index) && existingLines.has(line);
  const lines = splitLines(source.index.text).filter((line, index) => !isDuplicate(line, index));
  const hasNewContent = lines.some((line) => line.trim() && !(line.startsWith('#') && existingLines.has(line)));
  const text = lines.join('\n').replace(/^\n+/, '');
  const isContained = `\n${destinationLines.join('\n')}\n`.includes(`\n${text.trimEnd()}\n`);
  if (hasNewContent && !isContained) {
    // A second title becomes a section's heading.
    builder.append(destination.index, titles.length > 0 ? text.replace(/^# /, '## ') : text);
    for (const title of titles) builder.allowRemoval(source.index, title);
  }
  return builder.finish('');
}

function joinArchiveIndexes(destination: Memory, source: Memory): EditResult {
  const builder = new EditBuilder(destination);
  const existing = destination.notes.get(ARCHIVE_INDEX);
  const incoming = source.notes.get(ARCHIVE_INDEX);
  if (existing && incoming && !existing.text.includes(incoming.text)) builder.append(existing, incoming.text);
  return builder.finish('');
}
