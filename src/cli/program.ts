import { t } from '@vscode/l10n';
import { Argument, InvalidArgumentError, Option, type Command } from 'commander';

/** Receives a `CommandContext` with the command's own options. Returns the exit code. */
type Handler = (context: never) => number | Promise<number>;
type HandlerLoader = () => Promise<Handler>;

/** Returns a selector of a module's handlers. The module is imported when a handler runs, to keep startup fast. */
function deferImport<Name extends string>(load: () => Promise<Record<Name, Handler>>): (name: Name) => HandlerLoader {
  return (name) => async () => (await load())[name];
}

const fromCheck = deferImport(() => import('./commands/check'));
const fromContext = deferImport(() => import('./commands/context'));
const fromEdit = deferImport(() => import('./commands/edit'));
const fromFix = deferImport(() => import('./commands/fix'));
const fromGuard = deferImport(() => import('./commands/guard'));
const fromHistory = deferImport(() => import('./commands/history'));
const fromPlan = deferImport(() => import('./commands/plan'));
const fromReview = deferImport(() => import('./commands/review'));
const fromSearch = deferImport(() => import('./commands/search'));
const fromWhere = deferImport(() => import('./commands/where'));

export function addCommands(program: Command, runHandler: (handler: Handler, options: object) => Promise<void>): void {
  const directories = new Argument('[FOLDER...]', t('memory folders (default: the current project’s)'));
  const all = new Option('--all', t('every memory folder on this machine'));
  const dryRun = new Option('--dry-run', t('print the diff and write nothing'));
  const format = new Option('--format <format>', t('text (default) or json')).choices(['text', 'json']).default('text');
  let parent = program;
  const add = (name: string, summary: string, parameters: (Option | Argument)[], loadHandler: HandlerLoader): void => {
    const command = parent.command(name).summary(summary).description(summary);
    for (const parameter of [...parameters, format]) {
      if (parameter instanceof Option) command.addOption(parameter);
      else command.addArgument(parameter);
    }
    command.action(async () => {
      const options = { directories: [], operands: [], ...command.opts() };
      if (command.getOptionValue('all') && command.args.length > 0)
        command.error(t('--all cannot be combined with FOLDER.'));
      const key = parameters.includes(directories) ? 'directories' : 'operands';
      await runHandler(await loadHandler(), { ...options, [key]: command.args });
    });
  };

  program.commandsGroup(t('Check and repair:'));
  const hints = new Option('--hints', t('list hints too'));
  const early = new Option('--early', t('start at 80% of a limit, before anything is cut off'));
  const listOrphans = new Option('--list-orphans', t('add entries for orphan topics while they fit'));
  const fixParameters = [directories, all, dryRun, early, listOrphans];
  add('check', t('report the budget and the problems'), [directories, all, hints], fromCheck('runCheck'));
  add('fix', t('make an index fit, moving text verbatim'), fixParameters, fromFix('runFix'));
  add('review', t('suggest what is stale, repeated or never used'), [directories, all], fromReview('runReview'));

  program.commandsGroup(t('Inspect:'));
  const query = new Argument('<QUERY...>', t('words and "quoted phrases", all of which must occur'));
  add('where', t('print the current project’s memory folder'), [], fromWhere('runWhere'));
  add('context', t('list the instruction files that load here'), [], fromContext('runContext'));
  add('search', t('search every memory on this machine'), [query], fromSearch('runSearch'));

  program.commandsGroup(t('Edit memories:'));
  const createNames = (description: string): Argument =>
    new Argument('<NAME...>', t('{0}, optionally followed by a memory folder', description));
  const pinNames = createNames(t('topic filenames or index headings'));
  const topicNames = createNames(t('topic filenames'));
  const locations = createNames(t('FILE or FILE:LINE, as the review prints it'));
  const to = new Option('--to <kind>', t('project (default), local, user, agents, rule, skill or doc'))
    .choices(['project', 'local', 'user', 'agents', 'rule', 'skill', 'doc'])
    .default('project');
  const promoteParameters = [topicNames, to, new Option('--yes', t('accept the warnings')), dryRun];
  const from = new Argument('<FROM...>', t('folders to merge; without --into, the second of two is the destination'));
  const into = new Option('--into <FOLDER>', t('destination (default: the current project’s memory folder)'));
  add('pin', t('keep entries or sections in the index'), [pinNames, dryRun], fromEdit('runPin'));
  add('unpin', t('remove those pins'), [pinNames, dryRun], fromEdit('runUnpin'));
  add('archive', t('move topics and their entries to the archive'), [topicNames, dryRun], fromEdit('runArchive'));
  add('promote', t('move topics to CLAUDE.md or another instruction file'), promoteParameters, fromEdit('runPromote'));
  add('keep', t('hide suggestions of the review'), [locations], fromReview('runKeep'));
  add('bring-in', t('merge other memory folders into this one'), [from, into, dryRun], fromEdit('runBringIn'));

  program.commandsGroup(t('History:'));
  const entry = new Option('--entry <N>', t('only this entry of the log')).argParser(parseEntryId);
  add('log', t('list every change, or show the diff of one'), [directories, all, entry], fromHistory('runLog'));
  add('restore', t('restore lost text'), [directories, entry], fromHistory('runRestore'));
  add('accept', t('stop reporting lost text'), [directories, entry], fromHistory('runAccept'));
  add('undo', t('revert the latest command, keeping later writes'), [directories, entry], fromHistory('runUndo'));
  add('redo', t('revert the latest undo'), [directories], fromHistory('runRedo'));
  add('purge', t('remove every secret from the history'), [directories, all], fromHistory('runPurge'));

  program.commandsGroup(t('With Claude:'));
  const guard = program.command('guard').description(t('manage the Claude Code plugin that guards the memory'));
  const transcripts = new Option('--transcripts', t('also send the conversations that wrote the newest topics'));
  const tidyDryRun = new Option('--dry-run', t('send the memory to Claude, but only print the diff'));
  const tidyParameters = [directories, tidyDryRun, transcripts];
  const plan = new Argument('<PLAN>', t('plan file, or - for standard input'));
  const directory = new Argument('[FOLDER]', t('memory folder (default: the current project’s)'));
  add('tidy', t('send the memory to your own Claude and apply its plan'), tidyParameters, fromPlan('runTidy'));
  add('blocks', t('print the numbered blocks that a plan refers to'), [directories], fromPlan('runBlocks'));
  add('apply', t('apply a JSON plan'), [plan, directory, dryRun], fromPlan('runApply'));
  program.commandsGroup(t('Help:')).helpCommand('help [COMMAND]', t('print help for a command'));

  parent = guard.helpCommand(false);
  add('install', t('install or update the guard'), [], fromGuard('runGuardInstall'));
  add('status', t('report whether the guard is installed and enabled'), [], fromGuard('runGuardStatus'));
  add('remove', t('remove the guard'), [], fromGuard('runGuardRemove'));
}

/** Converts the number that `log` prints to a history record id. */
function parseEntryId(value: string): string {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError(t('Expected the number of an entry in the log.'));
  return value.padStart(8, '0');
}
