import { messageOf, type NoticeFacts, type RecordRequest } from 'debugmcp-plugin-api';
import { parseClassFile, type ClassFile } from '../class-file.ts';
import { remember } from '../lazy.ts';
import { OP } from '../mirrors/bytecode.ts';
import { OBJECT, packageOf, parametersOf, shortName, signatureOf } from '../mirrors/type-names.ts';
import { load } from '../rewriter/assembler.ts';
import { ClassEditor, Insertions } from '../rewriter/class-editor.ts';
import { MethodBody } from '../rewriter/method-body.ts';
import { readSource, sourceKey } from '../sources/source-text.ts';
import { MethodProbes, PROBE, type Detail, type Ids, type Origin, type Table } from './probes.ts';
import { SourceLines } from './source-lines.ts';

export interface Rewritten {
  /** Absent if the class stays as it is. */
  bytes?: Buffer;
  /** Of a class that is recorded. */
  path?: string;
  functions: Table[];
  notices: NoticeFacts[];
}

/** Methods of libraries whose calls the agent hears of, by class. */
export const HOOKS: Record<string, RegExp> = {
  'org.junit.runner.notification.RunNotifier': /^fireTest(Started|Failure|AssumptionFailed|Ignored|Finished)$/,
  'org.junit.platform.launcher.core.ExecutionListenerAdapter': /^execution(Started|Skipped|Finished)$/,
  'com.sun.tools.javac.jvm.Gen': /^genClass$/,
};

/** Above the identities that the agent gives to objects. */
const FIRST_CLASS_IDENTITY = 2_000_000_000;
const DETAILS: [Detail, string?][] = [['values'], ['lines', 'has no values'], ['calls', 'has no lines']];

/** Rewrites the classes of one JVM. */
export class ClassRewriter implements Ids {
  readonly #find: (key: string) => Promise<string | undefined>;
  readonly #include: RegExp[];
  readonly #exclude: RegExp[];
  readonly #counts = { function: 0, statement: 0 };
  readonly #classes = new Map<string, number>();
  readonly #files = new Map<string, Pick<Origin, 'file' | 'source'>>();

  /** `find` gives the user's source file at a place such as `shop/Cart.java`. */
  constructor(
    patterns: Pick<RecordRequest, 'include' | 'exclude'>,
    find: (key: string) => Promise<string | undefined>,
  ) {
    this.#find = find;
    this.#include = patterns.include.map((each) => new RegExp(each));
    this.#exclude = patterns.exclude.map((each) => new RegExp(each));
  }

  next(kind: 'function' | 'statement'): number {
    return ++this.#counts[kind];
  }

  ofClass(name: string): number {
    return remember(this.#classes, name, () => FIRST_CLASS_IDENTITY + this.#classes.size);
  }

  /** `location` is the jar or the folder that the class comes from. */
  async rewrite(bytes: Buffer, location: string): Promise<Rewritten> {
    const file = parseClassFile(bytes);
    const unchanged = { functions: [], notices: [] };
    if (!file) return unchanged;
    if (Object.hasOwn(HOOKS, file.name)) return { ...unchanged, bytes: withHooks(file) };
    const key = sourceKey(packageOf(file.name), file.sourceFile ?? `${shortName(file.name).replace(/\$.*/, '')}.java`);
    const own = await this.#find(key);
    const path = own ?? `${location.replace(/\/$/, '')}/${key}`;
    const matches = (pattern: RegExp): boolean => pattern.test(path.replaceAll('\\', '/'));
    const isIncluded = this.#include.some(matches);
    if (!(own || isIncluded) || this.#exclude.some(matches)) return unchanged;
    try {
      return this.#record(file, path, isIncluded);
    } catch (error) {
      return { functions: [], notices: [{ path, reason: `${file.name} ran unrecorded, as ${messageOf(error)}` }] };
    }
  }

  #record(file: ClassFile, path: string, isIncluded: boolean): Rewritten {
    const all = file.methods.filter((each) => each.code && !each.isGenerated).map((each) => new MethodBody(file, each));
    const bodies = all.filter(({ lines }) => lines.length > 0);
    const hasNames = all.some(({ variables }) => variables.length > 0);
    const known = remember(this.#files, path, () => ({
      file: this.#files.size + 1,
      source: new SourceLines(readSource(path) ?? ''),
    }));
    const makesThreads = file.pool.classNames.some((name) => /Thread(\$Builder.*)?$/.test(name));
    const origin = { ...known, path, hasNames, isIncluded, makesThreads };
    const editor = new ClassEditor(file);
    const [functions, notices]: [Table[], NoticeFacts[]] = [[], []];
    const advice = 'Compile with javac -g.';
    if (bodies.length === 0 && all.length > 0) notices.push({ path, reason: 'it has no line numbers', advice });
    else if (!hasNames && bodies.some(({ maxLocals }) => maxLocals > 1))
      notices.push({ reason: 'Variables have no names, and are shown as arg0 or local1', advice });

    for (const body of bodies) {
      let cause = '';
      const fitting = DETAILS.find(([detail]) => {
        try {
          const probes = new MethodProbes(body, editor.pool, this, origin, detail);
          editor.insert(body, probes.insertions);
          return functions.push(probes.describe());
        } catch (error) {
          if (!(error instanceof RangeError)) throw error;
          cause = error.message;
          return false;
        }
      });
      const loss = fitting ? fitting[1] : 'ran unrecorded';
      if (loss) notices.push({ path, reason: `${shortName(file.name)}.${body.method.name} ${loss}, as ${cause}` });
    }
    return { bytes: functions.length > 0 ? editor.toBuffer() : undefined, path, functions, notices };
  }
}

/** Each hook gets the method's name, its object, and its first two arguments. */
function withHooks(file: ClassFile): Buffer {
  const editor = new ClassEditor(file);
  for (const method of file.methods.filter(({ name, code }) => code && HOOKS[file.name]?.test(name))) {
    const count = parametersOf(method.signature).length;
    const insertions = new Insertions();
    insertions.extraStack = 4;
    insertions.prologue = [
      ...editor.pool.string(method.name),
      ...[0, 1, 2].flatMap((slot) => (slot <= count ? load(OBJECT, slot) : OP.aconstNull)),
      ...editor.pool.member(OP.invokestatic, PROBE, 'hook', `(Ljava/lang/String;${signatureOf(OBJECT).repeat(3)})V`),
    ];
    editor.insert(new MethodBody(file, method), insertions);
  }
  return editor.toBuffer();
}
