import { existsSync, readFileSync } from 'node:fs';
import { relative } from 'node:path';
import type { TestContext } from 'vitest';
import { applyChange, previewChange } from '../../src/app/apply-change';
import { createPromotePlanner, resolvePromoteProject } from '../../src/app/promote';
import { resolveProjectTarget } from '../../src/app/target';
import { getInlineSections } from '../../src/core/model/outline/items';
import type { DestinationKind } from '../../src/core/planners/promote/destination';
import { undoInDirectory } from './history';
import { addFrontmatter } from './memory';
import { createScratchHost, type Layout } from './scratch-host';

export const BODY = 'Use pnpm, never npm.\n\n**Why:** 二つのロックファイルが衝突した。\n';
export const INDEX =
  '# Memory\n\n- [Package manager](feedback_pnpm.md) — pnpm only\n- [Role](user_role.md) — backend\n';
export const SECTION = '## 曜日計算ルール\n- 必ず `date` で確認する\n- 推測しない\n';

export const createPnpmTopic = (body: string) =>
  addFrontmatter('name: pnpm\ndescription: "Installing: pnpm only"\ntype: feedback', body);

interface PromoteOptions {
  /** Promotes the inline section instead of `topics`. */
  section?: boolean;
  topics?: string[];
  paths?: string[];
  allowsSecret?: boolean;
}

/** Creates a project whose memory has two topics and an inline section. `layout.body` is that of feedback_pnpm.md. */
export function createPromoteFixture(context: TestContext, layout: Layout & { body?: string; trusted?: boolean } = {}) {
  const scratch = createScratchHost(context, layout);
  const { host, start, root, resolvePath } = scratch;
  const target = resolveProjectTarget(host, start);
  const directory = relative(root, target.location.path);
  scratch.writeFileTree({
    [`${directory}/MEMORY.md`]: `${INDEX}\n${SECTION}`,
    [`${directory}/feedback_pnpm.md`]: createPnpmTopic(layout.body ?? BODY),
    [`${directory}/user_role.md`]: 'A backend engineer.\n',
  });
  const createPlanner = (kind: DestinationKind, options: PromoteOptions = {}) => {
    const { section, topics = ['feedback_pnpm.md'], paths, allowsSecret } = options;
    return createPromotePlanner(host, {
      project: resolvePromoteProject(host, start),
      selectSources: (memory) =>
        section
          ? [{ note: memory.index, lines: getInlineSections(memory)[0] }]
          : topics.map((path) => ({ note: memory.notes.get(path)! })),
      destination: { kind, paths },
      trusted: layout.trusted ?? true,
      allowsSecret,
    });
  };
  return {
    ...scratch,
    directory,
    preview: (kind: DestinationKind, options?: PromoteOptions) => previewChange(target, createPlanner(kind, options)),
    promote: (kind: DestinationKind, options?: PromoteOptions) => applyChange(target, createPlanner(kind, options)),
    undo: () => undoInDirectory(host, target.location.path),
    readText: (path: string) => (existsSync(resolvePath(path)) ? readFileSync(resolvePath(path), 'utf8') : undefined),
  };
}
