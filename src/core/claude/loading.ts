import type { Note } from '../model/note';
import type { Span } from '../text/lines';
import { findCommentSpans } from './comments';
import { normalizeLineEnds } from './top-level';

/**
 * How Claude Code loads an index: as a project's auto memory, as a subagent's memory (frontmatter and comments count),
 * or through an `@` import (no cutoff).
 */
export type LoadMode = 'project' | 'subagent' | 'imported';

export interface DroppedSpan extends Span {
  kind: 'frontmatter' | 'comment';
}

/** Returns the offset spans that Claude Code drops before applying its limits: frontmatter and comment blocks. */
export function findDroppedSpans(note: Note, loading: LoadMode): DroppedSpan[] {
  if (loading === 'subagent' || note.file.problem === 'too-dense') return [];
  const { text, shift } = getMarkdownBody(note);
  const comments = findCommentSpans(text).map(({ start, end }): DroppedSpan => {
    return { kind: 'comment', start: shift + start, end: shift + end };
  });
  return shift > 0 ? [{ kind: 'frontmatter', start: 0, end: shift }, ...comments] : comments;
}

/**
 * Returns the Markdown that Claude Code parses, and the `shift` that converts its offsets to offsets in the note.
 * Without frontmatter the BOM remains, so a comment on the first line parses as plain text.
 */
export function getMarkdownBody({ text, file }: Note): { text: string; shift: number } {
  const frontmatter = findDroppedFrontmatter(text);
  const body = frontmatter ? text.slice(frontmatter.bodyStart) : file.source;
  return { text: body, shift: text.length - body.length };
}

/** Returns what Claude Code parses as frontmatter: from a first line of `---` to the next `---`, even in mid-line. */
export function findDroppedFrontmatter(text: string): (Span & { bodyStart: number }) | undefined {
  const start = /^---\s*\n/.exec(text)?.[0].length;
  if (start === undefined) return undefined;
  const end = text.indexOf('---', start);
  return end < 0 ? undefined : { start, end, bodyStart: text.length - text.slice(end + 3).trimStart().length };
}

export function getRetainedSpans(text: string, dropped: readonly Span[]): Span[] {
  return [...dropped, { start: text.length }].map(({ start }, index) => ({
    start: dropped[index - 1]?.end ?? 0,
    end: start,
  }));
}

/** Returns `text` without the `dropped` spans, untrimmed. Dropping a comment also normalizes line endings to LF. */
export function getRetainedText(text: string, dropped: readonly DroppedSpan[]): string {
  const parts = getRetainedSpans(text, dropped).map(({ start, end }) => text.slice(start, end));
  return (dropped.some(({ kind }) => kind === 'comment') ? parts.map(normalizeLineEnds) : parts).join('');
}
