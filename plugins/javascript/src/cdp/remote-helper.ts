import { randomUUID } from 'node:crypto';
import type { Protocol } from 'devtools-protocol';
import { helperCode, type Helper } from '../in-target/helper.ts';
import type { Viewer } from '../in-target/viewer.ts';
import { ignore, type Cdp } from './cdp.ts';
import { bindingOf, resultOf, runInTarget } from './evaluate.ts';

type RemoteObject = Protocol.Runtime.RemoteObject;
type CallArgument = Protocol.Runtime.CallArgument;

const INSTALL_URL = 'node:debugmcp-install';

/** The helper of `in-target/`, in one process or worker. */
export class RemoteHelper {
  /** An expression for it in the main context. It hangs on one of Node's bindings, where no program looks. */
  readonly expression = `${bindingOf('inspector')}['debugmcp ${randomUUID()}']`;
  readonly #cdp: Cdp;
  readonly #byContext = new Map<number, Promise<string>>();
  #main: Promise<string> | undefined;
  #mainContextId: number | undefined;
  #hidesUnavailable = false;
  #marksUnavailable = false;

  constructor(cdp: Cdp) {
    this.#cdp = cdp;
    cdp.on('Debugger.scriptParsed', ({ url, executionContextId }) => {
      if (url === INSTALL_URL) this.#mainContextId = executionContextId;
    });
    cdp.on('resuming', () => this.#markUnavailable(false));
  }

  /** Known once it is installed. */
  get mainContextId(): number | undefined {
    return this.#mainContextId;
  }

  /** Fails in a target that waits for a debugger before Node has set itself up. It can be tried again. */
  install(): Promise<string> {
    return (this.#main ??= this.#installMain().catch((error: unknown) => {
      this.#main = undefined;
      throw error;
    }));
  }

  /** Takes it out of a program that runs on. */
  remove(): void {
    this.#markUnavailable(false);
    if (this.#main) runInTarget(this.#cdp, `${this.expression}.dispose(), delete ${this.expression}`).catch(ignore);
  }

  /** Calls it in the main context, paused or not. */
  async run<Method extends Exclude<keyof Helper, 'held' | 'rules'>>(
    method: Method,
    ...args: Parameters<Helper[Method]>
  ): Promise<ReturnType<Helper[Method]>> {
    await this.install();
    const code = `${this.expression}.${method}(${JSON.stringify(args).slice(1, -1)})`;
    return (await runInTarget(this.#cdp, code)).value as ReturnType<Helper[Method]>;
  }

  /** V8 passes an object only to a function that was reached from the same context. */
  async idIn(contextId: number | undefined): Promise<string> {
    const main = await this.install();
    if (!contextId || contextId === this.#mainContextId) return main;
    const found = this.#byContext.get(contextId) ?? runInTarget(this.#cdp, helperCode(false), { contextId }).then(idOf);
    this.#byContext.set(contextId, found);
    return found;
  }

  /**
   * Call before reading variables. On Node 20, V8's copies of the scopes say `undefined` for a variable that has no
   * value, and this returns true: until the program resumes, an evaluation tells the two apart. The flag cannot stay
   * on, as V8 would refuse the program's code caches.
   */
  async beforeReading(): Promise<boolean> {
    await this.install();
    this.#markUnavailable(this.#hidesUnavailable);
    return this.#hidesUnavailable;
  }

  #markUnavailable(isOn: boolean): void {
    if (isOn === this.#marksUnavailable) return;
    this.#marksUnavailable = isOn;
    runInTarget(this.#cdp, `${this.expression}.markUnavailable(${isOn})`).catch(ignore);
  }

  async #installMain(): Promise<string> {
    const [helper, version] = await Promise.all([
      runInTarget(this.#cdp, `${this.expression} = ${helperCode(true)}\n//# sourceURL=${INSTALL_URL}`, {}),
      runInTarget(this.#cdp, 'process.versions.v8'),
    ]);
    this.#hidesUnavailable = String(version.value).startsWith('11.3.');
    return idOf(helper);
  }
}

/** Calls a method of a helper or a viewer, while paused. A spread of the arguments would run the program's iterator. */
export async function invoke(
  cdp: Cdp,
  objectId: string,
  method: keyof Helper | keyof Viewer,
  args: CallArgument[] = [],
  more: Pick<Protocol.Runtime.CallFunctionOnRequest, 'returnByValue' | 'objectGroup'> = { returnByValue: true },
): Promise<RemoteObject> {
  const functionDeclaration = `function () { return this.${method}.apply(this, arguments); }`;
  return resultOf(
    await cdp.send('Runtime.callFunctionOn', { objectId, functionDeclaration, arguments: args, ...more }),
  );
}

export function argumentFor({ objectId, unserializableValue, value }: RemoteObject): CallArgument {
  return objectId ? { objectId } : unserializableValue ? { unserializableValue } : { value };
}

function idOf({ objectId = '' }: RemoteObject): string {
  return objectId;
}
