// The findings that Claude reports in Tidy. A finding is valid only while all its quotes occur verbatim.
import * as v from 'valibot';
import type { Note } from '../model/note';
import { maskSecrets } from '../secrets/detect';
import { convertLineEnds, countLineEnds } from '../text/lines';
import type { Quote } from './model';

const QUOTE = v.strictObject({ file: v.string(), text: v.pipe(v.string(), v.minLength(4), v.maxLength(600)) });
export const CLAUDE_FINDING = v.strictObject({
  kind: v.picklist(['contradiction', 'vague', 'misplaced', 'unsupported']),
  message: v.pipe(v.string(), v.maxLength(600)),
  quotes: v.pipe(v.array(QUOTE), v.minLength(1), v.maxLength(4)),
});

export type ClaudeFinding = v.InferOutput<typeof CLAUDE_FINDING>;

/** Locates every quote, or returns undefined if any is missing. Matches masked text, which is what Claude received. */
export function findQuotes(
  { kind, quotes }: ClaudeFinding,
  getNote: (file: string) => Note | undefined,
): Quote[] | undefined {
  const located = quotes.flatMap(({ file, text }) => {
    const note = getNote(file);
    const maskedText = convertLineEnds(maskSecrets(note?.text ?? ''), '\n');
    const offset = maskedText.indexOf(text);
    return note && offset >= 0 ? { note, line: countLineEnds(maskedText.slice(0, offset)), text } : [];
  });
  const distinctCount = new Set(located.map(({ text }) => text)).size;
  return located.length === quotes.length && (kind !== 'contradiction' || distinctCount > 1) ? located : undefined;
}
