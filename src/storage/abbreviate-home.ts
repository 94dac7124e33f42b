import { getRelativePath } from './paths';

/** Replaces the `home` prefix of `path` with `~`, for display. */
export function abbreviateHome(home: string, path: string): string {
  const relativePath = getRelativePath(home, path);
  return relativePath ? `~/${relativePath}` : path;
}
