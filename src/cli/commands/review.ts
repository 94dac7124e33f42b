import { t } from '@vscode/l10n';
import { keepSuggestions, reviewDirectory, selectSuggestions } from '../../app/review';
import type { MemoryTarget } from '../../app/target';
import type { Quote, Suggestion } from '../../core/review/model';
import { formatLocation } from '../../core/review/quote';
import { applyStyle, type Text } from '../output';
import type { CommandContext, Report } from '../report';
import { forEachTarget, splitNamesAndDirectory } from '../targets';

/** Suggestions are not failures, so they do not affect the exit code. */
export function runReview(context: CommandContext): Promise<number> {
  return forEachTarget(context, { unwrapsSingleJson: true, totals: ['suggestions'] }, buildReport);
}

export function runKeep(context: CommandContext): Promise<number> {
  const { names, directories } = splitNamesAndDirectory(context);
  return forEachTarget({ ...context, directories }, {}, async (target) => {
    const suggestions = selectSuggestions(await reviewDirectory(target), names);
    await keepSuggestions(target, suggestions);
    return {
      json: { kept: suggestions.map(toSuggestionJson) },
      lines: [t('Suggestions hidden until their memory changes: {0}.', suggestions.length)],
    };
  });
}

async function buildReport(target: MemoryTarget): Promise<Report> {
  const { open, kept } = await reviewDirectory(target);
  const count = open.length === 0 ? t('No suggestions.') : t('Suggestions: {0}', open.length);
  return {
    json: { suggestions: open.map(toSuggestionJson) },
    lines: [
      applyStyle('bold', target.location.path),
      ...open.flatMap((suggestion) => ['', ...formatSuggestion(suggestion)]),
      '',
      kept.length > 0 ? t('{0} (kept earlier, and not shown: {1})', count, kept.length) : count,
    ],
    counts: { suggestions: open.length },
  };
}

function toSuggestionJson({ kind, message, quotes: [{ note, line }] }: Suggestion): object {
  return { kind, file: note.path, line: line + 1, message: message.replaceAll('\n', ' ') };
}

function formatSuggestion({ kind, message, quotes: [firstQuote, ...otherQuotes] }: Suggestion): Text[] {
  const indentQuote = ({ text }: Quote): Text => applyStyle('dim', text.replace(/^/gm, '  | '));
  const label = applyStyle(kind === 'secret' || kind === 'suspicious' ? 'red' : 'yellow', kind);
  return [
    [`${formatLocation(firstQuote)}: `, label, `: ${message.replaceAll('\n', ' ')}`],
    indentQuote(firstQuote),
    ...otherQuotes.flatMap((quote) => [`  ${formatLocation(quote)}`, indentQuote(quote)]),
  ];
}
