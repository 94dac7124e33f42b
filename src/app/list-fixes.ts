// Lists the fixes that apply at a position. `createFixPlanner` turns the selected one into a change.
import { UserError } from '../core/errors';
import type { Memory } from '../core/model/memory';
import type { IndexItem } from '../core/model/outline/items';
import { createNoDetailError, selectDetail } from '../core/operations/extract';
import { getPinFixes } from '../core/operations/pin';
import type { Finding, Fix } from '../core/rules/finding';
import { getDetailFixes, getItemFixes } from '../core/rules/memory/detail-fixes';
import type { Span } from '../core/text/lines';

export interface Refactorings {
  extractFixes: Fix[];
  pinFixes: Fix[];
  /** The lines contain inline detail, for which Claude can write an entry. */
  hasDetail: boolean;
}

/** Returns the refactorings for `lines` of the index. They need no finding. */
export function listRefactorings(memory: Memory, lines: Span): Refactorings {
  return {
    extractFixes: getDetailFixes(memory, lines),
    pinFixes: getPinFixes(memory, lines.start),
    hasDetail: !!selectDetail(memory, lines),
  };
}

/** Returns no fixes for an unwritable file, whose own finding states the cause. */
export function listFindingFixes({ fixes }: Finding): Fix[] {
  try {
    return fixes?.() ?? [];
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}

/** Returns the fix that moves the detail of `item`, or else of `lines`, to a topic. Throws if there is none. */
export function requireExtractFix(memory: Memory, { item, lines }: { item?: IndexItem; lines?: Span }): Fix {
  const [fix] = item ? getItemFixes(memory, item) : lines ? getDetailFixes(memory, lines) : [];
  if (!fix) throw createNoDetailError();
  return fix;
}
