import { t } from '@vscode/l10n';
import { checkDirectory } from '../../app/check';
import type { MemoryTarget } from '../../app/target';
import { formatBudgetLine, toBudgetJson } from '../budget';
import { formatFinding, toFindingJson } from '../findings';
import { applyStyle } from '../output';
import { EXIT_CODE, printError, type CommandContext, type Report } from '../report';
import { forEachTarget } from '../targets';

export function runCheck(context: CommandContext & { hints?: boolean }): Promise<number> {
  return forEachTarget(context, { totals: ['errors', 'warnings'] }, (target) => buildReport(target, context.hints));
}

async function buildReport(target: MemoryTarget, showsHints = false): Promise<Report> {
  const { location } = target;
  const { memory, historyError, findings: ruleFindings } = await checkDirectory(target);
  if (historyError) printError(historyError);
  const findings = ruleFindings.map(toFindingJson);
  const { error = [], warning = [], hint = [] } = Object.groupBy(findings, ({ severity }) => severity);
  return {
    json: { budget: toBudgetJson(memory), findings },
    lines: [
      applyStyle('bold', location.path),
      ...(location.enabled ? [] : [location.reason]),
      ...location.notices,
      ...findings.filter(({ severity }) => showsHints || severity !== 'hint').map(formatFinding),
      ...(showsHints || hint.length === 0 ? [] : [t('Hints: {0} (--hints lists them)', hint.length)]),
      formatBudgetLine(memory, location),
    ],
    exitCode: error.length + warning.length > 0 ? EXIT_CODE.problems : EXIT_CODE.ok,
    counts: { errors: error.length, warnings: warning.length },
  };
}
