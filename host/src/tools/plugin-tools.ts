import { DebugError, type ManifestTool } from 'debugmcp-plugin-api';
import { isRecord, sizeOf } from '../common/json.ts';
import type { Catalog } from '../plugins/catalog.ts';
import { roomBeside } from './replies/budget.ts';
import type { Tool } from './tool.ts';

const TIMEOUT_MS = 60_000;

/** The tools that manifests declare. A call goes to the session's engine as a request of the same name. */
export function pluginTools(catalog: Catalog): Tool[] {
  return catalog.usable.flatMap(
    ({ manifest }) => manifest.tools?.map((tool) => forward(tool, manifest.language)) ?? [],
  );
}

function forward({ name, description, inputSchema, changesProgram }: ManifestTool, language: string): Tool {
  const properties = { sessionId: { type: 'string' }, ...inputSchema.properties };
  return {
    name,
    description,
    effect: changesProgram ? 'changes' : 'reads',
    isOpenWorld: changesProgram,
    schema: { ...inputSchema, properties, additionalProperties: false },
    reply: { type: 'object' },
    prepare({ sessionId, ...args }, { sessions }) {
      const session = sessions.get(sessionId as string | undefined, true);
      if (session.language !== language) {
        throw new DebugError(
          'unsupported',
          `${name} is for ${language}, not ${session.language}`,
          'Use it in such a session.',
        );
      }
      return {
        async run() {
          const body = await session.request(name, args, typeof args.timeout === 'number' ? args.timeout : TIMEOUT_MS);
          if (sizeOf(body) <= roomBeside({}, true)) return isRecord(body) ? body : { result: body };
          throw new DebugError('limit_exceeded', `${name} ran, but its reply is too large to send`, 'Ask it for less.');
        },
      };
    },
  };
}
