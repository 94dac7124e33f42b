import { t } from '@vscode/l10n';
import { DAY_MS } from '../../limits';
import { INDEX } from '../../model/paths';
import { computeReachability } from '../../model/reachability';
import { countSharedTerms, tokenizeTerms } from '../../text/terms';
import { formatIsoDate } from '../dates';
import type { ReviewInput, SuggestionStream } from '../model';
import { quoteBody } from '../quote';
import { getMemoryTerms, type ReviewedMemory } from '../reviewed-memory';

const MIN_SESSIONS = 10;
const MIN_DAYS = 14;

export function* findUnused({ memory, memories, usage }: ReviewInput): SuggestionStream {
  // If Claude opened no topic at all, an unread topic is no evidence.
  if (!usage || usage.reads.size <= Number(usage.reads.has(INDEX))) return;
  for (const reviewed of memories) {
    yield;
    const { path, type, modified } = reviewed.note;
    if (reviewed.inlineSection || (type !== 'project' && type !== 'reference') || usage.reads.has(path)) continue;
    const sessions = usage.sessions.filter((startTime) => startTime > modified);
    const firstTime = sessions[0] ?? 0;
    const lastTime = sessions.at(-1) ?? 0;
    if (sessions.length < MIN_SESSIONS || lastTime - firstTime < MIN_DAYS * DAY_MS) continue;
    // Claude has no reason to open a topic that the loaded index omits, or whose hook already has most of its terms.
    if (computeReachability(memory).get(path) !== 'loaded' || isCoveredByHook(reviewed)) continue;
    const message = t(
      'Claude did not open it in the {0} sessions from {1} to {2}. Its hook may still be of use.',
      sessions.length,
      ...[firstTime, lastTime].map(formatIsoDate),
    );
    yield { kind: 'unused', message, quotes: [quoteBody(reviewed)], memories: [reviewed] };
  }
}

function isCoveredByHook(reviewed: ReviewedMemory): boolean {
  const hook = reviewed.labels.find(({ note }) => note !== reviewed.note)?.text ?? '';
  const terms = new Set(getMemoryTerms(reviewed));
  return countSharedTerms(terms, new Set(tokenizeTerms(`${reviewed.title} ${hook}`))) * 2 >= terms.size;
}
