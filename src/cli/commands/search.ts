import { t } from '@vscode/l10n';
import { searchAllMemory } from '../../app/search';
import { applyStyle, printLines, type Text } from '../output';
import { showProgress } from '../progress';
import { printReport, type CommandContext } from '../report';

export async function runSearch(context: CommandContext): Promise<number> {
  showProgress(t('Working…'));
  const { matches, terms, failures } = await searchAllMemory(context.host, context.cwd, context.operands.join(' '));
  printLines(failures, process.stderr);
  const results = matches.map(({ path, line, text, title, directoryName, role }) => {
    return { path, line: line + 1, text, title, name: directoryName, archived: role === 'archived' };
  });
  // The layout and colours are those of `grep -n`.
  const lines = results.map(({ path, line, text }) => [
    [applyStyle('magenta', path), ':', applyStyle('green', String(line)), ': '],
    highlightTerms(text, terms),
  ]);
  const stderrLines = lines.length > 0 ? [] : [t('No memory matches.')];
  return printReport(context, { json: { results }, lines, stderrLines });
}

function highlightTerms(text: string, terms: readonly string[]): Text {
  const patterns = terms.toSorted((a, b) => b.length - a.length).map((term) => term.replace(/\W/g, '\\$&'));
  // With a capturing group, `split` puts the matches at the odd indexes.
  const segments = text.split(new RegExp(`(${patterns.join('|')})`, 'i'));
  return segments.map((segment, index) => (index % 2 === 1 ? applyStyle(['bold', 'red'], segment) : segment));
}
