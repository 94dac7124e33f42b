import { packageExtension } from '../../scripts/package';
import { resolveCodeServer } from '../../scripts/vscode/resolve';
import { ensureChromium } from '../../scripts/vscode/chromium';

/** Installs code-server and Chromium outside any test timeout, and packages the .vsix that every test installs. */
export default function setup(): void {
  resolveCodeServer();
  ensureChromium();
  process.env.MEMORY_EXPLORER_VSIX = packageExtension();
}
