import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  McpError,
  ReadResourceRequestSchema,
  SubscribeRequestSchema,
  UnsubscribeRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { brief } from '../common/text.ts';
import type { Session } from '../session/session.ts';
import type { Sessions } from '../session/sessions.ts';
import { fitText, roomBeside } from '../tools/replies/budget.ts';

const COALESCE_MS = 100;
const RESOURCE_NOT_FOUND = -32002;
const mimeType = 'text/plain';

/** Serves each session's output as a resource that a client can subscribe to. */
export function serveOutput(server: Server, sessions: Sessions): void {
  const subscribed = new WeakSet<Session>();
  const noticeDue = new WeakSet<Session>();
  const sessionAt = (uri: string): Session => {
    const session = sessions.roots.find(({ id }) => uriOf(id) === uri);
    if (!session) throw new McpError(RESOURCE_NOT_FOUND, `There is no resource ${brief(uri)}. See resources/list.`);
    return session;
  };

  server.setRequestHandler(ListResourcesRequestSchema, () => ({
    resources: sessions.roots.map(({ id, name }) => ({ uri: uriOf(id), name: `Output of ${name}`, mimeType })),
  }));
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({
    resourceTemplates: [{ uriTemplate: uriOf('{id}'), name: "A session's output", mimeType }],
  }));
  server.setRequestHandler(ReadResourceRequestSchema, ({ params: { uri } }) => ({
    contents: [{ uri, mimeType, text: recentOutput(sessionAt(uri)) }],
  }));
  server.setRequestHandler(SubscribeRequestSchema, ({ params }) => {
    subscribed.add(sessionAt(params.uri));
    return {};
  });
  server.setRequestHandler(UnsubscribeRequestSchema, ({ params }) => {
    for (const session of sessions.roots) if (uriOf(session.id) === params.uri) subscribed.delete(session);
    return {};
  });

  // A notice fails only when the client has gone.
  sessions.on('listChanged', () => void server.sendResourceListChanged().catch(() => {}));
  sessions.on('output', (session) => {
    if (!subscribed.has(session) || noticeDue.has(session)) return;
    noticeDue.add(session);
    setTimeout(() => {
      noticeDue.delete(session);
      if (subscribed.has(session)) server.sendResourceUpdated({ uri: uriOf(session.id) }).catch(() => {});
    }, COALESCE_MS).unref();
  });
}

function uriOf(id: string): string {
  return `debug://sessions/${id}/output`;
}

function recentOutput({ output }: Session): string {
  const room = roomBeside({}, true);
  const { text: all, isWhole } = output.endOf(output.after(0), room);
  const end = fitText(all, room, 'end');
  return !isWhole || end.length < all.length ? `[Earlier output is cut; get_output has it.]\n${end}` : end;
}
