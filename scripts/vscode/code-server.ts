import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename, delimiter, dirname } from 'node:path';

export interface CodeServer {
  origin: string;
  /** Returns the URL of a window on `directory`. `payload` holds the path options of desktop VS Code's command line. */
  getWindowUrl(directory: string, payload?: Record<string, string>): string;
  stop(): Promise<void>;
}

/** Listens on an ephemeral loopback port. Requires a password if `env.PASSWORD` is set. */
export async function startCodeServer(executable: string, args: string[], env: NodeJS.ProcessEnv): Promise<CodeServer> {
  const listenArgs = ['--bind-addr=127.0.0.1:0', `--auth=${env.PASSWORD ? 'password' : 'none'}`];
  const offlineArgs = ['--disable-telemetry', '--disable-update-check', '--disable-proxy'];
  // `detached` creates a process group, so that one signal also kills the extension hosts and file watchers.
  const server = spawn(executable, [...args, ...listenArgs, ...offlineArgs], {
    env: buildServerEnvironment(executable, env),
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: true,
  });
  const killProcessGroup = () => process.kill(-server.pid!, 'SIGKILL');
  process.prependOnceListener('exit', killProcessGroup);
  server.once('exit', () => process.off('exit', killProcessGroup));

  const host = await new Promise<string>((resolve, reject) => {
    let output = '';
    const parseOutput = (chunk: Buffer) => {
      output += chunk.toString();
      const address = /listening on http:\/\/([\d.:]+)\//.exec(output)?.[1];
      if (address) resolve(address);
    };
    server.stdout.on('data', parseOutput);
    server.stderr.on('data', parseOutput);
    server.once('error', reject);
    server.once('close', () => reject(new Error(`code-server exited before listening:\n${output}`)));
  });

  return {
    origin: `http://${host}`,
    getWindowUrl(directory, payload = {}) {
      const remoteUris = Object.entries(payload).map(([key, path]) => [
        key,
        `vscode-remote://${host}${encodeURI(path)}`,
      ]);
      const query = new URLSearchParams({
        folder: directory,
        ...(remoteUris.length > 0 && { payload: JSON.stringify(remoteUris) }),
      });
      return `http://${host}/?${query.toString()}`;
    },
    async stop() {
      if (server.exitCode !== null || server.signalCode !== null) return;
      killProcessGroup();
      await once(server, 'exit');
    },
  };
}

export function installExtension(
  executable: string,
  vsixPath: string,
  profileArgs: string[],
  env: NodeJS.ProcessEnv,
): void {
  // Pass only the base name, because conda-forge's wrapper script splits arguments at spaces.
  execFileSync(executable, [...profileArgs, '--install-extension', basename(vsixPath)], {
    cwd: dirname(vsixPath),
    env: buildServerEnvironment(executable, env),
  });
}

/** Node skips `exit` handlers when a signal terminates it, which would leave code-server running. */
export function exitOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(1));
}

function buildServerEnvironment(executable: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  // conda-forge's code-server runs the first `node` on PATH, and requires the version in its own prefix.
  return { ...env, PATH: dirname(executable) + delimiter + env.PATH, EXTENSIONS_GALLERY: '{}' };
}
