import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Note } from '../../src/core/model/note';

const SAMPLE_DIRECTORY = 'media/sample/memory';

/** Returns a seeded generator of the sample's English and Japanese lines. */
export function createLineGenerator(): () => string {
  const bodies = readdirSync(SAMPLE_DIRECTORY).map(
    (file) => Note.fromSource(file, readFileSync(join(SAMPLE_DIRECTORY, file), 'utf8')).body,
  );
  const lines = bodies.flatMap((body) => body.split('\n')).filter((line) => line.length > 25);
  let seed = 1;
  return () => lines[(seed = (seed * 48_271) % 2_147_483_647) % lines.length];
}

/** Returns the source of a topic of about 1.2 KB. */
export function generateSampleTopic(name: string, nextLine: () => string): string {
  let text = `---\nname: ${name}\ndescription: ${JSON.stringify(nextLine())}\ntype: project\n---\n`;
  while (Buffer.byteLength(text) < 1150) text += `${nextLine()}\n`;
  return text;
}
