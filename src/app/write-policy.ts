import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import { UserError } from '../core/errors';
import type { MemoryTarget } from './target';

const PROJECT_MARKERS = [
  'package.json',
  'pyproject.toml',
  'setup.py',
  'Cargo.toml',
  'go.mod',
  'pom.xml',
  'Gemfile',
  'Makefile',
];

/** False if a checked-in settings file selected a directory outside its project, and the user did not name it. */
export function isTrustedTarget({ location, isExplicit }: MemoryTarget): boolean {
  return isExplicit || !location.repositorySettingsFile;
}

/** The write policy of every front end. Throws if `target` must not be modified. */
export function assertWriteAllowed(target: MemoryTarget): void {
  const { path, repositorySettingsFile = '' } = target.location;
  if (!isTrustedTarget(target)) {
    throw new UserError(
      'untrusted-directory',
      t(
        '{0} selects a directory outside the project. To modify it, name it explicitly: {1}',
        repositorySettingsFile,
        path,
      ),
    );
  }
  const marker = PROJECT_MARKERS.find((name) => existsSync(join(path, name)));
  if (marker) {
    throw new UserError(
      'not-memory-directory',
      t('{0} contains {1}, so it looks like a project and not a memory folder. Nothing was changed.', path, marker),
    );
  }
}
