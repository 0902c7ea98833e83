import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import { ElicitResultSchema } from '@modelcontextprotocol/sdk/types.js';
import type { Ask } from '../safety/approval/approvals.ts';

const ANSWER_TIMEOUT_MS = 600_000;
const requestedSchema = {
  type: 'object',
  properties: {
    decision: {
      type: 'string',
      title: 'Decision',
      enum: ['once', 'session', 'deny'],
      enumNames: ['Allow once', 'Allow this for the session', 'Deny'],
    },
  },
  required: ['decision'],
};

export async function askUser(server: Server, message: string, options: RequestOptions): ReturnType<Ask> {
  if (!server.getClientCapabilities()?.elicitation) return 'unable';
  const request = { method: 'elicitation/create', params: { message, requestedSchema } };
  const answer = await server
    .request(request, ElicitResultSchema, { ...options, timeout: ANSWER_TIMEOUT_MS })
    .catch(() => undefined);
  const decision = answer?.action === 'accept' && answer.content?.decision;
  return decision === 'once' || decision === 'session' ? decision : 'deny';
}
