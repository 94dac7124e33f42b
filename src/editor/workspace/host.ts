import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { getHostEnvironment, type HostEnvironment } from '../../app/host';
import { asText, isRecord } from '../../core/json';
import { addListener } from '../disposables';

const CONFIG_DIRECTORY_SETTING = 'memoryExplorer.configFolder';
const RECORDING_SETTING = 'memoryExplorer.history.recordChanges';
const CLAUDE_VARIABLES_SETTING = 'claudeCode.environmentVariables';
const ENVIRONMENT_SETTINGS = [CONFIG_DIRECTORY_SETTING, RECORDING_SETTING, CLAUDE_VARIABLES_SETTING];

/** Returns the host, with `env` extended by the variables that VS Code settings define. */
export function createEditorHost(): HostEnvironment {
  const host = getHostEnvironment();
  let cachedEnv: HostEnvironment['env'] | undefined;
  addListener(onDidChangeWorkspace, () => (cachedEnv = undefined));
  return {
    ...host,
    get env() {
      return (cachedEnv ??= { ...host.env, ...readSettingsVariables(host.home) });
    },
  };
}

/** Fires on a change to the workspace folders, their trust or the environment, which determine memory locations. */
export function onDidChangeWorkspace(listener: () => unknown): vscode.Disposable {
  const { workspace } = vscode;
  return vscode.Disposable.from(
    workspace.onDidChangeWorkspaceFolders(listener),
    workspace.onDidGrantWorkspaceTrust(listener),
    workspace.onDidChangeConfiguration((event) => {
      if (ENVIRONMENT_SETTINGS.some((name) => event.affectsConfiguration(name))) listener();
    }),
  );
}

/** Returns the variables that Claude Code's own extension passes to it. They may select its API provider. */
export function readClaudeVariables(): [string, string][] {
  // Only the user-level value: a workspace must not select which directories are opened.
  const setting = vscode.workspace.getConfiguration().inspect(CLAUDE_VARIABLES_SETTING)?.globalValue;
  if (!Array.isArray(setting)) return [];
  return setting.filter(isRecord).map(({ name, value }) => [asText(name), asText(value)]);
}

function readSettingsVariables(home: string): Record<string, string> {
  const settings = vscode.workspace.getConfiguration();
  const variables = Object.fromEntries(readClaudeVariables().filter(([name]) => name.startsWith('CLAUDE')));
  const configDirectory = asText(settings.get(CONFIG_DIRECTORY_SETTING)).trim();
  if (configDirectory) variables.CLAUDE_CONFIG_DIR = resolve(home, configDirectory.replace(/^~(?=[\\/]|$)/, '.'));
  if (settings.get(RECORDING_SETTING) === false) variables.MEMORY_EXPLORER_RECORD = 'off';
  return variables;
}
