import { t } from '@vscode/l10n';
import { memoize } from '../collections';
import type { Note } from '../model/note';
import type { Operation } from '../operations';
import { findSecrets, type Secret } from '../secrets/detect';
import { getSecretValue } from '../secrets/occurrences';
import { createFix, type RuleFinding } from './finding';

const MAX_PER_FILE = 100;

const getSecrets = memoize((note: Note): Secret[] => findSecrets(note.text).slice(0, MAX_PER_FILE));

/** Returns one finding per credential in `note`. `workTree` is the git work tree that contains the directory. */
export function checkSecrets(note: Note, workTree?: string): RuleFinding[] {
  return getSecrets(note).map((secret) => ({
    rule: 'secret',
    severity: 'warning',
    note,
    span: secret,
    message: describeSecret(secret, workTree),
    fixes: () => [createFix(t('Remove Secret…'), createSecretRemoval(note, note.lines.getLineIndex(secret.start)))],
  }));
}

/** Returns the operation that removes the secrets on `line` of `note` from every file. */
export function createSecretRemoval(note: Note, line: number): Operation {
  const secrets = getSecrets(note).filter(({ start }) => note.lines.getLineIndex(start) === line);
  return { op: 'remove-secrets', values: secrets.map((secret) => getSecretValue(note.text, secret)) };
}

function describeSecret({ kind }: Secret, workTree: string | undefined): string {
  let message = t('A password or key is stored here in plain text.');
  if (kind === 'private-key') message = t('A private key is stored here in plain text.');
  if (kind === 'token') message = t('An access token is stored here in plain text.');
  if (!workTree) return message;
  return t('{0} The folder is inside the git work tree {1}, so it may be committed.', message, workTree);
}
