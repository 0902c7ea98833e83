// Writes the parts of the manual that come from the code. With --check, it fails if one is out of date instead.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { featureTable } from './feature-table.ts';
import { pluginReference } from './plugin-reference.ts';
import { toolReference } from './tool-reference.ts';

const PARTS = {
  'docs/tools.md': toolReference(),
  'docs/languages.md': await featureTable(),
  'docs/plugin-reference.md': pluginReference(),
};
const GENERATED = /(?<=<!-- generated: npm run docs -->\n).*(?=<!-- end of generated -->)/s;

for (const [file, part] of Object.entries(PARTS)) {
  const before = existsSync(file) ? readFileSync(file, 'utf8') : '';
  if (!GENERATED.test(before)) throw new Error(`${file} has lost the comments around its generated part.`);
  const filled = before.replace(GENERATED, () => `\n${part}\n\n`);
  const after = await format(filled, { ...(await resolveConfig(file)), filepath: file });
  if (!process.argv.includes('--check')) writeFileSync(file, after);
  else if (after !== before) throw new Error(`${file} is out of date. Run: npm run docs`);
}
