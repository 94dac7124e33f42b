import { t } from '@vscode/l10n';
import { measureBudget, type Budget } from '../claude/budget';
import { lazy, memoize, sum } from '../collections';
import { formatLineCount, formatNumber } from '../format';
import type { Note } from '../model/note';
import { countLineEnds } from '../text/lines';
import type { InstructionFile } from './model';

export interface Cost {
  lines: number;
  /** An estimate that has not been checked against Claude's tokenizer. */
  tokens: number;
}

/** Counting tokens is slow, so the count of a longer text is extrapolated from a prefix of this length. */
const MAX_SAMPLE_LENGTH = 100_000;

const loadTokenx = lazy(() => require('tokenx') as typeof import('tokenx'));

/** Measures `note` without its frontmatter and comments. */
export const getLoadedContent = memoize((note: Note) => measureBudget(note, 'imported'));

/** Returns zero for a file that was not read. */
export function computeCost({ note }: InstructionFile): Cost {
  return note ? computeLoadedCost(getLoadedContent(note)) : sumCosts([]);
}

export const computeLoadedCost = memoize(({ loadedText }: Budget): Cost => {
  const sampleTokens = loadTokenx().estimateTokenCount(loadedText.slice(0, MAX_SAMPLE_LENGTH));
  const tokens = Math.round(sampleTokens * Math.max(1, loadedText.length / MAX_SAMPLE_LENGTH));
  return { lines: loadedText ? countLineEnds(loadedText) + 1 : 0, tokens };
});

export function sumCosts(costs: readonly Cost[]): Cost {
  return { lines: sum(costs, ({ lines }) => lines), tokens: sum(costs, ({ tokens }) => tokens) };
}

export function formatCost({ lines, tokens }: Cost): string {
  return t('{0}, ~{1} tokens', formatLineCount(lines), formatNumber(tokens));
}
