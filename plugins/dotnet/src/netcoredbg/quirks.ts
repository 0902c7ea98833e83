import { messageOf, wrapDap, type Body, type Context, type Dap, type Events, type Handlers } from 'debugmcp-plugin-api';

const RELEASE_NOTICE = /^You are debugging a Release build of (.+?\.dll)\./;
const START_OUTPUT_LIMIT = 3000;

/** Makes netcoredbg's stops, names and errors read as those of any engine do. */
export function withQuirksFixed(inner: Dap, context: Pick<Context, 'warn'>): Dap {
  const lineBreakpoints = new Map<string | undefined, Body<'setBreakpoints'>['breakpoints']>();
  let hasFunctionBreakpoints = false;
  let filters: string[] = [];
  let steppingThread: number | undefined;
  let startOutput = '';

  const step =
    (command: 'next' | 'stepIn' | 'stepOut') =>
    (args: { threadId: number }): Promise<unknown> => {
      steppingThread = args.threadId;
      return inner.request(command, args);
    };

  const requests: Handlers = {
    next: step('next'),
    stepIn: step('stepIn'),
    stepOut: step('stepOut'),
    // A launch fails only here, and with a bare code. The runtime has said why on stderr.
    configurationDone: (args) =>
      inner.request('configurationDone', args).catch((error: unknown) => {
        throw startOutput ? new Error(`${startOutput.trim()}\n${messageOf(error)}`) : error;
      }),
    setExceptionBreakpoints(args) {
      ({ filters } = args);
      return inner.request('setExceptionBreakpoints', { filters: filters.filter((name) => name !== 'unhandled') });
    },
    async setBreakpoints(args) {
      const answer = await inner.request('setBreakpoints', args);
      lineBreakpoints.set(args.source.path, answer.breakpoints);
      return answer;
    },
    setFunctionBreakpoints(args) {
      hasFunctionBreakpoints = args.breakpoints.length > 0;
      return inner.request('setFunctionBreakpoints', args);
    },
    async stackTrace(args) {
      const trace = await inner.request('stackTrace', args);
      return { ...trace, stackFrames: trace.stackFrames.map((frame) => ({ ...frame, name: plainName(frame.name) })) };
    },
    async exceptionInfo(args) {
      const info = await inner.request('exceptionInfo', args);
      const inside = (info.details?.innerException ?? []).map((each) => ` ---> ${each.fullTypeName}: ${each.message}`);
      const description = (info.details?.message ?? info.description ?? '') + inside.join('');
      return { ...info, exceptionId: info.exceptionId.replace(/^CLR\//, ''), description };
    },
  };

  /** Nothing, if the stop is not wanted and the program has been sent on. */
  async function fixStop(stop: Events['stopped']): Promise<Events['stopped'] | undefined> {
    const { reason, threadId = 0 } = stop;
    if (reason === 'step' && threadId !== steppingThread) return { ...stop, steppedFrom: steppingThread };
    // An unhandled exception stops whatever the filters are.
    if (reason === 'exception' && filters.length === 0) {
      await inner.request('continue', { threadId });
      return undefined;
    }
    if (reason !== 'breakpoint' || !hasFunctionBreakpoints) return stop;
    // A stop names neither its breakpoint nor its kind.
    const [top] = (await inner.request('stackTrace', { threadId, levels: 1 })).stackFrames;
    const isOnLine = lineBreakpoints.get(top?.source?.path)?.some(({ line }) => line === top?.line);
    return isOnLine ? stop : { ...stop, reason: 'function breakpoint' };
  }

  const fixed = wrapDap(inner, {
    requests,
    async event(event, emit) {
      if (event.event === 'stopped') {
        const body = await fixStop(event.body);
        return body && emit({ event: 'stopped', body });
      }
      if (event.event === 'breakpoint') {
        const changed = event.body.breakpoint;
        const known = [...lineBreakpoints.values()].flat().find(({ id }) => id === changed.id);
        if (known) known.line = changed.line;
      }
      if (event.event === 'output' && event.body.category === 'stderr') {
        const [, release] = RELEASE_NOTICE.exec(event.body.output) ?? [];
        if (release)
          return context.warn(`${release} is a Release build: its breakpoints may not hit. Build it with -c Debug.`);
      }
      // The host knows when it has resumed. Late news of that could hide the next stop.
      if (event.event !== 'continued') emit(event);
    },
  });
  // Heard directly, since an answer can overtake the events in the wrapper's queue.
  inner.onEvent(({ event, body }) => {
    if (event === 'output' && body.category === 'stderr' && startOutput.length < START_OUTPUT_LIMIT)
      startOutput += body.output;
  });
  return fixed;
}

/** `Program.<Later>d__4.MoveNext()` is `Program.Later`. */
function plainName(name: string): string {
  return name.replace(/\(\)$/, '').replace(/<+(\w+)>(d__\d+|\$>d__\d+)(<.*>)?\.MoveNext$|<(\w+)>\$$/, '$1$4');
}
