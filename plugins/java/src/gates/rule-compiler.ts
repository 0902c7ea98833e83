import type { Rule } from 'debugmcp-plugin-api';
import { unboxedType } from '../expressions/conversions.ts';
import { parseExpression } from '../expressions/parse.ts';
import { OP } from '../mirrors/bytecode.ts';
import { OBJECT, signatureOf, STRING } from '../mirrors/type-names.ts';
import { kindOf, KINDS, load } from '../rewriter/assembler.ts';
import { isPrimitiveType } from '../wire/value.ts';
import { COMPARISONS, NEW, type Code, type Label } from './code.ts';
import { ExpressionCompiler, type Compiled, type Scope } from './expression-compiler.ts';
import { LOGGED_LENGTH, type Ledger } from './ledger.ts';
import { GATE } from './placement.ts';
import { unlessMuted } from './runtime.ts';
import { append, BUILDER, newBuilder } from './writes.ts';

interface CompiledRule extends Pick<ExpressionCompiler, 'hasCalls' | 'callsProgram'> {
  write: (code: Code) => void;
}

type Labels = [Label, Label, Label, Label, Label, Label, Label];

const [PASSES, HITS] = [0, 1];
const BUFFER = 'java.lang.StringBuffer';
/** In characters. */
const FULL = 256 * 1024;

/** The body of a gate that applies a rule. It throws if any of the rule's expressions needs the evaluator. */
export async function compileRule(rule: Rule, scope: Scope, ledger: Ledger): Promise<CompiledRule> {
  const { key, condition, hitCondition, earlierHits, ignoresErrors } = rule;
  const compiler = new ExpressionCompiler(scope);
  const test = condition ? compiler.convert(await compiler.compile(parseExpression(condition)), 'boolean') : undefined;
  const values: Compiled[] = [];
  for (const source of rule.logged ?? []) values.push(await compiler.compile(parseExpression(source)));
  const writers: ((code: Code) => unknown)[] = [];
  for (const value of values) writers.push(await writerOf(value, compiler));
  const types = values.map(({ type }) => type.name);
  const { runtime, call, gate } = scope;
  const { counts, log, layout } = await ledger.open(key, types, runtime, call);
  if (compiler.hasCalls) await runtime.expectCalls(call);

  // A thread that has stepped stays interpreted, where calls are slow. So a false pass makes none.
  const write = (code: Code): void => {
    const [begin, passed, failed, unlogged, handed, unlock, end] = Array.from(
      { length: 7 },
      (): Label => ({}),
    ) as Labels;
    const array = load(OBJECT, gate.free);
    /** Leaves the new count. */
    const count = (which: number, change: number = NEW.add): Code => {
      counts(code).put(OP.dup, load(OBJECT, gate.free, OP.istore), OP.monitorenter);
      const add = [code.pool.int(which), OP.dup + 3, OP.iaload + 1, NEW.lconst0 + 1, change + 1];
      return code.guard(unlock, () => code.put(array, ...add, OP.dup2X2, OP.iastore + 1)).put(array, NEW.monitorexit);
    };
    const busy = (): Code => code.use(OP.getstatic, `${GATE}.busy:Ljava/lang/ThreadLocal;`);
    const setBusy = (isBusy: boolean): Code =>
      compiler.hasCalls
        ? busy()
            .put(isBusy ? OP.dup : OP.aconstNull)
            .call('java.lang.ThreadLocal.set(Ljava/lang/Object;)V')
        : code;
    const trap = (name: string): Code => setBusy(false).use(OP.invokestatic, `${GATE}.${name}()V`).put(OP.return);

    unlessMuted(code);
    busy().jump(OP.ifnull, begin);
    busy().call('java.lang.ThreadLocal.get()Ljava/lang/Object;').jump(OP.ifnonnull, end).mark(begin);
    setBusy(true);
    if (test) code.guard(failed, () => test(code)).jump(OP.ifeq, passed);
    count(HITS);
    if (hitCondition) {
      const { operator, count: wanted } = hitCondition;
      code
        .long(BigInt(earlierHits))
        .put(NEW.add + 1)
        .long(BigInt(wanted));
      if (operator === '%') code.put(NEW.rem + 1, NEW.lconst0);
      code.put(NEW.lcmp).jump(OP.ifeq + (Math.max(COMPARISONS.indexOf(operator), 0) ^ 1), passed);
    } else code.put(NEW.pop2);
    if (rule.logged) {
      code.guard(unlogged, () => {
        append(newBuilder(code).put(code.pool.string(`${layout},`)), STRING);
        for (const writer of writers) writer(code);
      });
      writeLog(code, log, gate.free).jump(OP.goto, passed).mark(unlogged).put(NEW.pop);
      count(HITS, NEW.sub).put(NEW.pop2).jump(OP.goto, handed);
    } else {
      count(PASSES).put(NEW.pop2);
      trap('stop');
    }
    if (test)
      code
        .mark(failed)
        .put(NEW.pop)
        .jump(OP.goto, ignoresErrors ? passed : handed);
    code.mark(handed);
    trap('handOver').mark(passed);
    count(PASSES).put(NEW.pop2);
    setBusy(false).mark(end).put(OP.return);
    // The JIT takes only a method whose every way out frees its locks.
    code.mark(unlock).put(array, NEW.monitorexit, OP.athrow);
  };
  return { write, hasCalls: compiler.hasCalls, callsProgram: compiler.callsProgram };
}

