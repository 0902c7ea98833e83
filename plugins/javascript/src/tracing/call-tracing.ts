import type { CallTrace, CallTraceEvent, EventChannel } from 'debugmcp-plugin-api';
import type { Breakpoints } from '../breakpoints/breakpoints.ts';
import type { Pause } from '../engine/pause.ts';
import type { Exceptions } from '../exceptions/exceptions.ts';
import type { RawTraceEvent, TraceSetup } from '../in-target/tracer.ts';
import type { RemoteRules } from '../rules/remote-rules.ts';
import { positionOf } from '../scripts/lines.ts';
import type { Script, Scripts } from '../scripts/scripts.ts';

interface Parts {
  scripts: Scripts;
  breakpoints: Breakpoints;
  exceptions: Exceptions;
  rules: RemoteRules;
  events: EventChannel;
  threadId: number;
}

/** Traces calls inside the program, by editing a loaded function for as long as the trace lasts. */
export class CallTracing {
  isOn = false;
  /** The trace is through, or its condition has failed. The program is on its way to the stop. */
  isEnding = false;
  readonly #parts: Parts;
  /** It still has a trace's code. */
  #edited: Script | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.rules.onTraced = (all) =>
      parts.events.emit({ event: 'traced', body: { events: all.map((each) => this.#complete(each)) } });
  }

  /** Begins a trace, or ends the last. Says whether one is on. V8 cannot edit a function that is on the stack. */
  async set(trace: CallTrace | undefined, isPaused: boolean): Promise<boolean> {
    const { breakpoints, exceptions, rules } = this.#parts;
    if (this.isOn) await rules.call('setTrace');
    this.isOn = this.isEnding = false;
    // An edit now would outdate the stack that is shown, if that was saved at a throw.
    if (trace || !isPaused) await this.#restore(isPaused);
    const script =
      trace && trace.enteredThreadId === undefined && !this.#edited && (await this.#findScript(trace.function));
    if (!trace || !script) return false;

    await rules.install();
    let setup: TraceSetup | undefined;
    this.isOn = await breakpoints.edit(script, isPaused, async (file) => {
      const planned = file.planTrace(trace);
      setup = planned?.setup;
      if (setup) await rules.call('setTrace', setup);
      return planned && { trace: planned.insertions };
    });
    if (this.isOn) this.#edited = script;
    else if (setup) await rules.call('setTrace');
    // The trace's code catches each exception to see it, so V8 cannot tell which are uncaught.
    await exceptions.watchCaught(this.isOn);
    return this.isOn;
  }

  /** Call before the program moves. An edit that V8 refuses costs as much as one that it takes. */
  async beforeMove({ event }: Pause): Promise<void> {
    const { id, rewritten } = this.#edited ?? {};
    const isOnStack = event.callFrames.some(
      ({ location }) => location.scriptId === id && rewritten?.isTracedAt(positionOf(location)),
    );
    if (!isOnStack) await this.#restore(true);
  }

  /** Takes the code of a trace that has ended out again, if its function has left the stack. */
  async #restore(isPaused: boolean): Promise<void> {
    const { breakpoints, exceptions } = this.#parts;
    if (this.isOn || !this.#edited || !(await breakpoints.edit(this.#edited, isPaused, () => ({ trace: [] })))) return;
    this.#edited = undefined;
    await exceptions.watchCaught(false);
  }

  /** Nothing, unless just one script has a function of that name. */
  async #findScript(wanted: string): Promise<Script | undefined> {
    const { scripts } = this.#parts;
    const { answersTo, findFunctions } = await import('../breakpoints/find-functions.ts');
    const word = wanted.slice(wanted.lastIndexOf('.') + 1);
    const defines = async (script: Script): Promise<Script[]> => {
      const source = (script.path && (await scripts.sourceOf(script.id))) || '';
      return source.includes(word) && findFunctions(source, (name) => answersTo(name, wanted)).length > 0
        ? [script]
        : [];
    };
    const found = (await Promise.all(scripts.all.map(defines))).flat();
    await scripts.readOwnMaps();
    return found.length === 1 ? found[0] : undefined;
  }

  #complete(event: RawTraceEvent): CallTraceEvent {
    if (event.kind !== 'entry') return event;
    const { scripts, threadId } = this.#parts;
    const { frames, ...entry } = event;
    const [own, caller] = frames.map(({ name, file, position, functionStart }) => {
      const { path, line } = scripts.placeOf({ scriptId: scripts.named(file)?.id ?? '', ...position });
      const isTopLevel = functionStart.lineNumber + functionStart.columnNumber === 0;
      return { function: name || (isTopLevel ? '<module>' : '<anonymous>'), file: path, line: line + 1 };
    });
    return { ...entry, threadId, function: own?.function ?? '', file: own?.file, caller };
  }
}
