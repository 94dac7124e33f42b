import { resolve } from 'node:path';
import type { HostEnvironment } from './host';

export function getCodexHome({ env, home }: HostEnvironment): string {
  return resolve(home, env.CODEX_HOME || '.codex');
}
