import { DebugError, type Arguments, type Body, type CodeKind, type DebugProtocol } from 'debugmcp-plugin-api';
import type { Protocol } from 'devtools-protocol';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import { argumentFor, invoke, type RemoteHelper } from '../cdp/remote-helper.ts';
import { classify } from '../scripts/paths.ts';
import type { Place, Script, Scripts } from '../scripts/scripts.ts';
import { isTopLevel, Values } from '../values/values.ts';

type CallFrame = Protocol.Debugger.CallFrame;

export type Stack = Pick<Protocol.Debugger.PausedEvent, 'callFrames' | 'asyncStackTrace'>;

const MODULE_JOB = 'node:internal/modules/esm/module_job';

/** The program as V8 holds it at one pause. A frame's DAP id is its index in the stack that is shown. */
export class Pause {
  readonly event: Protocol.Debugger.PausedEvent;
  readonly values: Values;
  /** Not all awaits have been followed, so the async stacks may end early. */
  mayLackCallers = false;
  /** The async frames are at their awaits. V8's own are at their calls. */
  isAtAwaits = false;
  readonly #cdp: Cdp;
  readonly #scripts: Scripts;
  readonly #helper: RemoteHelper;
  #shown: Stack;

  constructor(event: Protocol.Debugger.PausedEvent, cdp: Cdp, scripts: Scripts, helper: RemoteHelper) {
    this.event = this.#shown = event;
    this.values = new Values(cdp, scripts, helper, event.callFrames);
    this.#cdp = cdp;
    this.#scripts = scripts;
    this.#helper = helper;
  }

  /** V8 folds several reasons for one pause into `ambiguous`. */
  has(reason: string): boolean {
    const { reasons = [] } = (this.event.data ?? {}) as { reasons?: { reason: string }[] };
    return this.event.reason === reason || reasons.some((each) => each.reason === reason);
  }

  /** What was thrown, at a pause on an exception. */
  get thrown(): (Protocol.Runtime.RemoteObject & { uncaught?: boolean }) | undefined {
    const data = this.event.data as { reasons?: { reason: string; auxData?: unknown }[] } | undefined;
    const all = data?.reasons ?? [{ reason: this.event.reason, auxData: data }];
    return all.find(({ reason }) => reason === 'exception' || reason === 'promiseRejection')
      ?.auxData as Pause['thrown'];
  }

  get depth(): number {
    return this.event.callFrames.length;
  }

  get script(): Script | undefined {
    return this.#scripts.get(this.event.callFrames[0]?.location.scriptId ?? '');
  }

  get place(): Place {
    return this.#scripts.placeOf(this.frame().location);
  }

  /** Whose code the innermost frame is, Node's own aside. */
  get owner(): CodeKind {
    for (const { location } of this.event.callFrames) {
      const place = this.#scripts.placeOf(location);
      const kind = classify(place.isGenerated ? (this.#scripts.get(location.scriptId) ?? {}) : place);
      if (kind !== 'internal') return kind;
    }
    return 'internal';
  }

  get userFrames(): CallFrame[] {
    return this.event.callFrames.filter(({ location }) => classify(this.#scripts.placeOf(location)) === 'user');
  }

  /** Whether Node's loader of ES modules is among the callers. */
  get isUnderModuleLoader(): boolean {
    return this.event.callFrames.some(({ location }) => this.#scripts.get(location.scriptId)?.url === MODULE_JOB);
  }

  /** The stacks that awaited or scheduled this one, innermost first. */
  get asyncStacks(): Protocol.Runtime.StackTrace[] {
    return asyncStacksOf(this.event);
  }

  /** Puts the functions that wait for this one in place of V8's async stacks. */
  useAwaits(callFrames: Protocol.Runtime.CallFrame[]): void {
    this.event.asyncStackTrace = { description: 'await', callFrames };
    this.isAtAwaits = true;
  }

  /** The innermost frame that is really on the stack. */
  frame(): CallFrame {
    return this.event.callFrames[0] as CallFrame;
  }

  shownFrame(id: number): CallFrame {
    const frame = this.#shown.callFrames[id];
    if (frame) return frame;
    const cause = 'That frame is async: it is no longer on the stack, and V8 keeps none of its variables';
    throw new DebugError('invalid_reference', cause, 'Set a breakpoint there to see them.');
  }

  /** For a pause in Node's own code that stands for frames which have ended, or wait. */
  showInstead(stack: Stack): Promise<void> {
    this.#shown = stack;
    return this.readMaps();
  }

  /** Places are right only after this. */
  readMaps(): Promise<void> {
    const frames = [
      ...this.#shown.callFrames.map(({ location }) => location),
      ...asyncStacksOf(this.#shown).flatMap(({ callFrames }) => callFrames),
    ];
    const ids = new Set(frames.map(({ scriptId }) => scriptId));
    return this.#scripts.readOwnMaps([...ids].flatMap((id) => this.#scripts.get(id) ?? []));
  }

  /** V8 has read the stack of each error that it named in this pause. */
  async undoStackReads(): Promise<void> {
    const undo = async ({ location }: CallFrame, object: Protocol.Runtime.RemoteObject | undefined): Promise<void> => {
      if (object?.subtype !== 'error') return;
      const helperId = await this.#helper.idIn(this.#scripts.get(location.scriptId)?.contextId);
      await invoke(this.#cdp, helperId, 'undoRead', [argumentFor(object)]);
    };
    const frames = this.event.callFrames;
    const all = frames.flatMap((frame) => [undo(frame, frame.this), undo(frame, frame.returnValue)]);
    await Promise.all([...all, undo(this.frame(), this.thrown)].map((each) => each.catch(ignore)));
  }

  stackTrace({ startFrame = 0, levels }: Arguments<'stackTrace'>): Body<'stackTrace'> {
    const end = levels ? startFrame + levels : Infinity;
    const frames = this.#shown.callFrames.slice(0, end).map((frame) => this.#show(frame, isTopLevel(frame)));
    for (const { description = 'async', callFrames } of asyncStacksOf(this.#shown)) {
      frames.push({ name: description, line: 0, column: 0, presentationHint: 'label' });
      frames.push(...callFrames.map((frame) => this.#show({ ...frame, location: frame }, false)));
    }
    return { stackFrames: frames.map((frame, id) => ({ ...frame, id })).slice(startFrame, end) };
  }

  #show(
    { functionName, location }: Pick<CallFrame, 'functionName' | 'location'>,
    isTop: boolean,
  ): Omit<DebugProtocol.StackFrame, 'id'> {
    const { path, name, line, column, isGenerated } = this.#scripts.placeOf(location);
    return {
      name: functionName || (path && isTop ? '<module>' : '<anonymous>'),
      source: { path, name },
      line: line + 1,
      column: column + 1,
      presentationHint: isGenerated ? 'subtle' : undefined,
    };
  }
}

function asyncStacksOf({ asyncStackTrace }: Stack): Protocol.Runtime.StackTrace[] {
  const stacks: Protocol.Runtime.StackTrace[] = [];
  for (let stack = asyncStackTrace; stack; stack = stack.parent) stacks.push(stack);
  return stacks;
}
