import { basename, isAbsolute } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { abbreviateHome } from '../../app/host';
import {
  createPromotePlanner,
  createsNewFile,
  formatDisplayPath,
  getDefaultName,
  listPromoteProjects,
  resolveDestinationFile,
  resolvePromoteProject,
  resolvePromoteSource,
  validateNewFile,
} from '../../app/promote';
import { parsePatternList } from '../../core/instructions/scope';
import type { Destination, DestinationKind, PromoteProject } from '../../core/planners/promote/destination';
import type { PromoteSource } from '../../core/planners/promote/source';
import { findSecrets } from '../../core/secrets/detect';
import type { Explorer } from '../explorer';
import { chooseMemories, type Selection } from '../ui/choose';
import { pickItem, promptForText, registerCommand } from '../ui/commands';
import { escapeUiText } from '../ui/safe-text';
import type { WatchedDirectory } from '../workspace/watched-directory';

export function registerPromote(explorer: Explorer): void {
  registerCommand('promote', (...selection: Selection) => promoteMemory(explorer, selection));
}

async function promoteMemory(explorer: Explorer, selection: Selection): Promise<void> {
  const { host } = explorer.store;
  const [selected] = await chooseMemories(explorer, selection, t('Which memory do you want to promote?'));
  const { directory } = selected;
  const source = resolvePromoteSource(directory.memory, selected);
  const projectPaths = await listProjectPaths(explorer, directory);
  const projectPath = projectPaths.length > 1 ? await promptForProject(projectPaths) : projectPaths[0];
  const project = resolvePromoteProject(host, projectPath ?? host.home);
  const projectLabel = projectPath && abbreviateHome(host.home, project.start);
  const destination = await promptForDestination(source, project, projectLabel);

  const request = { project, destination, trusted: vscode.workspace.isTrusted, allowsSecret: true };
  const planner = createPromotePlanner(host, { ...request, selectSources: () => [selected] });
  const { change, warnings: confirmedWarnings } = await planner(directory.memory, {});
  if (confirmedWarnings.length > 0 && !(await confirmWarnings(source, confirmedWarnings))) return;
  const record = await explorer.preview.show({
    title: t('Promote “{0}”', source.title),
    directory,
    externalPaths: change.steps.map(({ path }) => path).filter(isAbsolute),
    planner: async (memory, exclusions) => {
      const proposal = await planner(memory, exclusions);
      return { ...proposal, warnings: proposal.warnings.filter((warning) => !confirmedWarnings.includes(warning)) };
    },
  });
  if (!record) return;
  const path = resolveDestinationFile(project, destination.kind, destination.name ?? '');
  const document = await vscode.workspace.openTextDocument(path);
  await vscode.window.showTextDocument(document, { selection: document.lineAt(document.lineCount - 1).range });
}

async function listProjectPaths({ store, finder }: Explorer, directory: WatchedDirectory): Promise<string[]> {
  const checkout = vscode.workspace.workspaceFolders?.find((folder) => store.getWorkspaceMemory(folder) === directory);
  const listed = (await finder.listShallow()).directories.find(({ location }) => location.path === directory.path);
  return listPromoteProjects(checkout?.uri.fsPath, directory.location.project, listed?.usedBy ?? []);
}

/** If `projectLabel` is undefined, the memory has no project, and only the user's own file is offered. */
async function promptForDestination(
  source: PromoteSource,
  project: PromoteProject,
  projectLabel?: string,
): Promise<Destination> {
  const title = projectLabel ? t('Promote “{0}” in {1}', source.title, projectLabel) : t('Promote “{0}”', source.title);
  const options = { title: escapeUiText(title), ignoreFocusOut: true };
  const formatPath = (kind: DestinationKind): string =>
    escapeUiText(formatDisplayPath(project, project.basePaths[kind]));
  const destinations = describeDestinations();
  const kinds = projectLabel ? (Object.keys(destinations) as DestinationKind[]) : ['user' as const];
  const items = kinds.map((id) => {
    const [icon, label, detail] = destinations[id];
    return { id, label: `$(${icon}) ${label}`, detail, description: formatPath(id) };
  });
  const placeHolder = t('Where should it go? You will see the change before anything is written.');
  const kind = (await pickItem(items, { ...options, placeHolder, matchOnDescription: true })).id;
  if (!createsNewFile(kind)) return { kind };

  const parseName = (input: string): string => input.trim().replace(/\.md$/i, '');
  const name = await promptForText({
    ...options,
    prompt: t('Its name in {0}', formatPath(kind)),
    value: getDefaultName(kind, source),
    validateInput: (input) => escapeUiText(validateNewFile(project, kind, parseName(input)) ?? ''),
  });
  if (kind !== 'rule') return { kind, name: parseName(name) };

  const patterns = await promptForText({
    ...options,
    prompt: t('Load the rule only for these files, separated by commas. Leave this empty to load it always.'),
    placeHolder: 'src/api/**, **/*.test.ts',
  });
  return { kind, name: parseName(name), paths: parsePatternList(patterns) };
}

async function promptForProject(paths: readonly string[]): Promise<string> {
  const items = paths.map((path) => ({ path, label: escapeUiText(basename(path)), description: escapeUiText(path) }));
  const placeHolder = t('Several projects share this memory. Which one is it for?');
  return (await pickItem(items, { placeHolder, ignoreFocusOut: true })).path;
}

/** Uses a modal dialog, because the preview can display only a line or two of text. */
async function confirmWarnings({ title, body }: PromoteSource, warnings: readonly string[]): Promise<boolean> {
  const message = escapeUiText(t('Before you promote “{0}”', title));
  const options = { modal: true, detail: escapeUiText(warnings.join('\n\n')) };
  const button = findSecrets(body).length > 0 ? t('Promote Anyway') : t('Continue');
  return (await vscode.window.showWarningMessage(message, options, button)) === button;
}

/** Returns the icon, label and detail of each destination, in the order of the quick pick. */
function describeDestinations(): Record<DestinationKind, [icon: string, label: string, detail: string]> {
  return {
    project: ['organization', t('Project instructions'), t('For the team. Loads in every session of this project.')],
    agents: [
      'hubot',
      t('Instructions for all agents'),
      t('For the team, and for Codex and other agents as well as Claude.'),
    ],
    rule: ['law', t('A rule'), t('For the team. A file of its own, which can load only for certain paths.')],
    skill: ['tools', t('A skill'), t('For the team. A procedure that loads when Claude needs it.')],
    doc: ['book', t('A docs page'), t('For people. Claude does not load it by itself.')],
    local: [
      'lock',
      t('My instructions for this project'),
      t('For you alone. Loads in every session of this checkout.'),
    ],
    user: [
      'account',
      t('My instructions for every project'),
      t('For you alone. Loads in every session on this machine.'),
    ],
  };
}
