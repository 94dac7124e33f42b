import { maskSecrets } from '../secrets/detect';
import { computeHunks, splitLinesKeepingEnds, type Hunk } from '../text/merge';
import type { FileChange } from './change';

const CONTEXT_LINES = 3;

/** Formats `change` for `patch -p1` and `git apply`. */
export function formatUnifiedDiff(change: FileChange): string {
  // Secrets are masked before diffing, because a hunk may contain only an undetectable fragment of one.
  const oldLines = splitLinesKeepingEnds(maskSecrets(change.before ?? ''));
  const groups: Hunk[][] = [];
  for (const hunk of computeHunks(oldLines, splitLinesKeepingEnds(maskSecrets(change.after ?? '')))) {
    const group = groups.at(-1);
    if (group && hunk.start - (group.at(-1)?.end ?? 0) <= 2 * CONTEXT_LINES) group.push(hunk);
    else groups.push([hunk]);
  }

  const formatName = (side: string, text: string | null): string =>
    text === null ? '/dev/null' : `${side}/${change.path}${change.path.includes(' ') ? '\t' : ''}`;
  let diff = `--- ${formatName('a', change.before)}\n+++ ${formatName('b', change.after)}\n`;
  let lineShift = 0;
  for (const group of groups) {
    const start = Math.max(0, (group[0]?.start ?? 0) - CONTEXT_LINES);
    const end = Math.min(oldLines.length, (group.at(-1)?.end ?? 0) + CONTEXT_LINES);
    let body = '';
    let position = start;
    let growth = 0;
    for (const hunk of group) {
      body += prefixLines(' ', oldLines.slice(position, hunk.start));
      body += prefixLines('-', oldLines.slice(hunk.start, hunk.end)) + prefixLines('+', hunk.lines);
      growth += hunk.lines.length - (hunk.end - hunk.start);
      position = hunk.end;
    }
    diff += `@@ -${formatRange(start, end - start)} +${formatRange(start + lineShift, end - start + growth)} @@\n`;
    diff += body + prefixLines(' ', oldLines.slice(position, end));
    lineShift += growth;
  }
  return diff;
}

function prefixLines(prefix: string, lines: readonly string[]): string {
  return lines.map((line) => prefix + line + (line.endsWith('\n') ? '' : '\n\\ No newline at end of file\n')).join('');
}

function formatRange(start: number, count: number): string {
  return `${count === 0 ? start : start + 1},${count}`;
}
