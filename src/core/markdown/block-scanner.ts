// Fast path for the block syntax of ordinary notes: paragraphs, lists, quotes, ATX headings, thematic breaks, fences and
// top-level tables. It rejects any other line. A property test compares it with markdown-it.
import type { Lines } from '../text/lines';
import { createBlock, type Block, type BlockKind } from './blocks';

/** An open list item or quote. */
interface Container {
  block: Block;
  /** The indentation of an item's content, relative to the parent container. Undefined for a quote. */
  contentIndent?: number;
}

const MAX_DEPTH = 20;
/** Content that can only be paragraph text. */
const PLAIN_TEXT = /^(?:[A-Za-z"(]|\*\*\w|`[^`]|\[[^[\]\\]*(?:\[|\](?!:)))/;
/** The most common line: a top-level bullet item that starts with a word or a link. */
const SIMPLE_ITEM = /[-*+] (?:[A-Za-z]|\[[^[\]\\\r\n]*\]\()[^\r\n]*\r?\n/y;
const ITEM_MARKER = /^(?:[-*+]|(\d{1,9})[.)]) {1,4}(?=\S)/;
const THEMATIC_BREAK = /^(?:-[- ]*|\*[* ]*|_[_ ]*)$/;
const HEADING = /^#{1,6}(?= )/;
const FENCE = /^`{3,}(?=[^`|]*$)|^~{3,}(?=[^|]*$)/;
const MAY_BE_DELIMITER_ROW = /^[|:-][-|: \t]+$/;
const DELIMITER_ROW = /^\|(?: *:?-+:? *\|)+ *$/;
/** Other whitespace, HTML, a definition, a setext underline, or a marker that the patterns above did not accept. */
const UNSUPPORTED = /^(?:\s|<[A-Za-z/!?]|\[|=+\s*$|[-*_\s]+$|```|~~~|(?:[-*+]|\d+[.)]|#+)(?:\s|$))/;

export class BlockScanner {
  private readonly containers: Container[] = [];
  /** The paragraph, table or fenced code block that the next line may continue. */
  private leaf: Block | undefined;
  private fence = '';
  private headerPipeCount = 0;

  /** @param blocks Receives the top-level blocks. */
  constructor(
    private readonly lines: Lines,
    private readonly blocks: Block[],
  ) {}

  /** Scans from line `start` to the end. Returns false at the first unsupported line, or if a fence is unclosed. */
  scan(start: number): boolean {
    const { count } = this.lines;
    for (let line = start; line < count; line++) if (!this.scanLine(line)) return false;
    return this.leaf?.kind !== 'code';
  }

  private scanLine(line: number): boolean {
    const { containers, leaf } = this;
    SIMPLE_ITEM.lastIndex = this.lines.getStartOffset(line);
    if (leaf?.kind !== 'code' && SIMPLE_ITEM.test(this.lines.text)) {
      const block = this.addBlock('item', line, 0);
      this.leaf = createBlock('paragraph', line, line + 1);
      block.children = [this.leaf];
      containers.push({ block, contentIndent: 2 });
      return true;
    }

    const text = this.lines.getLine(line);
    if (text.includes('\r')) return false;
    let column = 0;
    let depth = 0;
    for (; depth < containers.length; depth++) {
      const nextColumn = skipContainerPrefix(text, column, containers[depth]?.contentIndent);
      if (nextColumn === undefined) break;
      column = nextColumn;
    }

    const contentStart = skipSpaces(text, column);
    const content = text.slice(contentStart);
    const continuesContainers = depth === containers.length;
    if (leaf?.kind === 'code') {
      if (!continuesContainers || !this.scanCodeLine(content, contentStart - column)) return false;
      leaf.end = line + 1;
    } else if (content === '') {
      containers.length = depth;
      this.leaf = undefined;
    } else if (leaf?.kind === 'table' && text.startsWith('|')) {
      // markdown-it limits the number of cells that it fills in, so a short row may end the table.
      if (countPipes(text) < this.headerPipeCount) return false;
      leaf.children.push(createBlock('row', line, line + 1));
      leaf.end = line + 1;
    } else if (contentStart - column >= 4) {
      if (leaf?.kind !== 'paragraph' || !continuesContainers || !isParagraphText(content)) return false;
      leaf.end = line + 1;
    } else if (!this.scanContent(line, content, contentStart - column, depth)) return false;

    if (skipSpaces(text, 0) < text.length) for (const { block } of containers) block.end = line + 1;
    return true;
  }

  private scanCodeLine(content: string, indent: number): boolean {
    if (!content.trimStart().startsWith(this.fence)) return true;
    this.leaf = undefined;
    return indent < 4 && /^(?:`+|~+) *$/.test(content);
  }

  /** Scans the part of `line` that follows the prefixes of the first `depth` containers and `indent` spaces. */
  private scanContent(line: number, content: string, indent: number, depth: number): boolean {
    if (PLAIN_TEXT.test(content)) return this.addText(line, depth);
    if (MAY_BE_DELIMITER_ROW.test(content) && this.lines.getLine(line - 1).includes('|')) return this.openTable(line);

    const interruptsParagraph = this.leaf?.kind === 'paragraph' && depth === this.containers.length;
    if (THEMATIC_BREAK.test(content)) {
      // Directly after a paragraph, it may be a setext underline.
      if (interruptsParagraph || content.replaceAll(' ', '').length < 3) return false;
      this.addBlock('rule', line, depth);
      return true;
    }

    const item = ITEM_MARKER.exec(content);
    // Only an ordered list that starts at 1 interrupts a paragraph.
    if (item?.[1] && interruptsParagraph && Number(item[1]) !== 1) return this.addText(line, depth);
    const marker = item?.[0] ?? (content.startsWith('>') ? '>' : undefined);
    if (marker) {
      // markdown-it extends a nested quote over the outer quote's empty lines.
      if (!item && this.containers.slice(0, depth).some(({ block }) => block.kind === 'quote')) return false;
      const block = this.addBlock(item ? 'item' : 'quote', line, depth);
      this.containers.push({ block, contentIndent: item ? indent + marker.length : undefined });
      const rest = content.slice(!item && content[1] === ' ' ? 2 : marker.length);
      return rest === '' || (depth < MAX_DEPTH && this.scanContent(line, rest, 0, depth + 1));
    }

    const heading = HEADING.exec(content)?.[0];
    const fence = FENCE.exec(content)?.[0];
    if (heading) this.addBlock('heading', line, depth).level = heading.length;
    else if (fence) {
      this.leaf = this.addBlock('code', line, depth);
      this.fence = fence;
    } else return !UNSUPPORTED.test(content) && this.addText(line, depth);
    return true;
  }

  private addText(line: number, depth: number): boolean {
    if (this.leaf?.kind === 'table') return false;
    if (this.leaf) this.leaf.end = line + 1;
    else this.leaf = this.addBlock('paragraph', line, depth);
    return true;
  }

  /** Converts the last line of the open paragraph to the header of a table whose delimiter row is `line`. */
  private openTable(line: number): boolean {
    const { leaf: paragraph } = this;
    const header = this.lines.getLine(line - 1);
    const delimiters = this.lines.getLine(line);
    this.headerPipeCount = countPipes(header);
    const isTable =
      /^\|.*[^\\]\| *$/.test(header) &&
      DELIMITER_ROW.test(delimiters) &&
      this.headerPipeCount === countPipes(delimiters);
    if (!isTable || paragraph?.kind !== 'paragraph' || this.containers.length > 0) return false;
    if (--paragraph.end === paragraph.start) this.blocks.pop();
    this.leaf = createBlock('table', line - 1, line + 1);
    this.leaf.children.push(createBlock('row', line - 1, line));
    this.blocks.push(this.leaf);
    return true;
  }

  /** Closes the leaf and all but the first `depth` containers, then appends a one-line block. */
  private addBlock(kind: BlockKind, line: number, depth: number): Block {
    const block = createBlock(kind, line, line + 1);
    while (this.containers.length > depth) this.containers.pop();
    (this.containers.at(-1)?.block.children ?? this.blocks).push(block);
    this.leaf = undefined;
    return block;
  }
}

/** Returns the column after the container's prefix, or undefined if `text` does not continue the container. */
function skipContainerPrefix(text: string, column: number, contentIndent: number | undefined): number | undefined {
  const contentStart = skipSpaces(text, column);
  const indent = contentStart - column;
  if (contentIndent !== undefined)
    return indent >= contentIndent || contentStart >= text.length ? column + contentIndent : undefined;
  if (indent >= 4 || text[contentStart] !== '>') return undefined;
  return contentStart + (text[contentStart + 1] === ' ' ? 2 : 1);
}

function skipSpaces(text: string, column: number): number {
  let end = column;
  while (end < text.length && text[end] === ' ') end++;
  return end;
}

function isParagraphText(content: string): boolean {
  return content.trim() !== '' && !MAY_BE_DELIMITER_ROW.test(content);
}

function countPipes(row: string): number {
  return row.split(/(?<!\\)\|/).length - 1;
}
