import { t } from '@vscode/l10n';
import { getPathModule, type Platform } from './paths';
import { getEnvVariable, type SettingsLayer } from './settings';

const DISABLE_VARIABLE = 'CLAUDE_CODE_DISABLE_AUTO_MEMORY';
export const DISABLE_INSTRUCTIONS_VARIABLE = 'CLAUDE_CODE_DISABLE_CLAUDE_MDS';

type Environment = Readonly<Record<string, string | undefined>>;

export interface AutoMemoryState {
  enabled: boolean;
  /** A message that names the setting or variable that disabled auto memory or forced it on. */
  reason?: string;
  /** The settings file that determined `enabled`. Undefined for the shell environment or the default. */
  layer?: SettingsLayer;
  /** True if the environment variable determined `enabled`, in which case `autoMemoryEnabled` has no effect. */
  isSetByVariable: boolean;
}

/** Determines whether auto memory is enabled. `layers` are in descending order of precedence. */
export function resolveAutoMemoryState(layers: readonly SettingsLayer[], shellEnv: Environment): AutoMemoryState {
  const { value: disabled, layer: variableLayer } = resolveFlag(DISABLE_VARIABLE, layers, shellEnv);
  if (disabled !== undefined) {
    const source = variableLayer?.path ?? t('the environment');
    const reason = disabled
      ? t('Auto memory is turned off by {0} in {1}.', DISABLE_VARIABLE, source)
      : t('Auto memory is forced on by {0} in {1}.', DISABLE_VARIABLE, source);
    return { enabled: !disabled, reason, layer: variableLayer, isSetByVariable: true };
  }
  const layer = layers.find(({ values }) => values.autoMemoryEnabled !== undefined);
  if (!layer || layer.values.autoMemoryEnabled) return { enabled: true, layer, isSetByVariable: false };
  const reason = t('Auto memory is turned off by {0} in {1}.', 'autoMemoryEnabled', layer.path);
  return { enabled: false, reason, layer, isSetByVariable: false };
}

/** Whether `DISABLE_INSTRUCTIONS_VARIABLE` disables all instruction files and the memory index. */
export function isFileLoadingDisabled(layers: readonly SettingsLayer[], shellEnv: Environment): boolean {
  return resolveFlag(DISABLE_INSTRUCTIONS_VARIABLE, layers, shellEnv).value === true;
}

/** Reads the variable `name` from the first layer that sets it, or otherwise from `shellEnv`. */
function resolveFlag(
  name: string,
  layers: readonly SettingsLayer[],
  shellEnv: Environment,
): { value?: boolean; layer?: SettingsLayer } {
  const layer = layers.find((candidate) => getEnvVariable(candidate, name) !== undefined);
  return { value: parseFlag(layer ? getEnvVariable(layer, name) : shellEnv[name]), layer };
}

/** Returns undefined if Claude Code parses `value` as neither true nor false. */
function parseFlag(value: string | undefined): boolean | undefined {
  const normalized = value?.trim().toLowerCase() ?? '';
  if (['1', 'true', 'yes', 'on'].includes(normalized)) return true;
  return ['0', 'false', 'no', 'off'].includes(normalized) ? false : undefined;
}

/** Resolves a value of `autoMemoryDirectory`. Returns undefined if Claude Code rejects it. */
export function resolveMemoryDirectory(value: string, home: string, platform: Platform): string | undefined {
  const pathModule = getPathModule(platform);
  if (value.includes('\0')) return undefined;
  if (/^~[/\\]/.test(value)) {
    const directory = pathModule.join(home, value.slice(2));
    const [firstSegment] = pathModule.relative(home, directory).split(pathModule.sep);
    return firstSegment === '' || firstSegment === '..' ? undefined : pathModule.resolve(directory).normalize('NFC');
  }
  const isNetworkPath = platform === 'win32' && /^[\\/]{2}/.test(value);
  if (!pathModule.isAbsolute(value) || isNetworkPath) return undefined;
  const directory = pathModule.resolve(value);
  return directory === pathModule.parse(directory).root ? undefined : directory.normalize('NFC');
}

export function describeRejectedDirectory(value: string, file: string): string {
  return t(
    'Claude Code ignores autoMemoryDirectory "{0}" in {1} and uses the default folder: the value must be an absolute path on a drive of this machine, or a folder under ~/.',
    value,
    file,
  );
}
