// Localizes and styles the text that commander prints.
import { styleText } from 'node:util';
import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { printLines } from './output';

/** Call before adding subcommands, which inherit the configuration. */
export function configureHelp(program: Command): void {
  // Commander strips the styles if the stream has no colours.
  const createStyle = (format: 'bold' | 'cyan') => (text: string) => styleText(format, text, { validateStream: false });
  const titles: Record<string, string> = {
    'Usage:': t('Usage:'),
    'Arguments:': t('Arguments:'),
    'Options:': t('Options:'),
    'Commands:': t('Commands:'),
  };
  program
    .description(t('Shows what Claude Code loads from its memory, and repairs the rest without losing a word.'))
    .helpOption('-h, --help', t('print help'))
    .configureHelp({
      styleTitle: (title) => createStyle('bold')(titles[title] ?? title),
      styleSubcommandTerm: createStyle('cyan'),
      styleOptionTerm: createStyle('cyan'),
      subcommandTerm: (command) => command.name(),
      optionDescription: (option) => option.description,
      argumentDescription: (argument) => argument.description,
    })
    .configureOutput({ outputError: (message) => printLines([localizeUsageError(message.trim())], process.stderr) })
    .showHelpAfterError(t('Add --help for usage.'))
    .addHelpText('after', `\n${t('Exit codes: 0 success, 1 problems found, 2 invalid input or a refused change.')}`);
}

/** Commander has no localization, so its common messages are matched by their English text. */
export function localizeUsageError(message: string): string {
  return message
    .replace(/^error: unknown command '(.*)'/, (_, name: string) => t('Unknown command “{0}”.', name))
    .replace(/^error: unknown option '(.*)'/, (_, name: string) => t('Unknown option “{0}”.', name))
    .replace(/^error: missing required argument '(.*)'/, (_, name: string) => t('Missing required argument {0}.', name))
    .replace(/^error: option '(.*)' argument missing/, (_, name: string) => t('Option {0} requires a value.', name))
    .replace(/^error: option '(.*?)' argument '(.*)' is invalid\./, (_, name: string, value: string) =>
      t('Invalid value “{0}” for {1}.', value, name),
    )
    .replace(/Allowed choices are (.*)\.$/, (_, choices: string) => t('Expected one of: {0}.', choices))
    .replace(/^error: too many arguments.*?: (.*)\.$/, (_, values: string) => t('Too many arguments: {0}.', values))
    .replace(/\(Did you mean (?:one of )?(.*)\?\)$/, (_, names: string) => t('Did you mean {0}?', names));
}
