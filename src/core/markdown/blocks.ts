import type { Env, Token } from 'markdown-it';
import type { Lines, Span } from '../text/lines';
import { getMarkdownParser } from './parser';

export type BlockKind =
  'heading' | 'paragraph' | 'item' | 'quote' | 'table' | 'row' | 'code' | 'html' | 'rule' | 'definition';

/** A Markdown block as a line span, excluding trailing blank lines. A list has no block; its items do. */
export interface Block extends Span {
  kind: BlockKind;
  children: Block[];
  /** 1 to 6 for a heading, else 0. */
  level: number;
}

export interface ParsedDocument {
  blocks: Block[];
  /** Holds the link definitions. */
  env: Env;
}

const KIND_BY_TOKEN_TYPE: Record<string, BlockKind | undefined> = {
  heading_open: 'heading',
  paragraph_open: 'paragraph',
  list_item_open: 'item',
  blockquote_open: 'quote',
  table_open: 'table',
  tr_open: 'row',
  fence: 'code',
  code_block: 'code',
  html_block: 'html',
  hr: 'rule',
  reference_definition: 'definition',
};

/** Parses lines `firstLine` to `endLine` (exclusive) with markdown-it, and appends the blocks to the document. */
export function parseLines(lines: Lines, firstLine: number, endLine: number, { blocks, env }: ParsedDocument): void {
  const tokens: Token[] = [];
  // markdown-it treats a lone CR as a line ending, which Claude Code does not.
  const source = lines.slice({ start: firstLine, end: endLine }).replaceAll('\r', ' ');
  const parser = getMarkdownParser();
  parser.block.parse(source, parser, env, tokens);

  const stack = [blocks];
  for (const token of tokens) {
    const kind = KIND_BY_TOKEN_TYPE[token.type];
    let siblings = stack.at(-1) ?? blocks;
    if (kind && token.map) {
      const start = token.map[0] + firstLine;
      const end = trimTrailingBlankLines(lines, start, token.map[1] + firstLine);
      const block = createBlock(kind, start, end, kind === 'heading' ? Number(token.tag[1]) : 0);
      siblings.push(block);
      siblings = block.children;
    }
    if (token.nesting > 0) stack.push(siblings);
    else if (token.nesting < 0) stack.pop();
  }
}

/** Returns the blocks without children, in document order. */
export function getLeafBlocks(blocks: readonly Block[], leaves: Block[] = []): Block[] {
  for (const block of blocks) {
    if (block.children.length === 0) leaves.push(block);
    else getLeafBlocks(block.children, leaves);
  }
  return leaves;
}

export function createBlock(kind: BlockKind, start: number, end: number, level = 0): Block {
  return { kind, start, end, children: [], level };
}

function trimTrailingBlankLines(lines: Lines, start: number, end: number): number {
  let trimmedEnd = end;
  while (trimmedEnd > start + 1 && lines.isBlank(trimmedEnd - 1)) trimmedEnd--;
  return trimmedEnd;
}

export function isUnclosedFence(lines: Lines, { kind, start, end }: Block): boolean {
  const fence = kind === 'code' ? /^ {0,3}(`{3,}|~{3,})/.exec(lines.getLine(start))?.[1] : undefined;
  return !!fence && (end === start + 1 || !new RegExp(`^\\s*${fence}+\\s*$`).test(lines.getLine(end - 1)));
}
