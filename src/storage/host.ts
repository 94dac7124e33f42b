import { homedir } from 'node:os';

/** The process state that the storage layer depends on. Tests substitute their own. */
export interface HostEnvironment {
  home: string;
  env: Readonly<Record<string, string | undefined>>;
  platform: NodeJS.Platform;
  /** Overrides the platform's default directory for managed settings and the managed CLAUDE.md. */
  managedDirectory?: string;
}

export function getHostEnvironment(): HostEnvironment {
  return { home: homedir(), env: process.env, platform: process.platform };
}

export function getManagedDirectory(host: HostEnvironment): string {
  if (host.managedDirectory) return host.managedDirectory;
  if (host.platform === 'win32') return 'C:\\Program Files\\ClaudeCode';
  return host.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';
}
