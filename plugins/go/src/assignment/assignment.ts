import { DebugError, isDebugError } from 'debugmcp-plugin-api';
import { ESCAPED, Kind, RESULT, type Scope, type Value } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';
import type { Frame } from '../engine/goroutines.ts';
import { GO_SYNTAX, readMemory } from '../engine/machine.ts';
import { linesOf } from '../source-lines.ts';
import { PREVIEW } from '../values/preview.ts';
import { byAddress } from '../values/loaded.ts';
import { judgeWrite, type Reload, type Span } from './copies.ts';
import { parseFunction } from './function-code.ts';
import { writeRegister } from './registers.ts';

const FIELDS = { ...PREVIEW, MaxVariableRecurse: 0, MaxStructFields: -1 };
const FIRST_NAME = /([\p{L}_][\p{L}\p{N}_]*)(?:\.([\p{L}_][\p{L}\p{N}_]*))?/u;

/** Calls `write` only if the program will see the new value, and brings the registers that hold it up to date. */
export async function assignVisibly<T>(
  delve: Delve,
  expression: string,
  frame: Frame,
  write: () => Promise<T>,
): Promise<T> {
  const reloads = await reloadsFor(delve, expression.trim(), frame);
  const result = await write();
  // A write that calls a function may have moved the stack.
  const address = reloads.length > 0 ? Number((await delve.evaluate(frame.scope, expression, FIELDS)).addr) : 0;
  const place = { goroutine: frame.scope.GoroutineID, pc: Number(frame.location.pc) };
  for (const { register, offset, width } of reloads) {
    await writeRegister(delve, place, register, await readMemory(delve, address + offset, width));
  }
  return result;
}

async function reloadsFor(delve: Delve, expression: string, { scope, location }: Frame): Promise<Reload[]> {
  const target = await delve.evaluate(scope, expression, FIELDS);
  const root = await rootOf(delve, expression, scope);
  // What is not a place is for Delve to refuse.
  if (target.addr === 0) return [];
  const pc = Number(location.pc);
  const range = { StartPC: pc, EndPC: 0, Flavour: GO_SYNTAX };
  const code = parseFunction((await delve.call('Disassemble', { Scope: scope, ...range })).Disassemble ?? []);
  const at = code.find((each) => each.pc === pc);
  const isOptimized = location.function?.optimized === true;
  const targetSpan = await spanOf(delve, target, scope);
  const rootSpan = root && !(root.value.flags & ESCAPED) ? await spanOf(delve, root.value, scope) : undefined;
  const isInRoot = rootSpan && targetSpan && contains(rootSpan, targetSpan);
  if (isOptimized && (!targetSpan || (isInRoot && !root?.isGlobal))) {
    const cause = `${expression} was not set: optimised code may keep copies of it, or have worked out what follows from it`;
    throw new DebugError('unsupported', cause, 'Build the program with -gcflags="all=-N -l".');
  }
  // On entry, an argument is still in its register, which Delve does write.
  if (!targetSpan && location.line === code[0]?.line) return [];
  if (!targetSpan || !at) throw unseen(expression, location.line);

  const stackPointer = await stackPointerOf(delve, scope);
  const fields =
    root?.value.kind === Kind.struct && isInRoot && targetSpan.size < rootSpan.size ? root.value.children : [];
  const ownField = fields.findLast(({ addr }) => Number(addr) <= targetSpan.address);
  const verdict = judgeWrite({
    code,
    at,
    source: root && linesOf(location.file),
    stackPointer: stackPointer.value,
    target: targetSpan,
    root: root ? rootSpan : targetSpan,
    isOptimized,
    naming: {
      root: root?.name ?? expression,
      expression,
      otherFields: fields.filter((field) => field !== ownField).map(({ name }) => name),
      isResult: ((root?.value.flags ?? 0) & RESULT) !== 0,
      isGlobal: root?.isGlobal ?? false,
    },
  });
  if ('unseenAt' in verdict) throw unseen(expression, verdict.unseenAt);
  if (verdict.reloads.length === 0) return [];
  const { Threads } = (await delve.call('State', { NonBlocking: true })).State;
  const isOnThread = Threads?.some((each) => each.goroutineID === scope.GoroutineID && Number(each.pc) === pc);
  if (!isOnThread || scope.Frame > 0 || !stackPointer.isAmd64) throw unseen(expression, location.line);
  return verdict.reloads;
}

function unseen(expression: string, line: number): DebugError {
  return new DebugError(
    'unsupported',
    `${expression} was not set: Go compiled line ${line} to use the value that it already has, and would not read the new one`,
    'Set it after the next function call, or stop earlier and set what it is computed from.',
  );
}

/** The variable that an expression begins with. None if it begins with a cast. */
async function rootOf(
  delve: Delve,
  expression: string,
  scope: Scope,
): Promise<{ name: string; value: Value; isGlobal: boolean } | undefined> {
  const [qualified = '', first = '', second] = FIRST_NAME.exec(expression) ?? [];
  const read = (name: string): Promise<Value | undefined> =>
    delve
      .evaluate(scope, name, FIELDS)
      .catch((error: unknown) => (isDebugError(error) ? Promise.reject(error) : undefined));
  const own = await read(first);
  if (own)
    return {
      name: first,
      value: own,
      isGlobal: own.LocationExpr.includes('DW_OP_addr'),
    };
  const imported = second === undefined ? undefined : await read(qualified);
  return imported && second ? { name: second, value: imported, isGlobal: true } : undefined;
}

/** Nothing for a value in registers. Delve tells no sizes, but it does tell where an array's second item is. */
async function spanOf(delve: Delve, { addr, type }: Value, scope: Scope): Promise<Span | undefined> {
  if (typeof addr === 'string') return undefined;
  const second = await delve.evaluate(scope, `(${byAddress({ type: `[2]${type}`, addr })})[1]`, FIELDS);
  return { address: addr, size: Number(second.addr) - addr };
}

async function stackPointerOf(delve: Delve, scope: Scope): Promise<{ value: number; isAmd64: boolean }> {
  const amd64 = await delve.evaluate(scope, 'RSP', FIELDS).catch(() => undefined);
  return { value: Number((amd64 ?? (await delve.evaluate(scope, 'SP', FIELDS))).value), isAmd64: amd64 !== undefined };
}

function contains(outer: Span, inner: Span): boolean {
  return outer.address <= inner.address && inner.address < outer.address + outer.size;
}
