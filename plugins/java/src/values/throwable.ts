import { isDebugError } from 'debugmcp-plugin-api';
import type { Caller } from '../mirrors/calls.ts';
import type { Vm } from '../mirrors/vm.ts';
import type { JavaObject } from '../wire/value.ts';
import { causeOf, clipped, knownMessage } from './messages.ts';
import { isWorthShowing, preview } from './preview.ts';

export interface ThrowableText {
  typeName: string;
  /** Followed by its causes. */
  message: string;
}

interface Options {
  /** Only for the exception of an explicit expression. Without it, no code runs. */
  call?: Caller;
  /** An expression for the exception, if there is one. */
  expression?: string;
}

const MAX_CAUSES = 4;
const MAX_MESSAGE = 300;
const MAX_ONLY_MESSAGE = 1000;
const FIELD_ROOM = 120;

export async function describeThrowable(vm: Vm, exception: JavaObject, options: Options = {}): Promise<ThrowableText> {
  const chain = [exception];
  for (const link of chain) {
    const cause = await causeOf(vm, link);
    if (cause && chain.length <= MAX_CAUSES && chain.every(({ id }) => id !== cause.id)) chain.push(cause);
  }
  const limit = chain.length > 1 ? MAX_MESSAGE : MAX_ONLY_MESSAGE;
  const lines: string[] = [];
  for (const [depth, link] of chain.entries()) {
    const message =
      (options.call && (await askedMessage(vm, link, options.call, limit))) ??
      (await knownMessage(vm, link, limit)) ??
      (await fieldsInstead(vm, link, limit, options.expression && options.expression + '.getCause()'.repeat(depth)));
    const { name } = await vm.heap.typeOf(link);
    // A wrapper's message is often its cause's text.
    const repeated = name === 'java.lang.AssertionError' ? message : `${name}: ${message}`;
    if (message && lines.at(-1)?.endsWith(repeated)) continue;
    if (depth > 0) lines.push(`Caused by: ${name}${message && `: ${message}`}`);
    else lines.push(message || (chain.length > 1 ? '(no message)' : ''));
  }
  return { typeName: (await vm.heap.typeOf(exception)).name, message: lines.join('\n') };
}

async function fieldsInstead(vm: Vm, exception: JavaObject, limit: number, expression?: string): Promise<string> {
  const { all } = await vm.heap.fields(exception);
  const parts: string[] = [];
  for (const { field, value } of all.filter(isWorthShowing)) {
    const isFull = parts.join().length > limit;
    parts.push(isFull ? '…' : `${field.name}=${(await preview(vm, value, FIELD_ROOM)).text}`);
    if (isFull) break;
  }
  const note = expression ? `for its message, evaluate ${expression}.getMessage()` : 'getMessage() was not called';
  return `{${parts.join(', ')}} (${note})`;
}

async function askedMessage(vm: Vm, exception: JavaObject, call: Caller, limit: number): Promise<string | undefined> {
  const method = await (await vm.heap.typeOf(exception)).method('getMessage');
  if (method.owner.name === 'java.lang.Throwable') return undefined;
  try {
    const message = await call({ method, target: exception });
    return message.type === 'object' ? await clipped(vm, message, limit) : '';
  } catch (error) {
    if (isDebugError(error, 'engine_lost')) throw error;
    return undefined;
  }
}
