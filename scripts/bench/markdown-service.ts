// The baseline for `check`: runs VS Code's Markdown link validation on every file of the given directory.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { CancellationToken, Emitter } from 'vscode-languageserver-protocol';
import { TextDocument } from 'vscode-languageserver-textdocument';
import * as md from 'vscode-markdown-languageservice';
import { URI } from 'vscode-uri';

const directory = process.argv[2];
const documents = new Map(
  readdirSync(directory, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => {
      const uri = URI.file(join(directory, name)).toString();
      return [uri, TextDocument.create(uri, 'markdown', 1, readFileSync(join(directory, name), 'utf8'))];
    }),
);
const noopEvent = new Emitter<never>().event;
const markdown = new MarkdownIt({ html: true });
const service = md.createLanguageService({
  parser: {
    slugifier: md.githubSlugifier,
    tokenize: async (document) => markdown.parse(document.getText(), {}) as md.Token[],
  },
  logger: { level: md.LogLevel.Off, log: () => {} },
  workspace: {
    workspaceFolders: [URI.file(directory)],
    onDidChangeMarkdownDocument: noopEvent,
    onDidCreateMarkdownDocument: noopEvent,
    onDidDeleteMarkdownDocument: noopEvent,
    getAllMarkdownDocuments: async () => documents.values(),
    hasMarkdownDocument: (uri) => documents.has(uri.toString()),
    openMarkdownDocument: async (uri) => documents.get(uri.toString()),
    stat: async ({ fsPath }) => {
      const stats = statSync(fsPath, { throwIfNoEntry: false });
      return stats && { isDirectory: stats.isDirectory() };
    },
    readDirectory: async () => [],
  },
});

async function main() {
  const { warning, ignore } = md.DiagnosticLevel;
  const options: md.DiagnosticOptions = {
    validateFileLinks: warning,
    validateReferences: warning,
    validateFragmentLinks: warning,
    validateMarkdownFileLinkFragments: warning,
    validateUnusedLinkDefinitions: ignore,
    validateDuplicateLinkDefinitions: ignore,
    ignoreLinks: [],
  };
  for (const document of documents.values())
    for (const { message } of await service.computeDiagnostics(document, options, CancellationToken.None))
      console.log(message);
}
void main();
