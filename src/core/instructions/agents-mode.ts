import { isWorkspaceLayer, type SettingsLayer } from '../claude/settings';
import { getValueAtPath } from '../json';

/** Both ids of the built-in plugin that reads AGENTS.md. */
const PLUGIN_IDS = ['agents-md@builtin', 'cc-plugin-agents-md@builtin'];
const ENABLED_PLUGIN_KEYS = PLUGIN_IDS.map((id) => ['enabledPlugins', id]);
export const INSTRUCTION_FILES_KEYS = PLUGIN_IDS.map((id) => ['pluginConfigs', id, 'options', 'instructionFiles']);

export interface AgentsMode {
  /** `fallback`: AGENTS.md loads only where no CLAUDE.md does. `managed-only`: only managed files load. */
  mode: 'fallback' | 'both' | 'off' | 'managed-only';
  /** The name of the setting that selected `mode`. */
  setting: string;
}

export function resolveAgentsMode(layers: readonly SettingsLayer[]): AgentsMode {
  if (findSettingValue(layers, ENABLED_PLUGIN_KEYS) === false) return { mode: 'off', setting: 'enabledPlugins' };
  const setting = 'instructionFiles';
  const nonWorkspaceLayers = layers.filter((layer) => !isWorkspaceLayer(layer));
  const value = findSettingValue(nonWorkspaceLayers, INSTRUCTION_FILES_KEYS);
  if (value === 'claude-md-and-agents-md') return { mode: 'both', setting };
  if (value === 'claude-md') return { mode: 'off', setting };
  return { mode: value === 'managed-only' ? value : 'fallback', setting };
}

function findSettingValue(layers: readonly SettingsLayer[], keys: readonly string[][]): unknown {
  const settings = layers.flatMap(({ values }) => keys.map((key) => getValueAtPath(values, key)));
  return settings.find((value) => value !== undefined);
}
