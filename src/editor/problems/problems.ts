import * as vscode from 'vscode';
import type { Fix, RuleFinding } from '../../core/rules/finding';
import { maskSecrets } from '../../core/secrets/detect';
import { addDisposable, addListener, createEmitter } from '../disposables';
import { toRange } from '../ui/documents';
import type { Store } from '../workspace/store';
import type { WatchedDirectory } from '../workspace/watched-directory';

/** VS Code's own limit. */
const MAX_DIAGNOSTICS_PER_FILE = 1000;
const SEVERITY_SETTING = 'memoryExplorer.severity';
const LEVELS: Record<string, vscode.DiagnosticSeverity | undefined> = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  information: vscode.DiagnosticSeverity.Information,
  hint: vscode.DiagnosticSeverity.Hint,
};

/** The findings in one file. Their fixes go to `apply` if it is set, and are otherwise applied to `directory`. */
export type FileFindings = { uri: vscode.Uri; findings: readonly RuleFinding[] } & (
  | { directory: WatchedDirectory; apply?: undefined }
  | { apply: (fix: Fix, answer: string | undefined, finding: RuleFinding) => Promise<unknown> }
);

/** A finding whose rule is enabled. */
export interface Problem {
  finding: RuleFinding;
  level: vscode.DiagnosticSeverity;
  file: FileFindings;
}

/** Publishes the findings of the memory rules, and of every added source, as diagnostics. */
export class Problems {
  private readonly collection = addDisposable(vscode.languages.createDiagnosticCollection('memory-explorer'));
  private readonly sources: (() => readonly FileFindings[])[];
  private publishedByUri = new Map<string, Problem[]>();
  /** Cached, because every keystroke looks up every finding. */
  private severityOverrides = readSeverityOverrides();
  private readonly severitiesEmitter = createEmitter();
  readonly onDidChangeSeverities = this.severitiesEmitter.event;

  constructor(store: Store) {
    this.sources = [() => store.directories.flatMap((directory) => groupFindingsByFile(directory, directory.findings))];
    store.onDidChange(() => this.publish());
    addListener(vscode.workspace.onDidChangeConfiguration, (event) => {
      if (!event.affectsConfiguration(SEVERITY_SETTING)) return;
      this.severityOverrides = readSeverityOverrides();
      this.severitiesEmitter.fire();
      this.publish();
    });
    // A reload from disk shifts the markers that were already set for the new text, so they are set again.
    addListener(vscode.workspace.onDidChangeTextDocument, ({ document, contentChanges }) => {
      const diagnostics = document.isDirty || contentChanges.length === 0 ? [] : this.collection.get(document.uri);
      if (diagnostics?.length) this.collection.set(document.uri, diagnostics);
    });
  }

  /** Returns undefined if the finding's rule is off. */
  getLevel({ rule, severity }: RuleFinding): vscode.DiagnosticSeverity | undefined {
    const override = this.severityOverrides[rule] ?? '';
    return override === 'off' ? undefined : (LEVELS[override] ?? LEVELS[severity]);
  }

  /** `source` is called after every store change. Call `publish` when its result changes for another reason. */
  addSource(source: () => readonly FileFindings[]): void {
    this.sources.push(source);
  }

  /** Returns the current problems of `uri`, which may be newer than the published ones. */
  getFileProblems(uri: vscode.Uri): Problem[] {
    return this.collectProblems().get(uri.toString()) ?? [];
  }

  /** Updates the files whose problems changed, one call each, because a bulk call shows only about 1,100 problems. */
  publish(): void {
    const previousByUri = this.publishedByUri;
    this.publishedByUri = this.collectProblems();
    for (const [key, problems] of this.publishedByUri) {
      const previous = previousByUri.get(key) ?? [];
      const isUnchanged = (problem: Problem, index: number): boolean => isSameDiagnostic(problem, previous[index]);
      if (previous.length === problems.length && problems.every(isUnchanged)) continue;
      const ranked =
        problems.length > MAX_DIAGNOSTICS_PER_FILE ? problems.toSorted((a, b) => a.level - b.level) : problems;
      this.collection.set(vscode.Uri.parse(key), ranked.slice(0, MAX_DIAGNOSTICS_PER_FILE).map(toDiagnostic));
    }
    for (const key of previousByUri.keys())
      if (!this.publishedByUri.has(key)) this.collection.delete(vscode.Uri.parse(key));
  }

  private collectProblems(): Map<string, Problem[]> {
    const problems: Problem[] = [];
    for (const file of this.sources.flatMap((source) => source()))
      for (const finding of file.findings) {
        const level = this.getLevel(finding);
        if (level !== undefined) problems.push({ finding, level, file });
      }
    return Map.groupBy(problems, ({ file }) => file.uri.toString());
  }
}

export function toDiagnostic({ finding: { note, span, message, rule }, level }: Problem): vscode.Diagnostic {
  const diagnostic = new vscode.Diagnostic(toRange(note, span), maskSecrets(message), level);
  return Object.assign(diagnostic, { source: 'Memory Explorer', code: rule });
}

export function groupFindingsByFile(directory: WatchedDirectory, allFindings: RuleFinding[]): FileFindings[] {
  const findingsByPath = Map.groupBy(allFindings, ({ note }) => note.path);
  return [...findingsByPath].map(([path, findings]) => ({ uri: directory.getUri(path), findings, directory }));
}

function isSameDiagnostic({ finding, level }: Problem, other: Problem | undefined): boolean {
  if (other?.level !== level || other.finding.message !== finding.message) return false;
  const { note, span } = other.finding;
  if (note === finding.note) return span.start === finding.span.start && span.end === finding.span.end;
  return toRange(note, span).isEqual(toRange(finding.note, finding.span));
}

function readSeverityOverrides(): Record<string, string> {
  return { ...vscode.workspace.getConfiguration().get<Record<string, string>>(SEVERITY_SETTING) };
}
