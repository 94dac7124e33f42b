import { basename, dirname, extname, join } from 'node:path';
import { t } from '@vscode/l10n';
import type { InstructionFile, LoadTiming, SkipReason } from './model';

export function formatGroupLabel(loads: LoadTiming): string {
  if (loads === 'startup') return t('At startup');
  return loads === 'on-demand' ? t('On demand') : t('Never loaded');
}

/** Returns one sentence that explains the file's load timing. */
export function describeLoadReason({ skipReason, scope, importedBy, location, path }: InstructionFile): string {
  if (skipReason) return describeSkipReason(skipReason, path);
  if (scope) return t('Loads when Claude reads a file that matches {0}.', scope.paths.join(', '));
  const { owner, isRule, directory, isInSubdirectory } = location;
  if (importedBy?.scope && !isInSubdirectory)
    return t('Imported by {0}. It loads at startup although that rule does not.', basename(importedBy.path));
  if (importedBy) return t('Imported by {0}.', basename(importedBy.path));
  if (isInSubdirectory) return t('Loads when Claude reads a file in {0}.', directory);
  if (owner === 'managed') return t('Your organization’s instructions for every project.');
  if (owner === 'local') return t('Your private instructions for {0}.', directory);
  if (owner === 'agents') return t('Instructions for any coding agent in {0}.', directory);
  if (owner === 'project')
    return isRule ? t('A rule for everything in {0}.', directory) : t('Instructions for {0}.', directory);
  return isRule ? t('Your own rule for every project.') : t('Your own instructions for every project.');
}

export function describeSkipReason(reason: SkipReason, path: string): string {
  if (reason.kind === 'excluded')
    return t('Excluded by “{0}” in claudeMdExcludes of {1}.', reason.pattern, reason.settingsPath);
  if (reason.kind === 'turned-off') return t('Turned off by {0}.', reason.setting);
  const otherFile = 'by' in reason ? join(basename(dirname(reason.by)), basename(reason.by)) : '';
  return {
    hidden: t('Claude Code reads AGENTS.md only where there is no CLAUDE.md, and there is {0}.', otherFile),
    duplicate: t('The same text already loads from {0}.', otherFile),
    'too-large': t('Claude Code skips a file over 4 MiB.'),
    'too-deep': t('This would be a fifth import in a row, and Claude Code follows only four.'),
    'not-text': t('Claude Code does not import {0} files.', extname(path)),
    unreadable: t('The file cannot be read.'),
    empty: t('There is nothing in it but frontmatter, comments or white space.'),
    'needs-approval': t(
      'It lies outside the starting folder, and outside imports have not been approved in Claude Code.',
    ),
    restricted: t(
      'Restricted Mode: it lies outside the workspace and was not opened. Trust the workspace to follow it.',
    ),
    'main-checkout': t('It belongs to the main checkout, which a worktree inside it skips.'),
  }[reason.kind];
}

export function formatSkipLabel({ kind }: SkipReason): string {
  return {
    excluded: t('excluded'),
    hidden: t('hidden by a CLAUDE.md'),
    duplicate: t('a copy of a loaded file'),
    'turned-off': t('turned off'),
    'too-large': t('over 4 MiB'),
    'too-deep': t('a fifth hop'),
    'not-text': t('cannot be imported'),
    unreadable: t('cannot be read'),
    empty: t('has no content'),
    'needs-approval': t('outside, awaiting approval'),
    restricted: t('not followed in Restricted Mode'),
    'main-checkout': t('in the main checkout'),
  }[kind];
}
