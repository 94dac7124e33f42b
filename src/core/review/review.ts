import { t } from '@vscode/l10n';
import type { Note } from '../model/note';
import { findNodesInSpan, getOutline } from '../model/outline/outline';
import { INDEX } from '../model/paths';
import type { Task } from '../task';
import { contains, toLineSpan } from '../text/lines';
import { findQuotes } from './claude-findings';
import { findContradictions } from './kinds/contradiction';
import { findDocumented, findDuplicates } from './kinds/duplicate';
import { findExpired } from './kinds/expired';
import { findFinished } from './kinds/finished';
import { findOutdated } from './kinds/outdated';
import { findSecretSuggestions, findSuspicious } from './kinds/security';
import { findUnused } from './kinds/unused';
import { SUGGESTION_KINDS, type Quote, type ReviewInput, type Suggestion, type SuggestionStream } from './model';
import type { ReviewedMemory } from './reviewed-memory';

/** Claude's findings come last, so that they replace a rule's suggestion with the same key. */
const FINDERS = [
  findExpired,
  findUnused,
  findSecretSuggestions,
  findSuspicious,
  findContradictions,
  findOutdated,
  findFinished,
  findDocumented,
  findDuplicates,
  findClaudeSuggestions,
];

/** Returns the suggestions in the order of `SUGGESTION_KINDS`. */
export function* findSuggestions(input: ReviewInput): Task<Suggestion[]> {
  const suggestions: Suggestion[] = [];
  for (const find of FINDERS) for (const suggestion of find(input)) yield suggestion && suggestions.push(suggestion);
  const getRank = ({ kind }: Suggestion): number => SUGGESTION_KINDS.indexOf(kind);
  return removeRedundant(suggestions).sort((a, b) => getRank(a) - getRank(b));
}

/** Contradicting memories are not duplicates, and one that repeats an instruction file needs no promotion. */
function removeRedundant(suggestions: readonly Suggestion[]): Suggestion[] {
  const collectMemories = (predicate: (suggestion: Suggestion) => boolean): Set<ReviewedMemory> =>
    new Set(suggestions.filter(predicate).flatMap(({ memories }) => memories));
  const contradicting = collectMemories(({ kind }) => kind === 'contradiction');
  const documented = collectMemories(({ kind, memories }) => kind === 'duplicate' && memories.length === 1);
  return suggestions.filter(({ kind, memories }) => {
    if (kind === 'duplicate') return !memories.every((reviewed) => contradicting.has(reviewed));
    return kind !== 'misplaced' || !memories.some((reviewed) => documented.has(reviewed));
  });
}

/** Converts the findings of the last Tidy whose quotes still occur. */
function* findClaudeSuggestions(input: ReviewInput): SuggestionStream {
  const { claudeFindings = [], memory, documents } = input;
  const getNote = (file: string): Note | undefined =>
    memory.notes.get(file) ?? documents.find((document) => document.file === file)?.note;
  for (const finding of claudeFindings) {
    // The same Tidy may have moved the quoted text from the index to a topic.
    const quotes = finding.quotes.map(({ file, text }) => {
      const isMoved = file === INDEX && !memory.index.text.includes(text);
      return { text, file: (isMoved && memory.topics.find((note) => note.text.includes(text))?.path) || file };
    });
    const [firstQuote, ...otherQuotes] = findQuotes({ ...finding, quotes }, getNote) ?? [];
    yield;
    if (!firstQuote) continue;
    const memories = [...new Set([firstQuote, ...otherQuotes].flatMap((quote) => findSubjects(quote, input)))];
    const message = t('Claude: {0}', finding.message);
    if (memories.length > 0) yield { kind: finding.kind, message, quotes: [firstQuote, ...otherQuotes], memories };
  }
}

/** Returns the memories that a quote belongs to. A quote from an entry belongs to the entry's topic. */
function findSubjects({ note, line }: Quote, { memory, memories }: ReviewInput): ReviewedMemory[] {
  const span = toLineSpan(line);
  const topicPath =
    note === memory.index
      ? findNodesInSpan(getOutline(memory), span).find((node) => node.kind === 'entry')?.path
      : note.path;
  return memories.filter((reviewed) =>
    reviewed.inlineSection ? !topicPath && contains(reviewed.inlineSection, span) : reviewed.note.path === topicPath,
  );
}
