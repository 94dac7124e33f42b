import { readdirSync, readFileSync, statSync } from 'node:fs';
import { posix } from 'node:path';
import { listFiles, PackageManager } from '@vscode/vsce';
import { slug } from 'github-slugger';
import MarkdownIt from 'markdown-it';
import { beforeAll, describe, expect, it } from 'vitest';
import { packageExtension } from '../../scripts/package';

const ALLOWED_PATHS = [
  /^(package(\.nls(\.ja)?)?\.json|CHANGELOG\.md|LICENSE)$/,
  /^dist\/[\w/.-]+\.(js|json|txt)$/,
  /^docs\/|^media\/extension-page\.md$/,
  /^media\/(icons|sample|styles|walkthrough)\//,
];

function getLinkTargets(page: string) {
  const tokens = new MarkdownIt().parse(readFileSync(page, 'utf8'), {}).flatMap(({ children }) => children ?? []);
  return tokens.flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? []).map(String);
}

describe('the .vsix', () => {
  let vsixPath: string;
  let files: string[];
  beforeAll(async () => {
    vsixPath = packageExtension();
    files = await listFiles({ packageManager: PackageManager.None, readmePath: 'media/extension-page.md' });
  });

  it('contains only allowed paths', () => {
    expect(files.filter((file) => !ALLOWED_PATHS.some((pattern) => pattern.test(file)))).toEqual([]);
  });

  it('contains the icon and every other file that the manifest references', () => {
    const manifest = readFileSync('package.json', 'utf8');
    const referencedPaths = manifest.match(/(?<="(\.\/)?)(media|dist)\/[^"]+\.\w+(?=")/g);
    expect(JSON.parse(manifest).icon).toBe('media/icons/icon.png');
    expect(files).toEqual(
      expect.arrayContaining([...referencedPaths!, 'dist/l10n/bundle.l10n.ja.json', 'docs/README.md']),
    );
  });

  it('has no links or images in the extension page or changelog, where only absolute URLs resolve', () => {
    expect(['media/extension-page.md', 'CHANGELOG.md'].flatMap(getLinkTargets)).toEqual([]);
  });

  it('contains every page, heading and image that the manual links to', () => {
    const pages = files.filter((file) => /^docs\/.*\.md$/.test(file));
    const getHeadingAnchors = (page: string) =>
      Array.from(readFileSync(page, 'utf8').matchAll(/^#+ (.*)/gm), ([, title]) => `${page}#${slug(title)}`);
    const validTargets = new Set([...files, ...pages.flatMap(getHeadingAnchors)]);
    const linkTargets = pages.flatMap((page) =>
      getLinkTargets(page).map((target) => (target.startsWith('#') ? page + target : posix.join('docs', target))),
    );
    expect(linkTargets.length).toBeGreaterThan(pages.length);
    expect(linkTargets.filter((target) => !validTargets.has(target))).toEqual([]);
  });

  it('contains every file of the sample', () => {
    const sample = readdirSync('media/sample', { recursive: true, encoding: 'utf8' })
      .map((file) => `media/sample/${file}`)
      .filter((path) => statSync(path).isFile());
    expect(files.filter((file) => file.startsWith('media/sample/')).sort()).toEqual(sample.sort());
  });

  it('is under 1.2 MB, including the CLI and the guard', () => {
    expect(statSync(vsixPath).size).toBeLessThan(1_200_000);
  });
});
