import type { AnyNode } from 'acorn';
import type { Protocol } from 'devtools-protocol';
import { breakLocations, removeV8Breakpoints, trapFunction } from '../breakpoints/v8-breakpoints.ts';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import { forEachChild, isFunction } from '../recorder/rewrite/nodes.ts';
import { classify } from '../scripts/paths.ts';
import type { Scripts } from '../scripts/scripts.ts';
import type { Pause } from './pause.ts';

type Location = Protocol.Debugger.Location;

/** A `yield*` passes a value on, so the nearest caller may not be the one that takes it. */
const CALLERS = 3;

/**
 * V8's step over a `yield` ends when the generator is resumed, which may be never. So the code that takes the value
 * gets breakpoints, and the step ends there.
 */
export class ConsumerTraps {
  readonly #cdp: Cdp;
  readonly #scripts: Scripts;
  /** By V8's id, the greatest depth at which a hit is the consumer's. */
  readonly #traps = new Map<string, number>();

  constructor(cdp: Cdp, scripts: Scripts) {
    this.#cdp = cdp;
    this.#scripts = scripts;
  }

  async arm(from: Pause): Promise<void> {
    const frame = from.frame();
    if (!(await this.#scripts.sourceOf(frame.location.scriptId))?.includes('yield')) return;
    const { namesIn } = await import('../expressions/script-places.ts');
    const { owner, ancestors } = (await namesIn(this.#scripts, frame)).place;
    const statement = ancestors.findLast(({ type }) => /Statement$|^VariableDeclaration$/.test(type));
    if (!owner?.generator || !statement || statement.type === 'BlockStatement' || !yields(statement)) return;
    const callers = from.userFrames.filter((each) => each !== frame).slice(0, CALLERS);
    for (const caller of callers) {
      const depth = from.depth - from.event.callFrames.indexOf(caller);
      for (const id of await trapFunction(this.#cdp, caller, () => true)) this.#traps.set(id, depth);
    }
    if (!owner.async || callers.length > 0) return;
    const isUsers = (location: Location): boolean => classify(this.#scripts.placeOf(location)) === 'user';
    const awaiting = from.asyncStacks.flatMap(({ callFrames }) => callFrames).filter(isUsers);
    for (const each of awaiting.slice(0, CALLERS)) await this.#trapAfter(each);
  }

  isHit({ event, depth }: Pause): boolean {
    return event.hitBreakpoints?.some((id) => depth <= (this.#traps.get(id) ?? 0)) ?? false;
  }

  async forget(): Promise<void> {
    const ids = [...this.#traps.keys()];
    this.#traps.clear();
    await removeV8Breakpoints(this.#cdp, ids);
  }

  async #trapAfter({ scriptId, lineNumber, columnNumber }: Location): Promise<void> {
    const start = { scriptId, lineNumber, columnNumber };
    for (const location of await breakLocations(this.#cdp, { start, restrictToFunction: true })) {
      const trap = await this.#cdp.send('Debugger.setBreakpoint', { location }).catch(ignore);
      if (trap) this.#traps.set(trap.breakpointId, Infinity);
    }
  }
}

/** Whether the statement itself does, and not one inside it. */
function yields(node: AnyNode): boolean {
  let found = node.type === 'YieldExpression';
  forEachChild(node, (child) => {
    found ||= !isFunction(child) && !child.type.endsWith('Statement') && yields(child);
  });
  return found;
}
