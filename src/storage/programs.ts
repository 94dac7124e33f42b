import { delimiter, isAbsolute, join } from 'node:path';
import { tryStat } from './files';
import type { HostEnvironment } from './host';

/** Returns the path of the executable `name` on PATH. Skips relative entries, which an untrusted project controls. */
export function findProgram({ env, platform }: HostEnvironment, name: string): string | undefined {
  const file = platform === 'win32' ? `${name}.exe` : name;
  return splitSearchPath(env)
    .map((directory) => join(directory, file))
    .find((path) => tryStat(path)?.isFile());
}

export function splitSearchPath(env: HostEnvironment['env']): string[] {
  return (env.PATH ?? env.Path ?? '').split(delimiter).filter((directory) => isAbsolute(directory));
}
