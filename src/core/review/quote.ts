import { maskSecrets } from '../secrets/detect';
import { splitLines } from '../text/lines';
import { truncateText } from '../text/truncate';
import type { Quote } from './model';
import type { ReviewedMemory } from './reviewed-memory';

const MAX_QUOTE_LENGTH = 600;

export function createQuote({ note, line, text, highlight }: Quote): Quote {
  return { note, line, text: truncateText(maskSecrets(text), MAX_QUOTE_LENGTH), highlight };
}

/** Quotes the start of a memory's body, without blank lines and bold markers. */
export function quoteBody({ note, line, body }: ReviewedMemory): Quote {
  const lines = splitLines(maskSecrets(body.slice(0, 20 * MAX_QUOTE_LENGTH)));
  const text = lines.flatMap((lineText) => lineText.trimEnd().replaceAll('**', '') || []).join('\n');
  return createQuote({ note, line, text });
}

/** Returns `path:line` with a 1-based line number, as in `a.md:12`. */
export function formatLocation({ note, line }: Pick<Quote, 'note' | 'line'>): string {
  return `${note.path}:${line + 1}`;
}
