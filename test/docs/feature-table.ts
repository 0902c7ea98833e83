import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { FEATURES, type Declaration, type Feature } from '../../plugin-api/src/testing/declaration.ts';

/** From the declarations that the conformance kit holds each plugin to. */
export async function featureTable(): Promise<string> {
  const names = readdirSync('plugins').filter((name) => existsSync(`plugins/${name}/test/declaration.ts`));
  const columns = await Promise.all(
    names.map(async (name) => {
      const { declaration } = (await import(`../../plugins/${name}/test/declaration.ts`)) as {
        declaration: Declaration;
      };
      const { displayName, catchesProcesses, records } = JSON.parse(
        readFileSync(`plugins/${name}/package.json`, 'utf8'),
      ).debugmcp;
      return {
        title: `[${displayName}](../plugins/${name}/README.md)`,
        cannot: declaration.cannot,
        catchesProcesses,
        records,
      };
    }),
  );
  const rows = Object.entries(FEATURES).map(([feature, words]) => [
    words,
    ...columns.map(({ cannot }) => (cannot.includes(feature as Feature) ? 'no' : 'yes')),
  ]);
  const byManifest = { catchesProcesses: 'Debug under a command', records: 'Record a run' };
  for (const [key, words] of Object.entries(byManifest))
    rows.push([words, ...columns.map((each) => (each[key] ? 'yes' : 'no'))]);
  const header = ['', ...columns.map(({ title }) => title)];
  return [header, header.map(() => '-'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
