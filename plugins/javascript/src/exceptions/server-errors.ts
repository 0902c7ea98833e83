import type { Protocol } from 'devtools-protocol';
import { removeV8Breakpoints } from '../breakpoints/v8-breakpoints.ts';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import { bindingOf, runInTarget } from '../cdp/evaluate.ts';
import type { Pause } from '../engine/pause.ts';

type RemoteObject = Protocol.Runtime.RemoteObject;

/** The lines of two functions in Node's HTTP server, which need not be loaded yet. */
const FIND_LINES = `((source) => ['parserOnIncoming', 'writeHead'].map(
  (name) => source.slice(0, source.indexOf('\\nfunction ' + name + '(') + 1).split('\\n').length - 1,
))(${bindingOf('natives')}._http_server)`;
const MAX_FRAMES = 12;

/** Breakpoints in Node's HTTP server, which every framework goes through: at its first request, and at each 500. */
export class ServerTraps {
  readonly #cdp: Cdp;
  #installing: Promise<void> | undefined;
  #atRequest: string | undefined;
  #atFailure: string | undefined;

  constructor(cdp: Cdp) {
    this.#cdp = cdp;
  }

  install(): Promise<void> {
    return (this.#installing ??= this.#install().catch(ignore));
  }

  async kindOf({ event: { hitBreakpoints = [] } }: Pause): Promise<'firstRequest' | 'failure' | undefined> {
    if (this.#atFailure && hitBreakpoints.includes(this.#atFailure)) return 'failure';
    if (!this.#atRequest || !hitBreakpoints.includes(this.#atRequest)) return undefined;
    await removeV8Breakpoints(this.#cdp, [this.#atRequest]);
    return 'firstRequest';
  }

  /** The errors that the code which sends the 500 has at hand, innermost first. */
  async errorsAt({ event }: Pause): Promise<RemoteObject[]> {
    const scopes = event.callFrames
      .slice(1, MAX_FRAMES)
      .flatMap(({ scopeChain }) => scopeChain.slice(0, scopeChain.findIndex(({ type }) => type === 'local') + 1));
    const lists = await Promise.all(
      scopes.map(({ object: { objectId = '' } }) =>
        this.#cdp.send('Runtime.getProperties', { objectId, ownProperties: true }),
      ),
    );
    return lists.flatMap(({ result }) => result.flatMap(({ value }) => (value?.subtype === 'error' ? value : [])));
  }

  async #install(): Promise<void> {
    const [request, head] = (await runInTarget(this.#cdp, FIND_LINES)).value as number[];
    if (!request || !head) return;
    const trap = async (lineNumber: number, condition?: string): Promise<string> =>
      (await this.#cdp.send('Debugger.setBreakpointByUrl', { url: 'node:_http_server', lineNumber, condition }))
        .breakpointId;
    [this.#atRequest, this.#atFailure] = await Promise.all([trap(request), trap(head, 'statusCode === 500')]);
  }
}
