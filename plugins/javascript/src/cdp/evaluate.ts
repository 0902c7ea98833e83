import type { Protocol } from 'devtools-protocol';
import type { Cdp } from './cdp.ts';

type RemoteObject = Protocol.Runtime.RemoteObject;

/** Runs code of ours in the target, paused or not. It has `require`, and stops at no breakpoint. */
export async function runInTarget(
  cdp: Cdp,
  expression: string,
  more: Omit<Protocol.Runtime.EvaluateRequest, 'expression'> = { returnByValue: true },
): Promise<RemoteObject> {
  const quietly = { includeCommandLineAPI: true, disableBreaks: true, silent: true };
  return resultOf(await cdp.send('Runtime.evaluate', { expression, ...quietly, ...more }));
}

/** Throws what the code threw, without its stack. */
export function resultOf({ result, exceptionDetails }: Protocol.Runtime.EvaluateResponse): RemoteObject {
  if (exceptionDetails) throw new Error(summaryOf(exceptionDetails.exception ?? result));
  return result;
}

export function summaryOf({ description, value }: RemoteObject): string {
  return (description ?? String(value)).replace(/\n\s+at .*/s, '');
}

/** An expression for one of Node's bindings, without the warning that `--pending-deprecation` would print. */
export function bindingOf(name: string): string {
  return `((isMuted) => {
    if (!isMuted) process.noDeprecation = true;
    try { return process.binding('${name}'); } finally { if (!isMuted) delete process.noDeprecation; }
  })(process.noDeprecation)`;
}

/** One of an object's own properties or internal slots. */
export async function readProperty(cdp: Cdp, id: string | undefined, name: string): Promise<string | undefined> {
  const found = await cdp.send('Runtime.getProperties', { objectId: id ?? '', ownProperties: true });
  return [...found.result, ...(found.internalProperties ?? [])].find((each) => each.name === name)?.value?.objectId;
}

/** The innermost scope that a function has captured. */
export async function readScope(cdp: Cdp, functionId: string | undefined): Promise<string | undefined> {
  return readProperty(cdp, await readProperty(cdp, functionId, '[[Scopes]]'), '0');
}
