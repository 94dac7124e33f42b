import { t } from '@vscode/l10n';
import { readSessionContext } from '../../app/instructions';
import { computeCost, formatCost, sumCosts } from '../../core/instructions/cost';
import { describeLoadReason, formatGroupLabel } from '../../core/instructions/describe';
import { getImportChain, type InstructionFile } from '../../core/instructions/model';
import { formatFinding, toFindingJson } from '../findings';
import { applyStyle, type Text } from '../output';
import { showProgress } from '../progress';
import { printReport, type CommandContext } from '../report';

export async function runContext(context: CommandContext): Promise<number> {
  showProgress(t('Working…'));
  const { snapshot, findings, indexCost, firstUnreadLine } = await readSessionContext(context.host, context.cwd);
  const { files, importsIndex, indexPath, location } = snapshot;
  const { path, enabled, reason, notices } = location;
  const json = {
    files: files.map((file) => ({
      path: file.path,
      loads: file.loads,
      reason: describeLoadReason(file),
      ...computeCost(file),
    })),
    memory: {
      path,
      enabled,
      reason: [reason, ...notices].join(' '),
      imported: importsIndex,
      ...(indexCost ?? sumCosts([])),
      firstUnreadLine: firstUnreadLine ?? null,
    },
    findings: findings.map(toFindingJson),
  };

  const { startup = [], 'on-demand': onDemand, never } = Object.groupBy(files, ({ loads }) => loads);
  const indexCosts = indexCost && !importsIndex ? [indexCost] : [];
  const totalCost = sumCosts([...startup.map(computeCost), ...indexCosts]);
  const lines: Text[] = [
    applyStyle('bold', `${formatGroupLabel('startup')}  (${formatCost(totalCost)})`),
    ...startup.map(formatFile),
    ...indexCosts.map((cost) => `  ${indexPath}  (${formatCost(cost)})`),
  ];
  if (firstUnreadLine)
    lines.push(applyStyle('red', `      ${t('Claude does not see it from line {0} on.', firstUnreadLine)}`));
  if (onDemand) lines.push('', applyStyle('bold', formatGroupLabel('on-demand')), ...onDemand.map(formatFile));
  if (never) lines.push('', applyStyle('bold', formatGroupLabel('never')), ...never.map(formatFile));
  for (const notice of enabled ? notices : [reason, ...notices]) lines.push('', notice);
  if (findings.length > 0) lines.push('', ...json.findings.map(formatFinding));
  return printReport(context, { json, lines });
}

function formatFile(file: InstructionFile): Text {
  const indent = '  '.repeat(getImportChain(file).filter(({ loads }) => loads === file.loads).length);
  const cost = file.loads === 'never' ? '' : `  (${formatCost(computeCost(file))})`;
  const needsReason = file.loads !== 'startup' || file.importedBy?.scope;
  const reason = needsReason ? applyStyle('dim', `\n${indent}    ${describeLoadReason(file)}`) : '';
  return [indent + file.path + cost, reason];
}
