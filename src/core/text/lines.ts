export const BOM = '\uFEFF';

/** A half-open, zero-based range of lines or offsets. */
export interface Span {
  start: number;
  end: number;
}

/** A line table for a text. As in Claude Code, only LF ends a line. */
export class Lines {
  private readonly starts = [0];

  constructor(readonly text: string) {
    for (let offset = text.indexOf('\n'); offset >= 0; offset = text.indexOf('\n', offset + 1))
      this.starts.push(offset + 1);
  }

  /** A trailing line ending does not start another line. */
  get count(): number {
    return this.starts.length - (this.starts.at(-1) === this.text.length ? 1 : 0);
  }

  getStartOffset(line: number): number {
    return this.starts[line] ?? this.text.length;
  }

  getLineIndex(offset: number): number {
    let low = 0;
    let high = this.starts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.getStartOffset(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** Returns the offset at which `line` ends, before its LF or CRLF. */
  getEndOffset(line: number): number {
    let end = this.getStartOffset(line + 1);
    if (end > this.getStartOffset(line) && this.text[end - 1] === '\n') end -= this.text[end - 2] === '\r' ? 2 : 1;
    return end;
  }

  /** Returns the text of `line` without its line ending. */
  getLine(line: number): string {
    return this.text.slice(this.getStartOffset(line), this.getEndOffset(line));
  }

  isBlank(line: number): boolean {
    return this.getLine(line).trim() === '';
  }

  /** Returns the text of a line span, including line endings. */
  slice({ start, end }: Span): string {
    return this.text.slice(this.getStartOffset(start), this.getStartOffset(end));
  }

  /** Converts a line span to offsets, excluding the last line ending. */
  toOffsetSpan({ start, end }: Span): Span {
    return { start: this.getStartOffset(start), end: this.getEndOffset(Math.max(start, end - 1)) };
  }
}

export function overlaps(a: Span, b: Span): boolean {
  return a.start < b.end && b.start < a.end;
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function toLineSpan(line: number): Span {
  return { start: line, end: line + 1 };
}

export function stripBom(text: string): string {
  return text.startsWith(BOM) ? text.slice(1) : text;
}

export function splitLines(text: string): string[] {
  return text.split(/\r?\n/);
}

export function countLineEnds(text: string): number {
  let count = 0;
  for (let offset = text.indexOf('\n'); offset >= 0; offset = text.indexOf('\n', offset + 1)) count++;
  return count;
}

/** Returns the first line ending in `text`, or LF if it has none. */
export function detectLineEnd(text: string): string {
  return text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
}

export function convertLineEnds(text: string, lineEnd: string): string {
  return text.replace(/\r?\n/g, lineEnd);
}

/** Sorts the line spans, and merges those that overlap or are separated only by blank lines. */
export function mergeSpans(lines: Lines, spans: readonly Span[]): Span[] {
  const merged: Span[] = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    let gapEnd = last?.end ?? 0;
    while (gapEnd < start && lines.isBlank(gapEnd)) gapEnd++;
    if (last && gapEnd >= start) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}

export function getIndent(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? '';
}
