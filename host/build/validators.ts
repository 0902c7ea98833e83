import { join } from 'node:path';
import standaloneCode from 'ajv/dist/standalone/index.js';
import type { Manifest } from 'debugmcp-plugin-api';
import { readJson } from '../src/common/json.ts';
import { PRECOMPILED } from '../src/common/schema.ts';
import { createAjv } from '../src/common/validation/ajv.ts';
// Loading the server registers each of its schemas.
import '../src/cli/serve.ts';

/** A module for each schema of the host and of these plugins' options, by the schema's JSON text. */
export function generateValidators(pluginFolders: string[]): Map<string, string> {
  const options = pluginFolders.flatMap((folder) => {
    const { debugmcp } = readJson(join(folder, 'package.json')) as { debugmcp: Manifest };
    return debugmcp.options ? [readJson(join(folder, debugmcp.options)) as object] : [];
  });
  const ajv = createAjv({ code: { source: true } });
  return new Map(
    [...PRECOMPILED, ...options].map((schema) => [
      JSON.stringify(schema),
      standaloneCode.default(ajv, ajv.compile(schema)),
    ]),
  );
}
