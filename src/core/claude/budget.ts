import { MAX_LOADED_BYTES, LIMIT } from '../limits';
import type { Note } from '../model/note';
import { countLineEnds, type Span } from '../text/lines';
import { findDroppedSpans, getRetainedSpans, getRetainedText, type DroppedSpan, type LoadMode } from './loading';

export interface Size {
  lines: number;
  characters: number;
}

/** The first line and the first offset of the index that do not load. */
export interface Cutoff {
  limit: keyof Size | 'size';
  line: number;
  offset: number;
}

/** The result of loading an index. `lines` and `characters` include the text past the cutoff. */
export interface Budget extends Size {
  loading: LoadMode;
  bytes: number;
  loadedText: string;
  droppedSpans: DroppedSpan[];
  cutoff?: Cutoff;
  /** The limit that caused the cutoff or, without a cutoff, the limit with the higher usage. */
  bindingLimit: keyof Size;
  /** The fraction of the line or character limit that is used, whichever is larger; 0 for an imported index. */
  usage: number;
}

export function measureBudget(index: Note, loading: LoadMode): Budget {
  const dropped = findDroppedSpans(index, loading);
  const untrimmed = getRetainedText(index.text, dropped);
  const text = untrimmed.trim();

  const { byteLength } = index.file;
  const size = { lines: text ? countLineEnds(text) + 1 : 0, characters: text.length };
  const lineUsage = size.lines / LIMIT.lines;
  const characterUsage = size.characters / LIMIT.characters;
  const usage = loading === 'imported' ? 0 : Math.max(lineUsage, characterUsage);
  const binding = lineUsage >= characterUsage ? 'lines' : 'characters';
  const budget: Budget = {
    ...size,
    loading,
    bytes: byteLength,
    droppedSpans: dropped,
    usage,
    bindingLimit: binding,
    loadedText: text,
  };
  // The file size limit does not apply to a subagent's index.
  if (byteLength > MAX_LOADED_BYTES && loading !== 'subagent')
    return { ...budget, loadedText: '', cutoff: { limit: 'size', line: 0, offset: 0 } };
  if (usage <= 1) return budget;

  let loaded = text.split('\n', LIMIT.lines).join('\n');
  const limit = loaded.length > LIMIT.characters ? 'characters' : 'lines';
  if (limit === 'characters') {
    const lineEnd = loaded.lastIndexOf('\n', LIMIT.characters);
    loaded = loaded.slice(0, lineEnd > 0 ? lineEnd : LIMIT.characters);
  }
  const end = untrimmed.length - untrimmed.trimStart().length + loaded.length;
  const offset = toSourceOffset(index.text, dropped, untrimmed.slice(0, untrimmed[end] === '\n' ? end + 1 : end));
  return {
    ...budget,
    loadedText: loaded,
    bindingLimit: limit,
    cutoff: { limit, offset, line: index.lines.getLineIndex(offset) },
  };
}

/** Whether Claude Code loads the character at `offset` in the index. */
export function isLoaded({ cutoff, droppedSpans }: Budget, offset: number): boolean {
  return (
    offset < (cutoff?.offset ?? Infinity) && !droppedSpans.some(({ start, end }) => start <= offset && offset < end)
  );
}

/** Returns the offset in `text` after `prefix`, a prefix of the retained text in which CRLF may have become LF. */
function toSourceOffset(text: string, dropped: readonly Span[], prefix: string): number {
  if (dropped.length === 0) return prefix.length;
  let matchedLength = 0;
  for (const { start, end } of getRetainedSpans(text, dropped)) {
    for (let offset = start; offset < end; offset++, matchedLength++) {
      if (matchedLength === prefix.length) return offset;
      if (prefix[matchedLength] === '\n' && text.startsWith('\r\n', offset)) offset++;
    }
  }
  return text.length;
}
