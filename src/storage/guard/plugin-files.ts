// The installed plugin. It has its own copy of the built code, so it outlives an update or removal of the extension.
import { mkdirSync, readdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { GUARD_NAME } from '../../core/guard/command';
import { HOOKS_PATH, MANIFEST_PATH } from '../../core/guard/plugin';
import { asText, parseJson } from '../../core/json';
import { toForwardSlashes } from '../../core/model/paths';
import { getConfigDirectory } from '../claude/setup';
import { readText, removeFile, tryReadText, tryStat } from '../files';
import type { HostEnvironment } from '../host';
import { readStateFile, writePrivateFile } from '../state-directory';

/** A JSON array of the built files that the installation copied. */
const FILE_LIST_PATH = 'files.json';
/** The files to expect if there is no list, as in an installation by release 0.2.0. */
const ENTRY_POINTS = ['cli.js', 'guard.js', 'guard-hook.js'];
const EDITOR_ONLY_FILE = /^(extension|webview)\b/;

/** Claude Code loads a plugin from its `skills` directory without any change to the settings. */
export function getGuardDirectory(host: HostEnvironment): string {
  return join(getConfigDirectory(host), 'skills', GUARD_NAME);
}

/** Returns undefined if `directory` does not contain the guard. */
export function readPluginVersion(directory: string): string | undefined {
  const manifest = readStateFile(join(directory, MANIFEST_PATH));
  return manifest?.name === GUARD_NAME ? asText(manifest.version) : undefined;
}

/** Returns the program that the hooks run, or undefined if any of the plugin's files is missing. */
export function readHookProgram(directory: string): string | undefined {
  const fileList = parseJson(tryReadText(join(directory, FILE_LIST_PATH)) ?? '');
  const builtFiles = Array.isArray(fileList) ? fileList.map(asText) : ENTRY_POINTS;
  if (!builtFiles.every((name) => tryStat(join(directory, 'dist', name)))) return undefined;
  const literal = /"command": (".*")/.exec(tryReadText(join(directory, HOOKS_PATH)) ?? '')?.[1];
  return asText(parseJson(literal ?? '')) || undefined;
}

/** Writes `generatedFiles`, and mirrors `distDirectory` to the plugin's `dist`. Skips unchanged files. */
export function writePlugin(directory: string, distDirectory: string, generatedFiles: Record<string, string>): void {
  const builtFiles = listFilesRecursively(distDirectory).filter((name) => !EDITOR_ONLY_FILE.test(name));
  // The manifest is written first, so that an interrupted installation is recognized, and the hooks last.
  const contents = {
    [MANIFEST_PATH]: '',
    [FILE_LIST_PATH]: JSON.stringify(builtFiles),
    ...Object.fromEntries(builtFiles.map((name) => [`dist/${name}`, readText(join(distDirectory, name))])),
    ...generatedFiles,
  };
  for (const [path, text] of Object.entries(contents)) {
    const file = join(directory, path);
    mkdirSync(dirname(file), { recursive: true });
    if (tryReadText(file) !== text) writePrivateFile(file, text);
  }
  for (const name of listFilesRecursively(join(directory, 'dist')))
    if (!builtFiles.includes(name)) removeFile(join(directory, 'dist', name));
}

/** Returns sorted relative paths with forward slashes. */
function listFilesRecursively(directory: string): string[] {
  return readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map(({ parentPath, name }) => toForwardSlashes(relative(directory, join(parentPath, name))))
    .sort();
}
