// Seeded memory directories for the benchmarks. Word frequencies follow a Zipf distribution, as in real text.
import type { Files } from '../vscode/scratch';

const TYPES = ['project', 'feedback', 'project', 'reference', 'project', 'feedback', 'project', 'user'];
const SYLLABLES = 'ba ce di fo gu ha je ki lo mu na pe qui ro su ta ve wi yo za ster ing tion ment'.split(' ');
const JAPANESE_NOUNS =
  '本番 環境 設定 確認 日付 打刻 給与 画面 権限 通知 移行 障害 テスト デプロイ ログ キャッシュ 店舗 集計'.split(' ');
const PARTICLES = 'の は を に で と から する前に した後で'.split(' ');

let seed = 1;
const getRandomInt = (bound: number) => (seed = (seed * 48_271) % 2_147_483_647) % bound;
const getRandomItem = (items: string[]) => items[getRandomInt(items.length)];
const generateArray = (length: number, generate: (index: number) => string) =>
  Array.from({ length }, (_, index) => generate(index));

function generateWord() {
  const rank = Math.floor(13_000 ** (getRandomInt(10_000) / 10_000));
  return Array.from(rank.toString(SYLLABLES.length), (digit) => SYLLABLES[parseInt(digit, 36)]).join('');
}
export const generateEnglish = (wordCount: number) => generateArray(wordCount, generateWord).join(' ');
const generateJapanese = (wordCount: number) =>
  generateArray(wordCount >> 1, () => getRandomItem(JAPANESE_NOUNS) + getRandomItem(PARTICLES)).join('');

/** Returns `count` topics of about 1.2 KB and their index. A third link to another topic, or all if `allLinked`. */
export function generateTopics(count: number, generateText = generateEnglish, allLinked = false): Files {
  const files: Files = {};
  const entries = generateArray(count, (index) => {
    const type = TYPES[index % TYPES.length];
    const hook = generateText(10);
    let text = `---\nname: topic-${index}\ndescription: ${hook}\nmetadata:\n  node_type: memory\n  type: ${type}\n---\n\n${generateText(20)}.\n\n`;
    while (Buffer.byteLength(text) < 950) text += `- ${generateText(9)} \`${generateWord()}\` ${generateText(5)}.\n`;
    text += `\n**Why:** ${generateText(12)}.\n\n**How to apply:** ${generateText(12)}.\n`;
    const targetIndex = getRandomInt(count);
    const targetPath = `${TYPES[targetIndex % TYPES.length]}_topic_${targetIndex}.md`;
    if (index % 6 === 0) text += `\nSee [[topic-${targetIndex}]].\n`;
    if (index % 6 === 3) text += `\nSee [${generateWord()}](${targetPath}).\n`;
    if (allLinked) text = text.replace('\n- ', `\n- [[topic-${targetIndex}]] \`src/${generateWord()}.ts\` `);
    files[`${type}_topic_${index}.md`] = text;
    return `- [${generateText(3)}](${type}_topic_${index}.md) — ${hook}\n`;
  });
  return { ...files, 'MEMORY.md': `# Memory\n\n${entries.join('')}` };
}

function generateIndex(minLength: number, generateChunk: () => string): Files {
  let text = '';
  while (text.length < minLength) text += generateChunk();
  return { 'MEMORY.md': text };
}

function generateSection() {
  const introduction = `## ${generateEnglish(3)}\n\n${generateEnglish(25)}.\n\n`;
  const items = generateArray(3 + getRandomInt(12), () => `- **${generateWord()}**: ${generateEnglish(12)}\n`);
  return `${introduction}${items.join('')}\n`;
}

export const FIXTURES: Record<string, () => Files> = {
  '200 topics': () => generateTopics(200),
  '2,000 topics': () => generateTopics(2000),
  '200 linked topics': () => generateTopics(200, generateEnglish, true),
  '2,000 linked topics': () => generateTopics(2000, generateEnglish, true),
  '20,000 topics': () => generateTopics(20_000),
  '2,000 Japanese topics': () => generateTopics(2000, generateJapanese),
  'Free-form 400 KiB index': () => generateIndex(400_000, generateSection),
  'Free-form 4 MiB index': () => generateIndex(4_180_000, generateSection),
  'Lists 60 deep, 1 MB': () =>
    generateIndex(1e6, () => generateArray(60, (depth) => `${'  '.repeat(depth)}- ${generateEnglish(6)}\n`).join('')),
  'One line of 1 MB': () =>
    generateIndex(1e6, () => `${generateEnglish(30)} [${generateWord()}](${generateWord()}.md). `),
};
