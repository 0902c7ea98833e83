import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  type Tool as McpTool,
  type ToolAnnotations,
} from '@modelcontextprotocol/sdk/types.js';
import { log } from '../common/log.ts';
import type { Schema } from '../common/schema.ts';
import { VERSION } from '../common/version.ts';
import { instructionsFor } from '../guidance/instructions.ts';
import type { Effect, Tool } from '../tools/tool.ts';
import type { Toolbox } from '../tools/toolbox.ts';
import { askUser } from './ask-user.ts';
import { serveOutput } from './output-resource.ts';
import { servePrompts } from './prompts.ts';

const ANNOTATIONS: Record<Effect, ToolAnnotations> = {
  reads: { readOnlyHint: true },
  controls: { readOnlyHint: false, destructiveHint: false },
  changes: { readOnlyHint: false, destructiveHint: true },
};

/** Some clients end a call that has been silent for ten seconds. */
const HEARTBEAT_MS = 5000;

/** The MCP face of one client's toolbox. */
export function createServer(toolbox: Toolbox): Server {
  const server = new Server(
    { name: 'debugmcp', version: VERSION },
    {
      capabilities: { tools: {}, prompts: {}, resources: { subscribe: true, listChanged: true } },
      instructions: instructionsFor(toolbox.mode),
    },
  );
  server.onerror = (error) => log('warn', `MCP: ${error.message}`);

  server.setRequestHandler(ListToolsRequestSchema, async () => ({ tools: (await toolbox.list()).map(listing) }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification, requestId }) => {
    const progressToken = params._meta?.progressToken;
    let steps = 0;
    let last = 'Waiting';
    const progress = (message: string): void => {
      if (progressToken === undefined) return;
      last = message;
      const notice = { progressToken, progress: ++steps, message };
      sendNotification({ method: 'notifications/progress', params: notice }).catch(() => {});
    };
    const heartbeat = progressToken === undefined ? undefined : setInterval(() => progress(last), HEARTBEAT_MS);
    const reply = await toolbox.call(params.name, params.arguments, {
      signal,
      progress,
      ask: (question) => askUser(server, question, { signal, relatedRequestId: requestId }),
    });
    clearInterval(heartbeat);
    return { content: [{ type: 'text', text: JSON.stringify(reply) }], ...(!reply.success && { isError: true }) };
  });
  serveOutput(server, toolbox.sessions);
  servePrompts(server, toolbox);
  return server;
}

function listing({ name, description, schema, effect, isOpenWorld = false }: Tool): McpTool {
  return {
    name,
    description,
    inputSchema: withoutBounds(schema) as McpTool['inputSchema'],
    annotations: { ...ANNOTATIONS[effect], openWorldHint: isOpenWorld },
  };
}

/** The list is paid for by the byte in every conversation. A bound is still checked, and its error names it. */
function withoutBounds({
  type,
  description,
  enum: values,
  items,
  properties,
  required,
  additionalProperties: others,
}: Schema): Schema {
  return {
    type,
    description,
    enum: values,
    items: items && withoutBounds(items),
    properties:
      properties && Object.fromEntries(Object.entries(properties).map(([key, each]) => [key, withoutBounds(each)])),
    required,
    additionalProperties: others || undefined,
  };
}
