import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { isDebugError, type Context } from 'debugmcp-plugin-api';
import type { Debuggee } from '../debuggee.ts';
import { evaluationFailed, notAnExpression } from '../expressions/errors.ts';
import { lazy, remember } from '../lazy.ts';
import { refuseExit, type Caller } from '../mirrors/calls.ts';
import type { ClassType, Field } from '../mirrors/class-type.ts';
import { defineClass, initializeClass, trustedLookup } from '../mirrors/define-class.ts';
import type { Frame } from '../mirrors/frame.ts';
import type { Method } from '../mirrors/method.ts';
import { enclosingNamesOf, packageOf, shortName } from '../mirrors/type-names.ts';
import type { Options } from '../options.ts';
import { codeOnly, readSource } from '../sources/source-text.ts';
import { sourceRootOf } from '../sources/tree.ts';
import type { JdkSearch } from '../toolchain.ts';
import { classPathOf } from './class-path.ts';
import { ENTRY, extract, type Extracted } from './extract.ts';
import { CompilerLost, CompileServer, type Reply, type Request } from './server.ts';
import { standInFor } from './stand-in.ts';

/** An expression that javac has compiled for one place in the program. */
export interface Snippet extends Pick<Extracted, 'parameters'> {
  type: string;
  /** If it is a call: the type that the method which javac chose gives each argument. */
  argumentTypes: string[];
  /** The variables of the source that it reads or writes, also those that a local class has captured. */
  variables: string[];
  /** Their new values come in the array that is the last parameter. */
  assigned: string[];
  /** Gives the program its classes, once. */
  load: (call: Caller) => Promise<Method>;
}

export interface Source {
  source: string;
  /** Why it takes the compiler, such as `A lambda`. */
  what: string;
  /** Variables beyond the source's, such as `String s;`. */
  declarations?: string[];
}

/** The first release with `var` and with private access between nested classes. */
const OLDEST_SOURCE = 11;
/** What a class file's version is above its release. */
const VERSION_BASE = 44;
const MAX_KEPT = 200;

/** Compiles expressions in the source of the paused line, with the JDK's own compiler. */
export class Snippets {
  readonly #debuggee: Debuggee;
  readonly #search: JdkSearch;
  readonly #context: Context<Options>;
  /** A hot swap makes new mirrors of the methods. */
  readonly #compiled = new WeakMap<Method, Map<string, Promise<Snippet>>>();
  /** A JVM that is attached to again still has the classes of the last time. */
  readonly #prefix = `Expression${randomBytes(3).toString('hex')}_`;
  #count = 0;
  #server: Promise<CompileServer> | undefined;

  constructor(debuggee: Debuggee, search: JdkSearch, context: Context<Options>) {
    this.#debuggee = debuggee;
    this.#search = search;
    this.#context = context;
  }

