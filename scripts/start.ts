// `npm start`: opens VS Code with the extension on a scratch copy of the sample.
import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { buildExtension, packageExtension } from './package';
import { REPOSITORY_ROOT } from './programs';
import { exitOnSignals, installExtension, startCodeServer } from './vscode/code-server';
import { resolveVSCode } from './vscode/resolve';
import { copySample, createScratch, removeScratch, type Scratch } from './vscode/scratch';

async function main(): Promise<void> {
  const { kind, executable } = await resolveVSCode();
  const scratch = createScratch({ 'workbench.startupEditor': 'readme' });
  exitOnSignals();
  process.once('exit', () => removeScratch(scratch));
  copySample(scratch);
  console.log(`The sample's memory is in ${scratch.memory} until this command exits.`);
  if (kind === 'desktop') openDesktopWindow(executable, scratch);
  else await serveInBrowser(executable, scratch);
}

function openDesktopWindow(executable: string, { project, memory, profileArgs, env }: Scratch): void {
  buildExtension();
  const options = [`--extensionDevelopmentPath=${REPOSITORY_ROOT}`, '--disable-workspace-trust', ...profileArgs];
  const { error } = spawnSync(executable, [...options, project, join(memory, 'MEMORY.md')], { env, stdio: 'inherit' });
  if (error) throw error;
}

async function serveInBrowser(executable: string, { project, profileArgs, env }: Scratch): Promise<void> {
  // Install the .vsix: `extensionDevelopmentPath` puts the host in the URL, which breaks under port forwarding.
  installExtension(executable, packageExtension(), profileArgs, env);
  // Require a password: any local user can connect to a loopback port, and VS Code has a terminal.
  const password = randomBytes(12).toString('hex');
  const args = [project, ...profileArgs, '--disable-workspace-trust'];
  const { origin } = await startCodeServer(executable, args, { ...env, PASSWORD: password });
  console.log(`\nOpen:     ${origin}\nPassword: ${password}\n\nPress Ctrl+C to stop.`);
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
