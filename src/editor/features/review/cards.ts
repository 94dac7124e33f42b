import { t } from '@vscode/l10n';
import { createOperationPlanner } from '../../../app/apply-change';
import { keepSuggestions, type KeyedSuggestion } from '../../../app/review';
import { formatShortList } from '../../../core/format';
import type { Memory } from '../../../core/model/memory';
import type { Operation } from '../../../core/operations';
import type { Quote, ReviewInput, SuggestionKind } from '../../../core/review/model';
import { formatLocation } from '../../../core/review/quote';
import type { ReviewedMemory } from '../../../core/review/reviewed-memory';
import type { Action, Card } from '../../../webview/protocol';
import { applyAndNotify } from '../../edit/apply';
import { runCommand } from '../../ui/commands';
import type { PageContext } from './page';
import { removeSecret } from './secrets';
import { diffArrays } from 'diff';

/** Registers a button of one card. */
type AddButton = (label: string, run: () => unknown, hint?: string) => Action;

export function buildCard(suggestion: KeyedSuggestion, input: ReviewInput, context: PageContext): Card {
  const { key, kind, outdatedReferences, message, quotes, memories } = suggestion;
  const { registerAction, updateState, openLocation } = context;
  const addButton: AddButton = (label, run, hint) => registerAction(`${key} ${label}`, label, run, hint);
  const keep = (): unknown => updateState((target) => keepSuggestions(target, [suggestion]));
  const titles = memories.map(({ title }) => title);
  const isComparison = kind === 'duplicate' || kind === 'contradiction';
  return {
    kind,
    tag: formatKind(kind),
    title: outdatedReferences || kind === 'finished' ? formatShortList(titles) : (titles[0] ?? quotes[0].note.path),
    message,
    quotes: quotes.map((quote, index) => {
      const file = input.documents.find(({ note }) => note === quote.note)?.file;
      return {
        parts: highlightQuote(quote, isComparison ? quotes[1 - index] : undefined),
        open: registerAction(`${key} ${index}`, formatLocation(quote), () => openLocation(quote, file)),
      };
    }),
    actions: [
      addButton(t('Open'), () => openLocation(quotes[0])),
      addButton(t('Keep'), keep, t('Hide this suggestion until the memory changes.')),
      ...addFixButtons(suggestion, input.memory, context, addButton),
    ],
  };
}

export function formatKind(kind: SuggestionKind): string {
  return {
    secret: t('Secret'),
    suspicious: t('Suspicious'),
    unreadable: t('Not read'),
    contradiction: t('Contradiction'),
    unsupported: t('Unsupported'),
    expired: t('Expired'),
    finished: t('Finished'),
    duplicate: t('Duplicate'),
    misplaced: t('Misplaced'),
    vague: t('Vague'),
    unused: t('Unused'),
  }[kind];
}

function addFixButtons(
  { kind, memories, outdatedReferences, quotes: [{ note, line }] }: KeyedSuggestion,
  memory: Memory,
  { directory, explorer }: PageContext,
  addButton: AddButton,
): Action[] {
  if (kind === 'secret') return [addButton(t('Remove Secret…'), () => removeSecret(explorer, directory, note, line))];
  const [subject] = memories;
  if (!subject || kind === 'suspicious') return [];
  const showPreview = (title: string, operation: Operation): unknown =>
    explorer.preview.show({ title, directory, planner: createOperationPlanner([operation]) });
  if (kind === 'finished')
    return [addButton(t('Archive…'), () => showPreview(t('Archive'), { op: 'retire', snapshot: memory, memories }))];

  const archive = (reviewed: ReviewedMemory): unknown =>
    reviewed.inlineSection
      ? applyAndNotify(directory, createOperationPlanner([{ op: 'retire', snapshot: memory, memories: [reviewed] }]))
      : runCommand('archive', directory.getUri(reviewed.note.path));
  const addArchiveButton = (reviewed: ReviewedMemory): Action => {
    const name = reviewed.inlineSection ? reviewed.title : reviewed.note.path;
    const hint = t('Take it out of the index. It stays in the archive, and can be restored.');
    return addButton(memories.length > 1 ? t('Archive {0}', name) : t('Archive'), () => archive(reviewed), hint);
  };
  if (outdatedReferences) {
    const update = (): unknown => showPreview(t('Update'), { op: 'update-references', references: outdatedReferences });
    const hint = t('Write each new name, and say of the others what became of them.');
    const button = addButton(t('Update…'), update, hint);
    return memories.length === 1 ? [button, addArchiveButton(subject)] : [button];
  }

  const uris = memories.flatMap((reviewed) => (reviewed.inlineSection ? [] : directory.getUri(reviewed.note.path)));
  const canMerge = uris.length > 1 && (kind === 'duplicate' || kind === 'misplaced');
  const mergeButtons = canMerge ? [addButton(t('Merge…'), () => runCommand('merge', uris[0], uris))] : [];
  if (kind !== 'misplaced') return [...mergeButtons, ...memories.map(addArchiveButton)];
  const item = subject.inlineSection;
  const promote = (): unknown => runCommand('promote', item ? { directory, memory, item } : uris[0]);
  const hint = t('Move it to CLAUDE.md, AGENTS.md, a rule, a skill or the docs.');
  return [addButton(t('Promote…'), promote, hint), ...mergeButtons];
}

/** A word, a run of one Japanese script, or any other character. */
const TOKEN = /\w+|\p{sc=Han}+|\p{sc=Hiragana}+|[\p{sc=Katakana}ー]+|./gsu;
/** Beyond this edit distance, highlighting the differences is only noise. */
const MAX_EDITS = 40;

/** Splits a quote into parts, marking its `highlight` or, given `counterpart`, the words that differ from it. */
function highlightQuote({ text, highlight }: Quote, counterpart?: Quote): { text: string; isMarked: boolean }[] {
  if (counterpart) {
    const diff = diffArrays(counterpart.text.match(TOKEN) ?? [], text.match(TOKEN) ?? [], { maxEditLength: MAX_EDITS });
    const chunks = diff?.filter(({ removed }) => !removed) ?? [{ value: [text], added: false }];
    return chunks.flatMap(({ value, added }) =>
      value
        .join('')
        .split(/(\S(?:.*\S)?)/s)
        .map((part, index) => ({ text: part, isMarked: added && index === 1 })),
    );
  }
  const start = highlight ? text.indexOf(highlight) : -1;
  const parts =
    highlight && start >= 0 ? [text.slice(0, start), highlight, text.slice(start + highlight.length)] : [text];
  return parts.map((part, index) => ({ text: part, isMarked: index === 1 }));
}
