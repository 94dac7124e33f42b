import type MarkdownIt from 'markdown-it';
import { decode } from 'mdurl';
import { lazy } from '../collections';
import { INPUT_LIMITS } from '../limits';

/** Loads markdown-it on first use. The fast paths in block-scanner.ts and simple-links.ts cover most notes. */
export const getMarkdownParser = lazy(() => {
  const Parser = require('markdown-it') as typeof MarkdownIt;
  // Each list level adds two nesting levels: the list and its item.
  const parser = new Parser({ html: true, maxNesting: 2 * INPUT_LIMITS.listDepth + 2 });
  // Keep destinations verbatim, including `file:` URLs. Nothing is ever rendered.
  parser.normalizeLink = (url) => url;
  parser.validateLink = () => true;
  return parser;
});

export function decodePercentEscapes(text: string): string {
  return decode(text, '');
}
