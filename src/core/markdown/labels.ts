// Reference links and footnotes: a use, `[text][id]` or `[^1]`, and a separate definition, `[id]: …`.
import type { Lines, Span } from '../text/lines';

const DEFINITION = /^ {0,3}\[([^[\]]+)\]:/;
const LABEL_USE = /(?<!\\)\[([^[\]]+)\](?![([:])|\[([^[\]]+)\](?=\[\])/g;

export function getDefinedLabel(line: string): string | undefined {
  return DEFINITION.exec(line)?.[1]?.toLowerCase();
}

/** Returns every bracketed label in `text` that would be a link or footnote if it were defined. */
export function findUsedLabels(text: string): string[] {
  return [...text.replace(/`[^`\n]*`/g, '').matchAll(LABEL_USE)].map((match) =>
    (match[1] ?? match[2] ?? '').toLowerCase(),
  );
}

/** Maps each label to the line span of its first definition. Markdown ignores later definitions. */
export function findDefinitions(lines: Lines): Map<string, Span> {
  const definitions = new Map<string, Span>();
  for (let start = 0; lines.text.includes(']:') && start < lines.count; start++) {
    const label = getDefinedLabel(lines.getLine(start));
    if (label === undefined || definitions.has(label)) continue;
    let end = start + 1;
    while (/^\s{2,}\S|^\t/.test(lines.getLine(end)) && !getDefinedLabel(lines.getLine(end))) end++;
    definitions.set(label, { start, end });
  }
  return definitions;
}

/** Replaces `oldLabel` with `newLabel` in the uses and the definition on `line`. */
export function replaceLabel(line: string, oldLabel: string, newLabel: string): string {
  return line.replace(/\[([^[\]]+)\](?:\[\]|(?![([]))/g, (match, label: string, offset: number) => {
    if (label.toLowerCase() !== oldLabel) return match;
    const isLabelOnly = line[offset - 1] === ']' || getDefinedLabel(line) === oldLabel || oldLabel.startsWith('^');
    return isLabelOnly ? `[${newLabel}]` : `[${label}][${newLabel}]`;
  });
}
