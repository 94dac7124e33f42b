import type { Platform } from './paths';

const MAX_KEY_LENGTH = 200;

/** Returns the directory name under `<config>/projects` for the project at `path`. Different paths can collide. */
export function computeProjectKey(path: string): string {
  const key = path.replace(/[^A-Za-z0-9]/g, '-');
  if (key.length <= MAX_KEY_LENGTH) return key;
  let hash = 0;
  for (let index = 0; index < path.length; index++) hash = (hash * 31 + path.charCodeAt(index)) | 0;
  return `${key.slice(0, MAX_KEY_LENGTH)}-${Math.abs(hash).toString(36)}`;
}

/** Returns every key that Claude Code may have computed for `path`, most likely first. */
export function listKeyVariants(path: string, platform: Platform): string[] {
  return [...new Set(listPathVariants(path, platform).map(computeProjectKey))];
}

/** Returns the directory `names` under `<config>/projects` that belong to `path`, most likely first. */
export function findMatchingKeys(path: string, names: readonly string[], platform: Platform): string[] {
  const variants = listKeyVariants(path, platform);
  const exactMatches = variants.filter((key) => names.includes(key));
  if (platform !== 'win32' && platform !== 'darwin') return exactMatches;
  const lowercaseVariants = new Set(variants.map((key) => key.toLowerCase()));
  return [...new Set([...exactMatches, ...names.filter((name) => lowercaseVariants.has(name.toLowerCase()))])];
}

/** Whether Claude Code accepts `name` as the value of `CLAUDE_CODE_PROJECT_DIR_NAME`. */
export function isValidProjectKey(name: string): boolean {
  return /^[\w-]{1,64}$/.test(name) && !/^(con|prn|aux|nul|com\d|lpt\d)$/i.test(name);
}

/** Returns the name of the memory directory of the subagent `agent`. */
export function toAgentDirectoryName(agent: string): string {
  return agent.replace(/[^\w-]/g, '-');
}

function listPathVariants(path: string, platform: Platform): string[] {
  if (platform === 'darwin') return [path.normalize('NFC'), path, path.normalize('NFD')];
  if (platform !== 'win32') return [path];
  const drive = /^[a-z]:/i;
  return [path.replace(drive, (name) => name.toUpperCase()), path.replace(drive, (name) => name.toLowerCase())];
}

/** Normalizes the variants of a project key that users and models write by hand. */
export function normalizeKey(key: string): string {
  return key
    .toLowerCase()
    .replace(/[^a-z\d]/g, '-')
    .replace(/^-/, '');
}
