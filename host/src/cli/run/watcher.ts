import type { Exit } from 'debugmcp-plugin-api';
import { continueExecution, waitForStop } from '../../tools/execution.ts';
import { getOutput } from '../../tools/output.ts';
import type { StopReport } from '../../tools/replies/stop-report.ts';
import { getSourceContext } from '../../tools/sources.ts';
import { getStackTrace } from '../../tools/stack.ts';
import { startDebugging } from '../../tools/start.ts';
import type { Tool } from '../../tools/tool.ts';
import type { Toolbox } from '../../tools/toolbox.ts';
import { getLocalVariables } from '../../tools/variables.ts';
import { ownRequest } from '../process.ts';
import { inert } from '../terminal.ts';
import type { Format, RunFrame } from './events.ts';

/** How often a running program's output is passed on. */
const WAIT = { timeout: 100, detail: 'brief' };
const FRAMES = { listed: 50, opened: 10 };

/** Drives the same tools that an agent would, and tells of what they find. */
export class Watcher {
  readonly #toolbox: Toolbox;
  readonly #print: Format;
  readonly #progress: (message: string) => void;
  #since = 0;

  constructor(toolbox: Toolbox, print: Format, progress: (message: string) => void) {
    this.#toolbox = toolbox;
    this.#print = print;
    this.#progress = progress;
  }

  async watch(launch: object): Promise<Exit> {
    let report: StopReport = await this.#call(startDebugging, { ...launch, ...WAIT });
    for (;;) {
      await this.#passOutput();
      if (report.warning) this.#print({ event: 'warning', text: report.warning });
      for (const { text, location: at } of report.handledErrors ?? []) {
        this.#print({ event: 'warning', text: `An error was handled at ${at?.file}:${at?.line}: ${text}` });
      }
      if (report.state === 'stopped') break;
      if (report.state === 'paused') await this.#describeStop(report);
      report = await this.#call(report.state === 'paused' ? continueExecution : waitForStop, WAIT);
    }
    for (const { file, line, reason } of report.missedBreakpoints ?? []) {
      this.#print({ event: 'warning', text: `${file}:${line} never hit: ${reason}.` });
    }
    for (const { name, reason } of report.processes ?? []) {
      if (reason) this.#print({ event: 'warning', text: `${name} was not debugged: ${reason}` });
    }
    const { exitCode, signal } = report;
    this.#print({ event: 'exit', exitCode, signal });
    return { exitCode, signal };
  }

  async #describeStop({ sessionId, lastStop, location }: StopReport): Promise<void> {
    const { stackFrames, total } = await this.#call(getStackTrace, { sessionId, count: FRAMES.listed });
    const isCrash = lastStop?.reason === 'exception';
    const { stop } = this.#toolbox.sessions.get(sessionId);
    const isOwn = (id: number): boolean =>
      id === location?.frameId || (isCrash && stop?.frames.get(id)?.kind === 'user');
    const opened = stackFrames.filter(({ id }) => isOwn(id)).slice(0, FRAMES.opened);
    const frames: RunFrame[] = [];
    for (const frame of isCrash ? stackFrames : opened) {
      const { id, name, file, line } = frame;
      frames.push({
        name,
        file,
        line,
        ...(opened.includes(frame) && (await this.#open(sessionId, id, { file, line }))),
      });
    }
    const moreFrames = total - stackFrames.length || undefined;
    if (isCrash) this.#print({ event: 'post-mortem', exception: lastStop?.text ?? 'exception', frames, moreFrames });
    else this.#print({ event: 'stop', reason: lastStop?.reason ?? 'pause', frames });
  }

  /** A frame without its source or its locals is still worth listing. */
  async #open(sessionId: string | undefined, frameId: number, place: object): Promise<Partial<RunFrame>> {
    const source = await this.#call(getSourceContext, { sessionId, ...place, linesContext: 2 }).catch(() => undefined);
    const locals = await this.#call(getLocalVariables, { sessionId, frameId }).then(
      ({ variables, total }) => [
        ...variables.map(({ name, value }) => ({ name, value })),
        ...(total > variables.length ? [{ name: `(and ${total - variables.length} more)` }] : []),
      ],
      (error: Error) => [{ name: `(${error.message})` }],
    );
    return { source: source?.surrounding, locals };
  }

  async #passOutput(): Promise<void> {
    for (let hasMore = true; hasMore;) {
      const page = await this.#call(getOutput, { since: this.#since, limit: 1000 });
      if ((page.entries[0]?.seq ?? 0) > this.#since + 1)
        this.#print({ event: 'warning', text: 'Output came too fast, and some is left out here.' });
      for (const { category, output } of page.entries) this.#print({ event: 'output', category, text: output });
      ({ hasMore, nextSince: this.#since = this.#since } = page);
    }
  }

  async #call<Reply extends object>(tool: Tool<Reply>, args: object): Promise<Reply> {
    // The person at the terminal typed whatever would need approval.
    const reply = await this.#toolbox.call(tool, args, ownRequest('once', this.#progress));
    if (!reply.success) throw new Error(inert(reply.error));
    return reply;
  }
}
