import { join, resolve } from 'node:path';
import { t } from '@vscode/l10n';
import {
  findNamedDirectory,
  listAllTargets,
  resolveNamedTarget,
  resolveProjectTarget,
  type MemoryTarget,
} from '../app/target';
import { sum } from '../core/collections';
import { UserError } from '../core/errors';
import { INDEX } from '../core/model/paths';
import { applyStyle, printJson, printLines } from './output';
import { showProgress } from './progress';
import { EXIT_CODE, printError, printReport, type CommandContext, type Counts, type Report } from './report';

interface MultiTargetOptions {
  /** The counts whose sums the total line shows, as in "errors: 2". */
  totals?: (keyof Counts)[];
  /** For the default target or one FOLDER, print its JSON object by itself, not in `folders`. */
  unwrapsSingleJson?: boolean;
}

/**
 * Runs `run` on each target, prints the reports, and returns the highest exit code. A failure does not stop the
 * remaining targets. The JSON is `{ folders: [{ path, ...report.json }], errors? }`.
 */
export async function forEachTarget(
  context: CommandContext,
  { totals = [], unwrapsSingleJson }: MultiTargetOptions,
  run: (target: MemoryTarget) => Report | Promise<Report>,
): Promise<number> {
  const { host, cwd, format, directories, all, dryRun, entry } = context;
  // Each history numbers its own entries.
  if (entry && (all || directories.length > 1))
    throw new UserError('invalid-argument', t('--entry cannot be combined with --all or with more than one FOLDER.'));
  showProgress(t('Working…'));
  let selected: (string | MemoryTarget)[] = all
    ? await listAllTargets(host, cwd)
    : [...new Set(directories.map((path) => path && resolve(cwd, path)))];
  if (!all && selected.length === 0) selected = [resolveProjectTarget(host, cwd)];
  const isMultiple = !!all || selected.length > 1;
  const reports: Report[] = [];
  const folders: object[] = [];
  const errors: object[] = [];
  for (const [index, selection] of selected.entries()) {
    showProgress(isMultiple ? t('Folder {0} of {1}…', index + 1, selected.length) : t('Working…'));
    try {
      const target = typeof selection === 'string' ? resolveNamedTarget(host, cwd, selection) : selection;
      const report = await run(target);
      reports.push(report);
      if (format === 'json') folders.push({ path: target.location.path, ...report.json });
      else printReport(context, report);
    } catch (error) {
      const path = typeof selection === 'string' ? selection : selection.location.path;
      errors.push(printError(error, isMultiple ? path : undefined));
    }
  }
  if (format === 'json') {
    const unwrapped = unwrapsSingleJson && !isMultiple ? folders[0] : undefined;
    printJson(unwrapped ?? { folders, ...(errors.length > 0 && { errors }) });
  } else if (isMultiple) {
    const counts = [
      selected.length === 1 ? t('1 folder') : t('{0} folders', selected.length),
      ...totals.map((name) => formatTotal(name, reports, dryRun)),
      ...(errors.length > 0 ? [t('failed: {0}', errors.length)] : []),
    ];
    printLines([applyStyle('bold', t('Total: {0}', counts.join('; ')))], dryRun ? process.stderr : process.stdout);
  }
  if (errors.length > 0) return EXIT_CODE.error;
  return reports.reduce<number>((highest, { exitCode = EXIT_CODE.ok }) => Math.max(highest, exitCode), EXIT_CODE.ok);
}

function formatTotal(name: keyof Counts, reports: readonly Report[], isDryRun = false): string {
  const total = sum(reports, ({ counts }) => counts?.[name] ?? 0);
  return {
    changed: isDryRun ? t('would change: {0}', total) : t('changed: {0}', total),
    errors: t('errors: {0}', total),
    warnings: t('warnings: {0}', total),
    entries: t('entries: {0}', total),
    suggestions: t('suggestions: {0}', total),
  }[name];
}

/** Splits `NAME... [FOLDER]`. The last of several operands is FOLDER if it is the path of a directory or a MEMORY.md. */
export function splitNamesAndDirectory({
  host,
  cwd,
  operands,
}: CommandContext): Record<'names' | 'directories', string[]> {
  const last = operands.at(-1) ?? '';
  // A bare word may be a heading such as "docs", so it is a directory only if that contains an index.
  const path = /[\\/]|^\.+$|\.md$/.test(last) ? last : join(last, INDEX);
  const hasDirectory = operands.length > 1 && findNamedDirectory(host, cwd, path) !== undefined;
  const nameCount = operands.length - Number(hasDirectory);
  return { names: [...new Set(operands.slice(0, nameCount))], directories: operands.slice(nameCount) };
}
