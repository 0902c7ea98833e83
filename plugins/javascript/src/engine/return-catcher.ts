import type { Protocol } from 'devtools-protocol';
import { isSameLocation, trapFunction, removeV8Breakpoints } from '../breakpoints/v8-breakpoints.ts';
import type { Cdp } from '../cdp/cdp.ts';

type CallFrame = Protocol.Debugger.CallFrame;

const GROUP = 'debugmcp-returned';

/** V8 shows a return value only on the `return` itself, which a step out runs past. So each one gets a breakpoint. */
export class ReturnCatcher {
  readonly #cdp: Cdp;
  #traps: string[] = [];
  /** The stack when the move began. */
  #frames: CallFrame[] = [];
  value: Protocol.Runtime.RemoteObject | undefined;

  constructor(cdp: Cdp) {
    this.#cdp = cdp;
  }

  /** Call before a move that may leave the innermost frame. Only a step out would not stop at its return. */
  async arm(frames: CallFrame[], isStepOut: boolean): Promise<void> {
    const [frame] = frames;
    this.#frames = frames;
    if (frame?.returnValue) await this.#keep(frame.returnValue);
    else if (frame && isStepOut) this.#traps = await trapFunction(this.#cdp, frame, ({ type }) => type === 'return');
  }

  async onPause({ hitBreakpoints = [], callFrames }: Protocol.Debugger.PausedEvent): Promise<void> {
    const returned = callFrames[0]?.returnValue;
    const isOurs = callFrames.length === this.#frames.length && hitBreakpoints.some((id) => this.#traps.includes(id));
    if (isOurs && returned)
      await Promise.all([this.#keep(returned), removeV8Breakpoints(this.#cdp, this.#traps.splice(0))]);
  }

  /** The scope that holds the exception that left the function, if the move has ended in a `catch` that the caller was not in before. */
  catchScopeAt([frame, ...callers]: CallFrame[]): Protocol.Debugger.Scope | undefined {
    const before = this.#frames[this.#frames.length - callers.length - 1];
    if (!frame?.functionLocation || !before?.functionLocation || before === this.#frames[0]) return undefined;
    const catchesOf = ({ scopeChain }: CallFrame): Protocol.Debugger.Scope[] =>
      scopeChain.filter(({ type }) => type === 'catch');
    const [entered] = catchesOf(frame);
    const isNew =
      isSameLocation(frame.functionLocation, before.functionLocation) &&
      catchesOf(frame).length > catchesOf(before).length;
    return isNew ? entered : undefined;
  }

  async forget(): Promise<void> {
    this.#frames = [];
    const isHeld = this.value?.objectId !== undefined;
    this.value = undefined;
    await Promise.all([
      removeV8Breakpoints(this.#cdp, this.#traps.splice(0)),
      isHeld && this.#cdp.send('Runtime.releaseObjectGroup', { objectGroup: GROUP }),
    ]);
  }

  /** An object's id dies with the pause, unless it is moved to a group of our own. */
  async #keep(returned: Protocol.Runtime.RemoteObject): Promise<void> {
    const { objectId } = returned;
    const functionDeclaration = 'function () { "use strict"; return this; }';
    this.value = objectId
      ? (await this.#cdp.send('Runtime.callFunctionOn', { objectId, functionDeclaration, objectGroup: GROUP })).result
      : returned;
  }
}
