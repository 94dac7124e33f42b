// Preserves the target of every reference when two directories are merged.
import { posix } from 'node:path';
import { memoize } from '../../collections';
import { EditBuilder } from '../../change/edit-builder';
import type { EditResult } from '../../change/edit-result';
import type { Memory, ResolvedReference } from '../../model/memory';
import type { Note } from '../../model/note';
import { isAbsolutePath, joinPaths, getPathInside, getStem } from '../../model/paths';
import { getReferencePath, resolveReference } from '../../model/resolve';
import { percentEncode } from '../../model/outline/style';
import { retargetReference } from '../../operations/retarget';
import type { PathMap } from './contents';

const groupByName = memoize((memory: Memory) => Map.groupBy(memory.topics, ({ frontmatter }) => frontmatter.name));
const groupByStem = memoize((memory: Memory) => Map.groupBy(memory.topics, ({ path }) => getStem(path)));

/** Rewrites the references in `memory` for its files' `newPaths` in `merged`. It moves no note. */
export function rewriteReferences(memory: Memory, merged: Memory, newPaths: PathMap): EditResult {
  const builder = new EditBuilder(memory);
  const { directory, home } = memory.context;
  const newDirectory = merged.context.directory;

  const rewriteReference = (note: Note, resolved: ResolvedReference): void => {
    const { reference, target } = resolved;
    if (reference.form === 'label' || (target.kind !== 'note' && target.kind !== 'file')) return;
    const setTarget = (path: string): void => {
      const text = reference.form === 'link' ? path.replace(/[\s()#%]/g, percentEncode) : path;
      builder.reword(note, reference.targetSpan, text);
    };
    const oldPath = target.kind === 'note' ? target.path : getPathInside(directory, target.path);
    const newPath = newPaths.get(oldPath ?? '') ?? (target.kind === 'note' ? oldPath : undefined);
    const absolutePath = newPath === undefined ? target.path : `${newDirectory}/${newPath}`;
    const writtenPath = getReferencePath(reference, home);
    const noteDirectory = posix.dirname(note.path);

    if (isAbsolutePath(writtenPath) && getPathInside(directory, writtenPath) !== undefined) {
      if (absolutePath !== writtenPath) setTarget(absolutePath);
    } else if (target.kind === 'file') {
      // Only a path relative to the note needs rewriting; one relative to the project's root still resolves.
      const isNoteRelative = joinPaths(joinPaths(directory, noteDirectory), writtenPath) === target.path;
      const newBase = joinPaths(newDirectory, noteDirectory);
      if (isNoteRelative && joinPaths(newBase, writtenPath) !== absolutePath)
        setTarget(posix.relative(newBase, absolutePath));
    } else if (newPath !== undefined) {
      const stillResolves = resolveReference(reference, note, merged).path === newPath;
      if (reference.form === 'wikilink') {
        const becomesAmbiguous =
          countTopicsNamed(merged, reference.target) > Math.max(1, countTopicsNamed(memory, reference.target));
        if (becomesAmbiguous || !stillResolves) setTarget(newPath.replace(/\.md$/i, ''));
      } else if (!stillResolves) {
        // A name that resolved to another subdirectory now needs its path, since it may match a different file.
        const wasResolvedByName =
          joinPaths(noteDirectory, writtenPath) !== target.path &&
          (reference.form === 'link' || writtenPath === posix.basename(target.path));
        if (wasResolvedByName) setTarget(posix.relative(`/${noteDirectory}`, `/${newPath}`));
        else retargetReference(builder, note, resolved, newPath);
      }
    }
  };

  for (const note of memory.notes.values())
    if (!note.file.problem) for (const resolved of memory.getReferences(note)) rewriteReference(note, resolved);
  return builder.finish('');
}

/** Counts the topics that `[[name]]` can resolve to. */
function countTopicsNamed(memory: Memory, name: string): number {
  if (memory.catalog.has(`${name}.md`)) return 1;
  return (groupByStem(memory).get(name) ?? groupByName(memory).get(name) ?? []).length;
}
