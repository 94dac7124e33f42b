import * as vscode from 'vscode';
import { maskSecrets } from '../../core/secrets/detect';

/** Masks secrets, and prevents VS Code from rendering `[text](command:…)` as a link or `$(name)` as an icon. */
export function escapeUiText(text: string): string {
  return maskSecrets(text).replace(/([\]$])\(/g, '$1\u200B(');
}

/** Builds a tooltip from plain-text `paragraphs`. An empty `title` is omitted. */
export function buildTooltip(title: string, ...paragraphs: (string | false | undefined)[]): vscode.MarkdownString {
  const markdown = new vscode.MarkdownString(title && `**${escapeMarkdown(title)}**`);
  for (const paragraph of paragraphs) if (paragraph) markdown.appendMarkdown(`\n\n${escapeMarkdown(paragraph)}`);
  return markdown;
}

/** Unlike `appendText`, this preserves plain spaces, so that long text wraps. */
export function escapeMarkdown(text: string): string {
  return maskSecrets(text)
    .trim()
    .replace(/[!-/:-@[-`{-~]/g, '\\$&')
    .replace(/\r?\n\s*/g, '  \n');
}
