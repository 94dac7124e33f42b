import { isRecord, getValueAtPath } from '../json';

type Validator = (value: unknown) => boolean;

const isString: Validator = (value) => typeof value === 'string';
const isBoolean: Validator = (value) => typeof value === 'boolean';
const isStringArray: Validator = (value) => Array.isArray(value) && value.every(isString);

const PERMISSION_MODES: unknown[] = [
  'acceptEdits',
  'auto',
  'bypassPermissions',
  'default',
  'dontAsk',
  'manual',
  'plan',
];

/**
 * Validators for common keys whose invalid value makes Claude Code ignore the whole file. Claude Code validates more
 * keys and tolerates others (`theme`, `effortLevel`, most of `hooks`), so only keys that the conformance test confirms
 * are listed. These are plain functions because every command reads settings, and loading valibot would slow startup.
 */
export const STRICT_KEYS: Readonly<Record<string, Validator>> = {
  $schema: isString,
  agent: isString,
  alwaysThinkingEnabled: isBoolean,
  apiKeyHelper: isString,
  attribution: (value) => isBoolean(value) || isRecord(value),
  'attribution.commit': isString,
  'attribution.pr': isString,
  autoDreamEnabled: isBoolean,
  autoMemoryDirectory: isString,
  autoMemoryEnabled: isBoolean,
  autoUpdatesChannel: isString,
  claudeMdExcludes: isStringArray,
  cleanupPeriodDays: (value) => Number.isInteger(value) && Number(value) > 0,
  companyAnnouncements: isStringArray,
  disableAllHooks: isBoolean,
  enableAllProjectMcpServers: isBoolean,
  enabledPlugins: (value) =>
    isRecord(value) && Object.values(value).every((item) => isBoolean(item) || isStringArray(item)),
  env: isRecord,
  'hooks.PreToolUse': Array.isArray,
  includeCoAuthoredBy: isBoolean,
  language: isString,
  model: isString,
  outputStyle: isString,
  permissions: isRecord,
  'permissions.additionalDirectories': isStringArray,
  'permissions.allow': Array.isArray,
  'permissions.ask': Array.isArray,
  'permissions.defaultMode': (value) => PERMISSION_MODES.includes(value),
  'permissions.deny': Array.isArray,
  plansDirectory: isString,
  pluginConfigs: (value) => isRecord(value) && Object.values(value).every(isRecord),
  respectGitignore: isBoolean,
  sandbox: isRecord,
  'sandbox.enabled': isBoolean,
  skipDangerousModePermissionPrompt: isBoolean,
  spinnerTipsEnabled: isBoolean,
  statusLine: (value) => isRecord(value) && value.type === 'command' && isString(value.command),
};

/** Returns the first key, in dotted form, whose value makes Claude Code ignore the file. */
export function findInvalidKey(settings: Record<string, unknown>): string | undefined {
  return Object.entries(STRICT_KEYS).find(([key, isValid]) => {
    const value = getValueAtPath(settings, key.split('.'));
    return value !== undefined && !isValid(value);
  })?.[0];
}
