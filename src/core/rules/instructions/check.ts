import { createStaleError } from '../../change/relocate-span';
import type { Startup } from '../../instructions/model';
import { runRules, type Finding, type Fix, type RuleFinding, type Rules } from '../finding';
import { checkIgnoredSettings } from './ignored-setting';
import { checkHiddenAgents, checkIneffectiveImports, checkMissingImports } from './imports';
import { checkLongInstructions, checkUnmatchedPaths, checkUnscopedRules } from './rule-paths';

const RULES: Rules<Startup> = {
  'missing-import': checkMissingImports,
  'ineffective-import': checkIneffectiveImports,
  'unscoped-rule': checkUnscopedRules,
  'unmatched-paths': checkUnmatchedPaths,
  'hidden-agents': checkHiddenAgents,
  'long-instructions': checkLongInstructions,
  'ignored-setting': checkIgnoredSettings,
};

export function checkInstructions(startup: Startup): RuleFinding[] {
  return runRules(RULES, startup);
}

/** Returns the fix named `title` for the finding in `startup` that best matches `original`, from an older snapshot. */
export function relocateFix(startup: Startup, original: RuleFinding, title: string): Fix {
  const getText = ({ note, span }: Finding): string => note.text.slice(span.start, span.end);
  const hasSameText = (finding: Finding): number => Number(getText(finding) === getText(original));
  const getDistance = ({ span }: Finding): number => Math.abs(span.start - original.span.start);
  const fix = checkInstructions(startup)
    .filter(({ rule, note }) => rule === original.rule && note.path === original.note.path)
    .sort((a, b) => hasSameText(b) - hasSameText(a) || getDistance(a) - getDistance(b))
    .flatMap((finding) => finding.fixes?.() ?? [])
    .find((candidate) => candidate.title === title);
  if (!fix) throw createStaleError(original.note.path);
  return fix;
}
