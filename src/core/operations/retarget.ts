// Points a reference at another file, in the form in which it was written.
//
//   [Tests](./test.md#ci), `test.md`, [[test]]   →   [Tests](./tests.md#ci), `tests.md`, [[tests]]
import { posix } from 'node:path';
import { t } from '@vscode/l10n';
import type { EditBuilder } from '../change/edit-builder';
import { formatBareDestination, getRelativeLink } from '../change/link-repairs';
import { createStaleError, relocateLines, requireNote } from '../change/relocate-span';
import { memoize } from '../collections';
import type { Reference } from '../markdown/references';
import type { Memory, ResolvedReference } from '../model/memory';
import type { Note } from '../model/note';
import { formatLinkDestination } from '../model/outline/style';
import { getStem, normalizeName, normalizePathKey, toForwardSlashes } from '../model/paths';
import { findOrphans } from '../model/reachability';
import { toLineSpan } from '../text/lines';
import { stripInlineMarkdown } from '../text/strip-markdown';
import type { Batch, StagedResult } from './batch';

interface RetargetOperation {
  /** The note that contains `reference`, in the snapshot where it was selected. */
  note: Note;
  reference: Reference;
  topic: string;
}

const MIN_SIMILARITY = 0.55;
const MAX_COMPARED_ORPHANS = 500;

export function stageRetarget({ memory, builder }: Batch, { note, reference, topic }: RetargetOperation): StagedResult {
  const currentNote = requireNote(memory, note.path);
  const { start: line } = relocateLines(note, toLineSpan(reference.line), currentNote);
  const offset = currentNote.lines.getStartOffset(line) + reference.start - note.lines.getStartOffset(reference.line);
  const resolved = memory.getReferences(currentNote).find((candidate) => candidate.reference.start === offset);
  if (!resolved) throw createStaleError(note.path);
  retargetReference(builder, currentNote, resolved, requireNote(memory, topic).path);
  return { title: t('Pointed {0} at {1}', reference.target, topic) };
}

export function retargetReference(builder: EditBuilder, note: Note, resolved: ResolvedReference, path: string): void {
  const { reference, target } = resolved;
  const { form, targetSpan, label, start } = reference;
  if (form === 'label') return;
  if (form === 'wikilink') return builder.reword(note, targetSpan, getStem(path));

  const oldName = posix.basename(target.path ?? reference.target);
  const name = posix.basename(path);
  const text = note.text.slice(targetSpan.start, targetSpan.end);
  const staysInDirectory = posix.dirname(target.path ?? '') === posix.dirname(path);
  if (form !== 'link') {
    const oldSuffix =
      [...(staysInDirectory ? [] : [target.path ?? oldName]), oldName].find((suffix) => text.endsWith(suffix)) ?? text;
    const suffixSpan = { start: targetSpan.end - oldSuffix.length, end: targetSpan.end };
    return builder.reword(note, suffixSpan, staysInDirectory ? name : path);
  }
  const labelOffset = label.indexOf(oldName);
  if (labelOffset >= 0)
    builder.reword(note, { start: start + 1 + labelOffset, end: start + 1 + labelOffset + oldName.length }, name);
  const keepsPrefix = staysInDirectory && text.endsWith(oldName);
  const newTarget = keepsPrefix ? text.slice(0, -oldName.length) + name : getRelativeLink(note.path, path);
  const destination = formatLinkDestination(newTarget);
  if (note.text[targetSpan.start - 1] === '<') builder.reword(note, targetSpan, destination.replace(/^<|>$/g, ''));
  else
    builder.reword(
      note,
      targetSpan,
      note.text[targetSpan.end] === ')' ? destination : formatBareDestination(newTarget),
    );
}

/** Points every reference to `oldPath` at `newPath`. */
export function retargetAll(builder: EditBuilder, oldPath: string, newPath: string): void {
  const { memory } = builder;
  for (const note of memory.notes.values()) {
    let end = 0;
    for (const resolved of memory.getReferences(note)) {
      // `my notes.md` is also a mention of `notes.md`.
      if (resolved.target.kind !== 'note' || resolved.target.path !== oldPath || resolved.reference.start < end)
        continue;
      retargetReference(builder, note, resolved, newPath);
      end = resolved.reference.end;
    }
  }
}

/** Returns the single topic whose path differs from the target of `reference` only in case, Unicode form or separators. */
export function findRespelledTarget(memory: Memory, reference: Reference): string | undefined {
  const normalizeSpelling = (path: string): string =>
    normalizePathKey(path)
      .replace(/[\s_-]+/g, '-')
      .replace(/^(\.\/)?(memory\/)?/, '');
  const targetName = toForwardSlashes(reference.target);
  const [match, secondMatch] = rankLikelyTargets(memory, reference).filter(
    (path) => normalizeSpelling(getStem(path)) === normalizeSpelling(getStem(targetName)),
  );
  // A file of that name in another directory may be a different memory.
  return match && !secondMatch && normalizeSpelling(match) === normalizeSpelling(targetName) ? match : undefined;
}

/** Returns candidate topics for the dead `reference`, most likely first. These are guesses for the user to choose from. */
export function rankLikelyTargets(memory: Memory, reference: Reference): string[] {
  const targetName = normalizeName(getStem(toForwardSlashes(reference.target)));
  const { byName, orphans } = getTopicNames(memory);
  const exactMatches = byName.get(targetName);
  if (exactMatches) return [...exactMatches];

  const title = normalizeName(stripInlineMarkdown(reference.label));
  return orphans
    .map(({ path, name }) => {
      // step-1 and step-2 look alike but are different memories.
      const hasSameDigits = name.replace(/\D/g, '') === targetName.replace(/\D/g, '');
      const matchesTitle = title !== '' && byName.get(title)?.has(path);
      return { path, score: matchesTitle ? 1 : computeSimilarity(targetName, name) - (hasSameDigits ? 0 : 0.4) };
    })
    .filter(({ score }) => score >= MIN_SIMILARITY)
    .sort((a, b) => b.score - a.score)
    .slice(0, 3)
    .map(({ path }) => path);
}

/** A renamed file is an orphan, since the index still has its old name. */
const getTopicNames = memoize((memory: Memory) => {
  const byName = new Map<string, Set<string>>();
  for (const { path, frontmatter } of memory.topics) {
    for (const name of [getStem(path), frontmatter.name]) {
      if (name) byName.set(normalizeName(name), (byName.get(normalizeName(name)) ?? new Set<string>()).add(path));
    }
  }
  const orphans = findOrphans(memory).slice(0, MAX_COMPARED_ORPHANS);
  return { byName, orphans: orphans.map(({ path }) => ({ path, name: normalizeName(getStem(path)) })) };
});

/** Returns the fraction of character bigrams that `a` and `b` share. */
function computeSimilarity(a: string, b: string): number {
  const countShared = (text: string, other: string): number =>
    text.split('').filter((_, index) => index > 0 && other.includes(text.slice(index - 1, index + 1))).length;
  return (countShared(a, b) + countShared(b, a)) / Math.max(1, a.length + b.length - 2);
}
