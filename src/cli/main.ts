import { dirname } from 'node:path';
import { t } from '@vscode/l10n';
import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { getHostEnvironment } from '../app/host';
import { configureHelp, localizeUsageError } from './help';
import { loadTranslations } from './locale';
import { printJson } from './output';
import { addCommands } from './program';
import { clearProgress } from './progress';
import { EXIT_CODE, printError } from './report';

async function main(): Promise<number> {
  loadTranslations(dirname(__dirname));
  let exitCode: number = EXIT_CODE.ok;
  const program = new Command('memory-explorer').version(version, '-v, --version', t('print the version'));
  configureHelp(program.exitOverride());
  addCommands(program, async (handler, options) => {
    exitCode = await handler({ ...options, host: getHostEnvironment(), cwd: process.cwd() } as never);
  });
  try {
    await program.parseAsync(moveCommandFirst(program, process.argv.slice(2)), { from: 'user' });
    return exitCode;
  } catch (error) {
    return reportFailure(error);
  } finally {
    clearProgress();
  }
}

/** Accepts options before the command, and gives `help TYPO` the suggestion that `TYPO` gets. */
function moveCommandFirst({ commands }: Command, args: string[]): string[] {
  const index = args.findIndex((arg) => commands.some((command) => command.name() === arg));
  if (index < 0 && args[0] === 'help' && args.length > 1 && args[1] !== 'help') return args.slice(1);
  return index > 0 && args[0]?.startsWith('-') ? [...args.slice(index, index + 1), ...args.toSpliced(index, 1)] : args;
}

function reportFailure(error: unknown): number {
  // Commander has printed its own help or message.
  const isUsage = error instanceof CommanderError;
  if (isUsage && error.exitCode === EXIT_CODE.ok) return EXIT_CODE.ok;
  const entry = isUsage ? { code: 'invalid-argument', message: localizeUsageError(error.message) } : printError(error);
  // The options are unparsed after a usage error.
  if (/(^| )--format[ =]json( |$)/.test(process.argv.slice(2).join(' '))) printJson({ errors: [entry] });
  return EXIT_CODE.error;
}

// `| head` closes the pipe, which must not interrupt a write to the memory.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

void main().then((exitCode) => (process.exitCode = exitCode));
