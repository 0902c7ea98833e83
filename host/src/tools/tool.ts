import { closedObject, text, type Fields, type ValuesOf } from '../common/fields.ts';
import { precompiled, type Schema } from '../common/schema.ts';
import type { Policy } from '../config/policy.ts';
import type { Catalog, Language } from '../plugins/catalog.ts';
import type { Recordings } from '../recording/recordings.ts';
import type { Code } from '../safety/approval/approvals.ts';
import type { Session } from '../session/session.ts';
import type { Sessions } from '../session/sessions.ts';
import type { SessionSetup } from '../session/start-spec.ts';
import type { Order, Turn } from './call-queue.ts';

/** What a tool has to work with during one call. */
export interface Call {
  sessions: Sessions;
  recordings: Recordings;
  policy: Policy;
  /** Reads the config and the plugin folders anew, so that a fixed file or a new plugin needs no restart. */
  catalog: () => Promise<Catalog>;
  turn: Turn;
  /** Set when the call left `sessionId` out, and so is about a session's children too. */
  isUnaddressed: boolean;
  /** Aborted when the client cancels the call. */
  signal: AbortSignal;
  progress: (message: string) => void;
}

/** `reads` leaves all as it is, `controls` moves the program or the session, and `changes` can alter or end it. */
export type Effect = 'reads' | 'controls' | 'changes';

/** A call that has had no effect yet. The toolbox has its code approved, and then runs it. */
export interface Prepared<Reply> {
  approval?: { setup: SessionSetup; languages: Language[]; code: Code[] };
  run(): Reply | Promise<Reply>;
}

/** One definition feeds the tool list, validation, redaction, path translation and the reference page. */
export interface Tool<Reply extends object = object> {
  name: string;
  description: string;
  effect: Effect;
  /** It starts a program, runs the agent's code at once, or connects to a host. The rest act on what those began. */
  isOpenWorld?: boolean;
  /** Absent for a tool that is about no session. */
  order?: Order;
  schema: Schema;
  reply: Schema;
  prepare(args: Record<string, unknown>, call: Call): Prepared<Reply> | Promise<Prepared<Reply>>;
}

type Definition<Arguments, Reply> = Pick<Tool, 'name' | 'description' | 'effect' | 'isOpenWorld' | 'order'> & {
  arguments: Arguments;
  reply: Reply;
};

export function defineTool<Arguments extends Fields, Reply extends Fields>(
  definition: Definition<Arguments, Reply> & {
    prepare(args: ValuesOf<Arguments>, call: Call): Prepared<ValuesOf<Reply>> | Promise<Prepared<ValuesOf<Reply>>>;
  },
): Tool<ValuesOf<Reply>> {
  const { arguments: fields, reply, ...rest } = definition;
  const schemas = { schema: precompiled(closedObject(fields)), reply: { type: 'object', properties: reply } };
  return { ...rest, ...schemas } as Tool<ValuesOf<Reply>>;
}

/** A tool that acts on the session that `sessionId` names, or on the only one. */
export function defineSessionTool<Arguments extends Fields, Reply extends Fields>(
  definition: Definition<Arguments, Reply> & {
    order: Order;
    /** What its arguments would have the program run. */
    code?(args: ValuesOf<Arguments>, session: Session): Code[];
    run(session: Session, args: ValuesOf<Arguments>, call: Call): ValuesOf<Reply> | Promise<ValuesOf<Reply>>;
  },
): Tool<ValuesOf<Reply>> {
  return defineTool<Fields, Reply>({
    ...definition,
    arguments: { sessionId: text(), ...definition.arguments },
    prepare({ sessionId, ...rest }, call) {
      const session = call.sessions.get(sessionId as string | undefined, definition.order === 'at stop');
      const args = rest as ValuesOf<Arguments>;
      call.turn.sessionId = session.id;
      // Breakpoints are shared, so under a command any of its languages may evaluate one.
      const languages =
        definition.order === 'at stop' && !session.isCommand
          ? [session.setup.language]
          : session.addressScope.languages;
      return {
        approval: { setup: session.root.setup, languages, code: definition.code?.(args, session) ?? [] },
        run: () => definition.run(session, args, call),
      };
    },
  });
}
