// Parses a document with `BlockScanner`, and passes only the line ranges that the scanner rejects to markdown-it.
import type { Lines } from '../text/lines';
import { BlockScanner } from './block-scanner';
import { parseLines, type Block, type ParsedDocument } from './blocks';

const EMPTY_LINE = /^[ \t\r]*$/;
/** A bullet item, a heading or a fence. */
const BLOCK_START = /^(?:[-*+] +\S|#{1,6} |`{3,}[^`]*$|~~~)/;
/** Inside a list, markdown-it parses such a line as an item. Elsewhere it may be a table header. */
const MAY_BE_TABLE_HEADER = /^ *[-*+\d#`~>].*\|/;
/** HTML or a fence, whose end only the parser can determine. */
const OPEN_ENDED = /^[-*+>\d.) \t\r]*(?:<|```|~~~)/;

/** Excludes `[[name]]:`, which is common and is not a definition. */
export function mayContainDefinition(text: string): boolean {
  return text.includes(']:') && /(?<![^\\]\])\]:/.test(text);
}

/** Parses from line `firstLine` to the end. Blocks whose text `isRelevant` rejects may be omitted. */
export function parseBlocks(lines: Lines, firstLine = 0, isRelevant?: (text: string) => boolean): ParsedDocument {
  const document: ParsedDocument = { blocks: [], env: {} };
  for (let line = firstLine; line < lines.count;) {
    const blocks: Block[] = [];
    const isComplete = new BlockScanner(lines, blocks).scan(line);
    // The rejected line may continue the last block, so markdown-it starts at a block that parses the same in isolation.
    const reparsed = blocks.findLast((block) => !MAY_BE_TABLE_HEADER.test(lines.getLine(block.start)));
    const start = isComplete ? lines.count : (reparsed?.start ?? line);
    for (const block of blocks) if (block.start < start) document.blocks.push(block);
    if (isComplete) break;
    line = findNextTopLevelLine(lines, start);
    if (isRelevant?.(lines.slice({ start, end: line })) ?? true) parseLines(lines, start, line, document);
  }
  return document;
}

/** Returns the first line after `start` that is certain to start a top-level block, or the line count. */
function findNextTopLevelLine(lines: Lines, start: number): number {
  let followsEmptyLine = false;
  for (let line = start; line < lines.count; line++) {
    const text = lines.getLine(line);
    const startsBlock = followsEmptyLine ? /^\S/.test(text) : BLOCK_START.test(text);
    if (line > start && startsBlock && !MAY_BE_TABLE_HEADER.test(text)) return line;
    if (OPEN_ENDED.test(text) || mayContainDefinition(text)) break;
    followsEmptyLine = EMPTY_LINE.test(text);
  }
  return lines.count;
}
