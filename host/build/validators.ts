import { join } from 'node:path';
import standaloneCode from 'ajv/dist/standalone/index.js';
import type { Manifest } from 'debugmcp-plugin-api';
import { readJson } from '../src/common/json.ts';
import { PRECOMPILED } from '../src/common/schema.ts';
import { createAjv } from '../src/common/validation/ajv.ts';
// Loading the server registers each of its schemas.
import '../src/cli/serve.ts';

/** The source that takes the place of `validation/precompiled.ts`. */
export function generateValidators(pluginFolders: string[]): string {
  const options = pluginFolders.flatMap((folder) => {
    const { debugmcp } = readJson(join(folder, 'package.json')) as { debugmcp: Manifest };
    return debugmcp.options ? [readJson(join(folder, debugmcp.options))] : [];
  });
  const texts = [...new Set([...PRECOMPILED, ...options].map((schema) => JSON.stringify(schema)))];
  const ajv = createAjv({ code: { source: true, esm: true } });
  const names = texts.map((text, index) => {
    ajv.addSchema(JSON.parse(text) as object, `check${index}`);
    return `check${index}`;
  });
  const imports = new Map<string, string>();
  // Even as a module, Ajv's code gets its helpers with `require`.
  const code = standaloneCode
    .default(ajv, Object.fromEntries(names.map((name) => [name, name])))
    .replaceAll('export const', 'const')
    .replace(/require\("([^"]+)"\)/g, (_, path: string) => {
      if (!imports.has(path)) imports.set(path, `helper${imports.size}`);
      return imports.get(path) ?? '';
    });
  return [
    ...[...imports].map(([path, name]) => `import * as ${name} from '${path}.js';`),
    code,
    `export const validators = {${texts.map((text, index) => `${JSON.stringify(text)}: ${names[index]}`).join()}};`,
  ].join('\n');
}
