import { t } from '@vscode/l10n';
import { isRecord, parseJson } from '../json';
import { findInvalidKey } from './settings-schema';

export type SettingsScope = 'managed' | 'local' | 'project' | 'user';

export interface Settings {
  autoMemoryDirectory?: string;
  autoMemoryEnabled?: boolean;
  claudeMdExcludes?: string[];
  env?: Record<string, unknown>;
  [key: string]: unknown;
}

export type SettingsError = { kind: 'syntax' } | { kind: 'value'; key: string };

/** A settings file. `values` is empty if the file is missing or ignored. */
export interface SettingsLayer {
  scope: SettingsScope;
  path: string;
  /** Undefined if the file is missing or unreadable. */
  text?: string;
  values: Settings;
  /** The error that makes Claude Code ignore the whole file. */
  error?: SettingsError;
}

export function parseSettings(scope: SettingsScope, path: string, text: string | undefined): SettingsLayer {
  const emptyLayer = { scope, path, text, values: {} };
  if (!text?.trim()) return emptyLayer;
  const values = parseJson(text);
  if (!isRecord(values)) return { ...emptyLayer, error: { kind: 'syntax' } };
  const key = findInvalidKey(values);
  return key ? { ...emptyLayer, error: { kind: 'value', key } } : { ...emptyLayer, values };
}

export function describeSettingsError(file: string, error: SettingsError): string {
  return error.kind === 'syntax'
    ? t('Claude Code ignores all of {0}: it is not a strict JSON object (no comments, no trailing commas).', file)
    : t('Claude Code ignores all of {0}: the value of {1} is not valid.', file, error.key);
}

/** Returns the variable `name` from the layer's `env`. Like Claude Code, converts numbers and booleans to strings. */
export function getEnvVariable(layer: SettingsLayer, name: string): string | undefined {
  const value = layer.values.env?.[name];
  if (value === undefined) return undefined;
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** Whether the file is part of the workspace, and so may be untrusted. */
export function isWorkspaceLayer(layer: SettingsLayer): boolean {
  return layer.scope === 'project' || layer.scope === 'local';
}
