import type { RuleFinding, Severity } from '../core/rules/finding';
import { applyStyle, type Text } from './output';

const SEVERITY_STYLES = { error: 'red', warning: 'yellow', information: 'blue', hint: 'dim' } as const;

interface FindingJson {
  rule: string;
  severity: Severity;
  file: string;
  /** One-based. */
  line: number;
  message: string;
}

export function toFindingJson({ rule, severity, note, span, message }: RuleFinding): FindingJson {
  // Most findings in a topic are at offset 0, which needs no line table.
  const line = span.start === 0 ? 1 : note.lines.getLineIndex(span.start) + 1;
  return { rule, severity, file: note.path, line, message };
}

export function formatFinding({ file, line, severity, rule, message }: FindingJson): Text {
  const severityLabel = applyStyle(SEVERITY_STYLES[severity], severity);
  return [`${file}:${line}: `, severityLabel, ' ', applyStyle('dim', `${rule}:`), ` ${message}`];
}