  async compile(frame: Frame, source: Source): Promise<Snippet> {
    const { method, location } = frame;
    if (!method) throw evaluationFailed(`${source.what} cannot be compiled in a method that a hot swap has replaced`);
    const known = this.#compiled.get(method) ?? new Map<string, Promise<Snippet>>();
    this.#compiled.set(method, known);
    if (known.size > MAX_KEPT) known.clear();
    const key = JSON.stringify([location.index, source.source, source.declarations ?? []]);
    return remember(known, key, () => this.#compile(frame, method, source)).catch((error: unknown) => {
      if (error instanceof CompilerLost) {
        known.delete(key);
        this.#server = undefined;
      }
      throw error;
    });
  }

  close(): void {
    this.#server?.then((server) => server.close()).catch(() => {});
  }

  readonly #release = lazy(() => this.#debuggee.vm.release());

  async #compile(frame: Frame, method: Method, source: Source): Promise<Snippet> {
    const { sources, warn } = this.#debuggee;
    const { type } = frame;
    const path = await sources.pathOf(type);
    const text = path && readSource(path)?.replace(/\r\n?/g, '\n');
    const standIn = text ? undefined : await this.#standIn(frame, method, source);
    const [server, place] = await Promise.all([this.#start(source), this.#placeOf(frame, method)]);
    const expression = { expression: source.source, declaration: source.declarations ?? [] };
    const file = standIn ?? { text: text ?? '', sourcepath: sourceRootOf(path ?? '') };
    const reply = await server.ask({ ...place, ...expression, ...file });
    refuseFailure(reply, standIn ? undefined : basename(path ?? ''));
    if (path && !standIn && statSync(path).mtimeMs > sources.readSince) {
      warn(`${basename(path)} has changed since the program started, and javac takes constants from the new text.`);
    }
    const texts = (key: string): string[] => reply(key).map(String);
    texts('method').forEach(refuseExit);
    const name = [packageOf(type.name), this.#prefix + ++this.#count].filter(Boolean).join('.');
    const compiled = { home: reply('home')[0] as Buffer, classes: reply('class'), restricted: texts('restricted') };
    const extracted = extract(compiled, { name, home: type.name, version: (await this.#release()) + VERSION_BASE });
    return {
      type: texts('type').join(),
      argumentTypes: texts('argumentType'),
      variables: texts('variable'),
      assigned: texts('assigned'),
      parameters: extracted.parameters,
      load: this.#loader(extracted, type),
    };
  }

  /** No other class can extend one without a name, or lie in a package of the JDK's. */
  async #standIn(frame: Frame, method: Method, { source, what }: Source): Promise<Request> {
    const { type } = frame;
    if ((await type.loader()) !== 0n && !/\$\d/.test(type.name) && !/\bsuper\b/.test(codeOnly(source)))
      return standInFor(frame, method);
    throw evaluationFailed(
      `${what} takes the source of ${shortName(type.name)}, which is not here`,
      'Evaluate it in a frame of your own code, or give sourcePaths.',
    );
  }

  async #start({ what }: Source): Promise<CompileServer> {
    try {
      return await (this.#server ??= CompileServer.start(this.#search, this.#context));
    } catch (error) {
      if (!isDebugError(error)) throw error;
      throw evaluationFailed(`${what} takes a JDK's compiler. ${error.cause}`, error.advice);
    }
  }

  /** What tells the frame's place in the source, where a line may have several methods and statements. */
  async #placeOf(frame: Frame, method: Method): Promise<Request> {
    const { type } = frame;
    const [line, locals, classpath, release, usesPreview] = await Promise.all([
      frame.line(),
      frame.locals(),
      type.loader().then((loader) => classPathOf(this.#debuggee.vm, loader)),
      this.#release(),
      type.usesPreview(),
    ]);
    return {
      home: type.name,
      depth: enclosingNamesOf(type.name).length,
      method: method.name,
      static: method.is('static') ? 'yes' : [],
      line,
      local: locals.map(({ name }) => name),
      argumentName: method.unnamedArguments.map(({ slot }) => locals.find((each) => each.slot === slot)?.name ?? ''),
      argumentType: method.parameters,
      classpath,
      release: Math.max(release, OLDEST_SOURCE),
      option: usesPreview ? '--enable-preview' : [],
    };
  }

  /** A call that fails leaves the classes before it defined, and the next try goes on from there. */
  #loader({ main, others, accessors }: Extracted, home: ClassType): Snippet['load'] {
    const { vm } = this.#debuggee;
    const defined = new Map<Buffer, ClassType>();
    let entry: Method | undefined;
    const define = async (bytes: Buffer, call: Caller): Promise<ClassType> => {
      const type = defined.get(bytes) ?? (await defineClass(vm, call, bytes, await home.loader()));
      defined.set(bytes, type);
      return type;
    };
    return async (call) => {
      if (entry) return entry;
      for (const bytes of others) await define(bytes, call);
      if (accessors) {
        const type = await initializeClass(vm, call, await define(accessors, call));
        await vm.heap.write((await type.field('lookup')) as Field, undefined, await trustedLookup(vm, call));
      }
      return (entry = await (await initializeClass(vm, call, await define(main, call))).method(ENTRY, '('));
    };
  }
}

/** `fileName` is absent if the source is. */
function refuseFailure(reply: Reply, fileName: string | undefined): void {
  const [syntax, error, file, crash] = ['syntax', 'error', 'file', 'crash'].map((key) =>
    reply(key)[0]
      ?.toString()
      .replace(/\s*\n\s*/g, '; ')
      .replace(/\s+/g, ' '),
  );
  if (syntax) throw notAnExpression(`javac says ${syntax}`);
  if (!fileName && (error ?? file)) {
    throw evaluationFailed(
      `javac refuses it: ${error ?? file}`,
      "Without the class's source, its imports are not known. sourcePaths gives it.",
    );
  }
  if (error) throw evaluationFailed(`javac refuses it: ${error}`);
  if (crash) throw evaluationFailed(`javac failed on it: ${crash}`);
  if (!file) return;
  throw evaluationFailed(
    `It is compiled in ${fileName}, which does not compile around this line with the program's class path: ${file}`,
    'If the file has changed, restart.',
  );
}
