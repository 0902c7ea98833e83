import { DebugError } from 'debugmcp-plugin-api';
import {
  closedObject,
  flag,
  FROM_ZERO,
  group,
  integer,
  list,
  path,
  programData,
  required,
  text,
  type ValuesOf,
} from '../common/fields.ts';
import { plural } from '../common/text.ts';
import type { Session } from '../session/session.ts';
import { resolvePath } from '../session/sources/paths.ts';
import { connectionArguments } from '../start/arguments.ts';
import { planAttach } from '../start/attach.ts';
import { RUNS_ANYTHING } from '../start/code.ts';
import { fit, nextStart, roomBeside } from './replies/budget.ts';
import { lastStop, state } from './replies/fields.ts';
import { stopReport } from './replies/stop-report.ts';
import { prepareStart } from './start.ts';
import { defineTool } from './tool.ts';

const listedSession = {
  id: text(),
  name: programData(),
  language: text(),
  state,
  createdAt: text(),
  updatedAt: text(),
  lastStop,
  exitCode: integer(),
  signal: text(),
  pid: integer(),
  parentSessionId: text(),
  exposure: group({ host: text(), port: integer() }),
};

export const createDebugSession = defineTool({
  name: 'create_debug_session',
  description: 'Create a session to set breakpoints in before starting. With port, it attaches at once.',
  effect: 'controls',
  order: 'start',
  arguments: {
    language: required(text()),
    name: text(undefined, { maxLength: 200 }),
    executablePath: path('The interpreter or runtime to use'),
    ...connectionArguments,
  },
  reply: stopReport,
  async prepare({ language: languageName, name, executablePath: given, ...connection }, call) {
    const catalog = await call.catalog();
    const language = catalog.byName(languageName);
    const { workspaceRoot } = catalog.config;
    // A bare name is for the plugin to find on the PATH.
    const executablePath = given && /[\\/]/.test(given) ? resolvePath(given, [workspaceRoot]) : given;
    const setup = { language, name, executablePath, workspaceRoot };
    const code = [{ use: 'executablePath', text: executablePath, atLeast: RUNS_ANYTHING }];
    if (connection.port) {
      const plan = await planAttach(connection, { ...call, catalog }, { setup, language });
      return prepareStart({ ...plan, code: [...code, ...plan.code] }, call);
    }
    if (connection.host)
      throw new DebugError('invalid_argument', '`host` needs `port`', 'Give both to attach, or neither.');
    return {
      approval: { setup, languages: [language], code },
      run() {
        const session = call.sessions.create(setup);
        return { sessionId: session.id, message: `Created a ${session.language} session.` };
      },
    };
  },
});

export const listDebugSessions = defineTool({
  name: 'list_debug_sessions',
  description: 'List the sessions.',
  effect: 'reads',
  arguments: { start: integer(undefined, FROM_ZERO) },
  reply: { count: integer(), sessions: list(closedObject(listedSession)), nextStart: integer() },
  prepare: ({ start = 0 }, { sessions: { all } }) => ({
    run() {
      const sessions = fit(all.slice(start).map(showSession), roomBeside({}));
      return { count: all.length, sessions, nextStart: nextStart(start, sessions.length, all.length) };
    },
  }),
});

export const closeDebugSession = defineTool({
  name: 'close_debug_session',
  description: 'Close a session. A launched program is ended; an attached one runs on.',
  effect: 'changes',
  order: 'urgent',
  arguments: { sessionId: text(), all: flag('Close every session') },
  reply: { message: text() },
  prepare: ({ sessionId, all }, { sessions }) => ({
    async run() {
      const closing = all ? sessions.roots : [sessionId ? sessions.get(sessionId) : sessions.get(undefined).root];
      await sessions.close(closing);
      const [first] = closing;
      const rest = first?.parent ? ` Its process runs on as a part of ${first.root.id}, which is still open.` : '';
      return { message: `Closed ${all ? plural(closing.length, 'session') : first?.id}.${rest}` };
    },
  }),
});

function showSession(session: Session): ValuesOf<typeof listedSession> {
  const { id, name, language, run, parent, exposure } = session;
  const { exitCode, signal } = run?.outcome ?? {};
  const times = { createdAt: session.createdAt.toISOString(), updatedAt: session.updatedAt.toISOString() };
  const ending = { lastStop: session.lastStop, exitCode, signal };
  return {
    id,
    name,
    language,
    state: session.state,
    ...times,
    ...ending,
    pid: run?.pid,
    parentSessionId: parent?.id,
    exposure,
  };
}
