import type { Span } from '../text/lines';
import { parseTopLevelBlocks, normalizeLineEnds } from './top-level';

const COMMENT = /<!--[\s\S]*?-->/g;

/** Returns the spans of `text` that Claude Code drops as comments. */
export function findCommentSpans(text: string): Span[] {
  if (!text.includes('<!--') || !text.includes('-->')) return [];
  const { htmlStarts } = parseTopLevelBlocks(normalizeLineEnds(text), '<!--');
  const spans = [...htmlStarts].flatMap(([{ raw }, start]) => findDroppedSpansInBlock(raw, start));
  let normalizedOffset = 0;
  let textOffset = 0;
  const toTextOffset = (offset: number): number => {
    for (; normalizedOffset < offset; normalizedOffset++) textOffset += text.startsWith('\r\n', textOffset) ? 2 : 1;
    return textOffset;
  };
  return spans.map(({ start, end }) => ({ start: toTextOffset(start), end: toTextOffset(end) }));
}

/** Removes the comments from an HTML block. Returns undefined unless `html` starts with a comment. */
export function stripComments(html: string): string | undefined {
  if (!html.trimStart().startsWith('<!--') || !html.includes('-->')) return undefined;
  const prefix = truncateAfterLastComment(html);
  return prefix.replace(COMMENT, '') + html.slice(prefix.length);
}

function findDroppedSpansInBlock(html: string, start: number): Span[] {
  const remainder = stripComments(html);
  if (remainder === undefined) return [];
  if (!remainder.trim()) return [{ start, end: start + html.length }];
  const spans = [...truncateAfterLastComment(html).matchAll(COMMENT)].map(({ 0: comment, index }) => ({
    start: start + index,
    end: start + index + comment.length,
  }));
  // `<!-->` drops no text but still normalizes line endings to LF, so it yields an empty span.
  return spans.length > 0 ? spans : [{ start, end: start }];
}

/** Truncates after the last `-->`. Otherwise each unclosed `<!--` would rescan the rest, in quadratic time. */
function truncateAfterLastComment(html: string): string {
  return html.slice(0, html.lastIndexOf('-->') + 3);
}