/** Takes a builder with one hit. The buffer's lock keeps other threads out while it is drained. */
function writeLog(code: Code, log: (code: Code) => Code, slot: number): Code {
  const [hasRoom, failed, end]: [Label, Label, Label] = [{}, {}, {}];
  const buffer = load(OBJECT, slot);
  log(code).put(OP.dup, load(OBJECT, slot, OP.istore), OP.monitorenter);
  code.guard(failed, () => {
    code.put(buffer, OP.swap).call(`${BUFFER}.append(Ljava/lang/CharSequence;)${signatureOf(BUFFER)}`);
    code
      .call(`${BUFFER}.length()I`)
      .put(code.pool.int(FULL))
      .jump(NEW.icmpeq + COMPARISONS.indexOf('<'), hasRoom);
    code.use(OP.invokestatic, `${GATE}.drain()V`).put(buffer, code.pool.int(1)).call(`${BUFFER}.setLength(I)V`);
  });
  code.mark(hasRoom).jump(OP.goto, end).mark(failed).put(NEW.pop);
  return code.mark(end).put(buffer, NEW.monitorexit);
}

/** Appends a value as the ledger reads it. Any other object is shown by the evaluator, from its fields. */
async function writerOf(
  { type: { name, isBound }, write }: Compiled,
  compiler: ExpressionCompiler,
): Promise<(code: Code) => void> {
  const isEnum = !isPrimitiveType(name) && (await compiler.isSubtype(name, 'java.lang.Enum'));
  const isPlain = isPrimitiveType(name) || name === STRING || isEnum || (unboxedType(name) ?? 'char') !== 'char';
  if (!isPlain || isBound) throw new Error(`a ${name} is not logged by a gate`);
  return (code: Code): void => {
    const [isNull, end]: [Label, Label] = [{}, {}];
    const comma = (): Code => append(code.put(code.pool.int(0x2c)), 'char');
    write(code);
    if (isEnum || name === STRING) {
      code.put(OP.dup).jump(OP.ifnull, isNull);
      if (isEnum) code.cast('java.lang.Enum').call('java.lang.Enum.name()Ljava/lang/String;');
      else {
        // The builder and the text become the text and the builder, for its length, and then change back.
        append(
          code
            .cast(STRING)
            .put(OP.dup + 1)
            .call(`${STRING}.length()I`),
          'int',
        );
        comma()
          .put(OP.swap, code.pool.int(0), OP.swap, OP.dup + 1)
          .call(`${STRING}.length()I`);
        code.put(code.pool.int(LOGGED_LENGTH)).use(OP.invokestatic, 'java.lang.Math.min(II)I');
        code.call(`${BUILDER}.append(Ljava/lang/CharSequence;II)${signatureOf(BUILDER)}`).jump(OP.goto, end);
      }
    }
    append(code.mark(isNull), name === 'boolean' ? name : (KINDS[kindOf(name)] ?? OBJECT));
    comma().mark(end);
  };
}
