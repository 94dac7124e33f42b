// Replaces renamed names, and annotates removed, merged and changed ones, with one skippable step each.
// Only the reported lines are edited, because another line may describe the name's history.
//
//   Call `readUser` and `sendMail`.   →   Call `getUser` and `sendMail` (since removed in 1a2b3c4).
import { t } from '@vscode/l10n';
import { EditBuilder } from '../change/edit-builder';
import type { EditResult, ProposalStep } from '../change/edit-result';
import type { Exclusions } from '../change/proposal';
import { relocateLines, requireNote } from '../change/relocate-span';
import type { Memory } from '../model/memory';
import type { Note } from '../model/note';
import type { OutdatedReference } from '../review/model';
import { formatLocation } from '../review/quote';
import { toLineSpan, type Span } from '../text/lines';
import { isJapanese } from '../text/strip-markdown';

/** Syntax that an annotation must not split: a link, a code span, or a word with its arguments or line number. */
const ATOMIC_TOKEN =
  /!?\[[^[\]]*\]\([^()]*\)|\[\[[^[\]]*\]\]|(`+)[^`]+\1|[\w#./-]*[\w/](?:\([^()]*\)|:\d+(?:-\d+)?|>+)?/g;

export function executeUpdateReferences(
  memory: Memory,
  { references }: { references: readonly OutdatedReference[] },
  { skippedStepIds }: Exclusions,
): EditResult {
  const builder = new EditBuilder(memory);
  const stepsById = new Map<string, ProposalStep>();
  for (const reference of references) {
    const { name, renamedTo } = reference;
    const id = `${formatLocation(reference)} ${name}`;
    if (skippedStepIds?.has(id) || stepsById.has(id)) continue;
    const note = requireNote(memory, reference.note.path);
    const { start: line } = relocateLines(reference.note, toLineSpan(reference.line), note);
    const spans = findNameSpans(name, note, line);
    const [firstSpan] = spans;
    if (!firstSpan) continue;
    let summary = `${name} → ${renamedTo}`;
    if (renamedTo) for (const span of spans) builder.reword(note, span, renamedTo);
    else {
      const { end, isOnlyName } = findEnclosingToken(firstSpan, name, note);
      const annotation = formatAnnotation(reference, isOnlyName || end === firstSpan.end ? '' : `${name} `);
      builder.reword(note, { start: end, end }, annotation);
      summary = name + annotation;
    }
    stepsById.set(id, { id, title: `${formatLocation({ note, line })}: ${summary}`, paths: [note.path] });
  }
  return { ...builder.finish(t('Updated what the project has changed')), steps: [...stepsById.values()] };
}

/** Matches only complete names, so that the spans of two names on one line never overlap. */
function findNameSpans(name: string, { lines }: Note, line: number): Span[] {
  const pattern = new RegExp(`(?<![\\w-]|\\w[./])${name.replace(/[.^]/g, '\\$&')}(?![\\w-]|[./]\\w)`, 'g');
  return Array.from(lines.getLine(line).matchAll(pattern), ({ index }) => {
    const start = lines.getStartOffset(line) + index;
    return { start, end: start + name.length };
  });
}

function findEnclosingToken(span: Span, name: string, { lines }: Note): { end: number; isOnlyName: boolean } {
  const line = lines.getLineIndex(span.start);
  for (const { 0: token, index } of lines.getLine(line).matchAll(ATOMIC_TOKEN)) {
    const end = lines.getStartOffset(line) + index + token.length;
    if (end >= span.end) return { end, isOnlyName: token.replace(/`|\(\)|:[\d-]+/g, '') === name };
  }
  return { end: span.end, isOnlyName: true };
}

/** Uses the note's language. The review's patterns match this wording, so the name is not reported again. */
function formatAnnotation({ note, change, hash, changedTo }: OutdatedReference, subject: string): string {
  if (!isJapanese(note.body)) return ` (${subject}since ${change}${changedTo ? ` to ${changedTo}` : ''} in ${hash})`;
  const verb = changedTo ? ` ${changedTo} に変更` : change === 'merged' ? 'マージ' : '削除';
  return `（${subject && `${subject}は `}${hash} で${verb}済み）`;
}
