import { join } from 'node:path';
import { config } from '@vscode/l10n';

/** Loads the bundle for the user's locale from `distDirectory`, if there is one. */
export function loadTranslations(distDirectory: string): void {
  const { env, platform } = process;
  // Windows does not set the locale variables, so there the locale comes from `Intl`.
  const locale =
    env.LC_ALL ||
    env.LC_MESSAGES ||
    env.LANG ||
    (platform === 'win32' ? Intl.DateTimeFormat().resolvedOptions().locale : '');
  if (locale.startsWith('ja')) config({ fsPath: join(distDirectory, 'l10n/bundle.l10n.ja.json') });
}
