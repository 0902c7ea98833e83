import type { Protocol } from 'devtools-protocol';
import type { Cdp } from '../cdp/cdp.ts';
import type { Site } from '../rules/rewritten-file.ts';
import { positionOf } from '../scripts/lines.ts';
import type { Scripts } from '../scripts/scripts.ts';
import type { Pause } from './pause.ts';

/** What happened on the way through compiled-in code. */
export interface Passage {
  /** The sites that said to stop. */
  sites: Site[];
  /** It did not begin where a step would have ended. */
  isInterruption: boolean;
  hitBreakpoints: string[];
  nestedPauses: number;
}

/** A condition that is still running after so many requests to pause may never end. */
const MAX_NESTED_PAUSES = 30;

/** No stop is shown in compiled-in code, or in what that calls. It is moved on to the statement that follows. */
export class Detour {
  readonly #cdp: Cdp;
  readonly #scripts: Scripts;
  #passage: Passage | undefined;

  constructor(cdp: Cdp, scripts: Scripts) {
    this.#cdp = cdp;
    this.#scripts = scripts;
  }

  /** Says `moved`, or gives the passage that ends at this pause. `isMoving` says that a step or a pause is wanted. */
  async follow(pause: Pause, isHold: boolean, isMoving: boolean): Promise<Passage | 'moved' | undefined> {
    const { callFrames, hitBreakpoints = [] } = pause.event;
    const places = callFrames.map(({ location }) =>
      this.#scripts.get(location.scriptId)?.rewritten?.siteAt(positionOf(location)),
    );
    const depth = places.findLastIndex(Boolean);
    const place = places[depth];
    const known = this.#passage;
    if (!place || (known?.nestedPauses ?? 0) > MAX_NESTED_PAUSES) {
      this.#passage = undefined;
      if (known) pause.event.hitBreakpoints = [...known.hitBreakpoints, ...hitBreakpoints];
      return known;
    }
    const isCaused = isHold || hitBreakpoints.length > 0 || pause.thrown !== undefined || pause.has('Break on start');
    if ((pause.thrown || (depth > 0 && isCaused)) && !isMoving && !known)
      return this.#cdp.send('Debugger.resume').then(() => 'moved');

    const isInterruption = isCaused || place.isStop;
    const passage = (this.#passage ??= { sites: [], isInterruption, hitBreakpoints: [], nestedPauses: 0 });
    if (depth > 0) {
      passage.nestedPauses++;
      await this.#cdp.send('Debugger.stepOut');
      return 'moved';
    }
    passage.hitBreakpoints.push(...hitBreakpoints);
    if (place.isStop) passage.sites.push(place.site);
    const { scriptId, lineNumber, columnNumber = 0 } = pause.frame().location;
    const end = { lineNumber: place.end.line, columnNumber: place.end.column };
    // V8 would skip the `debugger` statement too, so only what follows it is left out.
    const skipList: Protocol.Debugger.LocationRange[] = place.isStop
      ? [{ scriptId, start: { lineNumber, columnNumber }, end }]
      : [];
    await this.#cdp.send('Debugger.stepOver', { skipList });
    return 'moved';
  }
}
