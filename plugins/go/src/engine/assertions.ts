import type { Delve } from '../delve/client.ts';
import { PREVIEW } from '../values/preview.ts';
import { readText, scopeOf, type Trap } from './failures.ts';

/** Every way to fail a test ends in this call. */
const FAIL = 'testing.(*common).Fail';
const WITH_MESSAGE = ['Error', 'Errorf', 'Fatal', 'Fatalf'];
const MESSAGE_BYTES = 2048;

/** The traps that stop a test binary with these arguments at a failed assertion. */
export function assertionTraps(args: string[]): Trap[] {
  /** By goroutine. A verbose run keeps no log to read it from. */
  const messages = new Map<number, string | undefined>();
  const log: Trap = {
    functionName: 'testing.(*common).log',
    onHit: async (thread, delve) => void messages.set(thread.goroutineID, await readText(delve, scopeOf(thread), 's')),
  };
  const isVerbose = args.some((arg) => /^--?test\.v(=(?!false)|$)/.test(arg));
  const reporters = (isVerbose ? WITH_MESSAGE : []).map((name): Trap => ({
    functionName: `testing.(*common).${name}`,
    filter: 'fatal',
    arms: log,
    onHit: async () => undefined,
  }));

  const onHit: Trap['onHit'] = async (thread, delve) => {
    const { goroutineID } = thread;
    const { Locations } = await delve.call('Stacktrace', { Id: goroutineID, Depth: 8 });
    const callers = (Locations ?? []).slice(1).map((location) => location.function?.name ?? '');
    const origin = callers.find((caller) => !/^testing\.\(\*(common|T|F)\)\.(Error|Fatal|Fail)/.test(caller));
    // A test fails its parents too, and the runner fails one that panics, which stops by itself.
    if (callers[0] === FAIL || origin?.startsWith('testing.')) return undefined;
    // A test of test helpers fails a testing.T of its own making, which the runner never sees.
    if ((await readText(delve, scopeOf(thread), 'c.parent == nil')) === 'true') return undefined;
    // Testify's `require` reports with Errorf, and then calls FailNow.
    const hasMessage = /\.(Error|Fatal)/.test(callers.slice(0, 2).join());
    if (!hasMessage && (await readText(delve, scopeOf(thread), 'c.failed')) === 'true') return undefined;
    const description = hasMessage
      ? (messages.get(goroutineID)?.trim() ?? (await lastMessage(goroutineID, delve)))
      : undefined;
    return { exceptionId: 'Test failed', description, breakMode: 'unhandled' };
  };
  return [{ functionName: FAIL, filter: 'fatal', onHit }, ...reporters];
}

/** The end of the test's log. It is empty under `-test.v`, which prints each message at once. */
async function lastMessage(goroutine: number, delve: Delve): Promise<string | undefined> {
  const scope = { GoroutineID: goroutine, Frame: 0 };
  const length = Number(await readText(delve, scope, 'len(c.output)'));
  if (!length) return undefined;
  const tail = `string(c.output[${Math.max(0, length - MESSAGE_BYTES)}:])`;
  const { value } = await delve.evaluate(scope, tail, {
    ...PREVIEW,
    MaxStringLen: MESSAGE_BYTES,
    MaxArrayValues: MESSAGE_BYTES,
  });
  return value
    .split(/^ {4}\S[^\n]*?\.go:\d+: /m)
    .at(-1)
    ?.trim();
}
