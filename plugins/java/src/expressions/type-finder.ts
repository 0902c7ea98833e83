import { isDebugError } from 'debugmcp-plugin-api';
import type { Compiler } from '../compiler/compiler.ts';
import type { Debuggee } from '../debuggee.ts';
import { lazy, remember } from '../lazy.ts';
import { OP } from '../mirrors/bytecode.ts';
import { Thrown, type Caller } from '../mirrors/calls.ts';
import type { ClassType } from '../mirrors/class-type.ts';
import { loaderValue } from '../mirrors/define-class.ts';
import type { Frame } from '../mirrors/frame.ts';
import { enclosingNamesOf, isInternal, packageOf, signatureOf, simpleName } from '../mirrors/type-names.ts';
import type { Vm } from '../mirrors/vm.ts';
import type { LocalName } from '../sources/outline.ts';
import type { Sources } from '../sources/sources.ts';
import { isPrimitiveType, type JavaObject } from '../wire/value.ts';
import { evaluationFailed } from './errors.ts';
import { isMemberOf } from './members.ts';

/** For convenience, their classes need no import. */
const UNIMPORTED = ['java.util', 'java.util.stream', 'java.util.function'].map((name) => name.split('.'));

/** Finds classes by the names that the code of one frame would use for them. */
export class TypeFinder {
  readonly #vm: Vm;
  readonly #sources: Sources;
  readonly #compiler: Compiler;
  readonly #frame: Frame;
  readonly #home: ClassType;
  readonly #call: Caller;
  readonly #found = new Map<string, Promise<ClassType | undefined>>();
  /** The frame's class, and those that it is nested in, innermost first. */
  readonly enclosingNames: string[];

  constructor({ vm, sources, compiler }: Debuggee, frame: Frame, call: Caller) {
    this.#vm = vm;
    this.#sources = sources;
    this.#compiler = compiler;
    this.#frame = frame;
    this.#home = frame.type;
    this.#call = call;
    this.enclosingNames = enclosingNamesOf(frame.type.name);
  }

  /** What the source declares in the methods around the frame: a list for each of `enclosingNames`. */
  readonly localNames = lazy(async (): Promise<LocalName[][] | undefined> => {
    const [outline, line] = await Promise.all([this.#sources.outlineOf(this.#home), this.#frame.line()]);
    const depth = this.enclosingNames.length;
    return line ? outline?.localNames({ line, depth, isLambda: this.#frame.method?.isLambda ?? false }) : undefined;
  });

  /** One of `enclosingNames`. An outer class may be unloaded while a nested one runs. */
  enclosing(level: number): Promise<ClassType | undefined> {
    return level === 0 ? Promise.resolve(this.#home) : this.exactly(this.enclosingNames[level] ?? '');
  }

  /** The classes whose static `member` is imported: by its name, and then on demand. */
  async *importing(member: string): AsyncGenerator<ClassType[]> {
    const imports = (await this.#sources.importsOf(this.#home)).filter(({ isStatic }) => isStatic);
    for (const ending of [`.${member}`, '.*']) {
      const found: (ClassType | undefined)[] = [];
      for (const { name } of imports.filter((each) => each.name.endsWith(ending))) {
        found.push(await this.#qualified(name.slice(0, -ending.length).split('.')));
      }
      yield found.filter((type) => type !== undefined);
    }
  }

  /** A name as it is written in source. A class that the program has not used yet is loaded. */
  find(written: string): Promise<ClassType | undefined> {
    return remember(this.#found, written, async () => {
      const [first = '', ...rest] = written.split('.');
      const start = await this.#simple(first);
      const found = await (start ? this.#inside(start, rest) : this.#qualified([first, ...rest]));
      return found ?? (!start && isCapitalized(first) ? this.#askCompiler(written) : undefined);
    });
  }

  /** It knows type parameters too, and what an import of a module brings in. */
  async #askCompiler(written: string): Promise<ClassType | undefined> {
    if (!(await this.#sources.pathOf(this.#home))) return undefined;
    try {
      return await this.exactly(
        (await this.#compiler.compile(this.#frame, { source: `(${written}) null`, what: written })).type,
      );
    } catch (error) {
      if (isDebugError(error, 'evaluation_failed')) return undefined;
      throw error;
    }
  }

  async require(written: string): Promise<ClassType> {
    const type = written.endsWith('[]') ? await this.exactly(await this.nameFor(written)) : await this.find(written);
    if (type) return type;
    throw evaluationFailed(`There is no class ${written} here`, 'Try its qualified name.');
  }

  /** The JVM's name for any type that can be written. */
  async nameFor(written: string): Promise<string> {
    if (written.endsWith('[]')) return `${await this.nameFor(written.slice(0, -2))}[]`;
    return isPrimitiveType(written) ? written : (await this.require(written)).name;
  }

  /** By the JVM's name. */
  async exactly(name: string): Promise<ClassType | undefined> {
    return (await this.#loaded(name)) ?? this.#load(name, false);
  }

  /**
   * Says whether the class's static fields have their values. Reading a field must not run the program's own
   * initializers out of turn, so only the JDK's classes, enums, and those that the paused line reads are brought
   * that far.
   */
  async makeReady(type: ClassType): Promise<boolean> {
    if (type === this.#home || (await type.isInitialized())) return true;
    const isDue =
      isInternal(type.name) || (await type.isSubtypeOf('java.lang.Enum')) || (await this.#isReadOnLine(type));
    if (isDue) await this.#load(type.name, true, type);
    return isDue;
  }

  async #isReadOnLine({ name }: ClassType): Promise<boolean> {
    const { method } = this.#frame;
    if (!method?.hasCode) return false;
    const [code, pool, line] = await Promise.all([method.bytecode(), this.#home.constantPool(), this.#frame.line()]);
    const reads = [...code.values()].filter(
      ({ opcode, operand }) => opcode === OP.getstatic && pool.member(operand).className === name,
    );
    return (await Promise.all(reads.map(({ index }) => method.lineAt(index)))).includes(line);
  }

  /** In the order in which one hides another. */
  async #simple(name: string): Promise<ClassType | undefined> {
    const localNames = await this.localNames();
    for (const level of this.enclosingNames.keys()) {
      const outer = await this.enclosing(level);
      const declared = localNames?.[level]?.find((each) => each.name === name && !/^(var|pat)/.test(each.kind));
      if (declared?.kind === 'type parameter') {
        const bound = await this.#askCompiler(name);
        if (bound) return bound;
        throw evaluationFailed(`${name} is a type parameter, which the JVM knows nothing of`, 'Name a class.');
      }
      const local = outer && (declared || !localNames) && (await this.#localClass(outer, name, declared));
      const found = local || (outer && (await this.#member(outer, name)));
      if (found) return found;
    }
    return this.#outsideClasses(name);
  }

  /** The compiler numbers the local classes of one name. Their lines tell which is which. */
  async #localClass(outer: ClassType, name: string, declared?: LocalName): Promise<ClassType | undefined> {
    const isNamesake = (each: string): boolean =>
      each.startsWith(`${outer.name}$`) && /^\d+(.*)/.exec(each.slice(outer.name.length + 1))?.[1] === name;
    const names = [...(await outer.referencedClasses())].filter(isNamesake);
    const around = names.find((each) => this.enclosingNames.includes(each));
    if (!declared) {
      if (around || names.length === 0) return around === undefined ? undefined : this.exactly(around);
      const cause = `${simpleName(outer.name)} has a local class ${name}, and only its source can tell whether that is meant`;
      throw evaluationFailed(cause, 'Give sourcePaths, or the qualified name of another class.');
    }
    for (const each of names) {
      const type = await this.exactly(each);
      const lines = (await Promise.all(((await type?.methods()) ?? []).map((method) => method.lines()))).flat();
      const isInside = ({ line }: { line: number }): boolean => declared.line <= line && line <= declared.lastLine;
      if (names.length === 1 || lines.some(isInside)) return type;
    }
    throw evaluationFailed(`The local class ${name} of line ${declared.line} was not found among the compiled classes`);
  }

  /** A class that `outer` declares or inherits. */
  async #member(outer: ClassType, name: string): Promise<ClassType | undefined> {
    for (const owner of await outer.supertypes()) {
      const binaryName = `${owner.name}$${name}`;
      const type = (await owner.referencedClasses()).has(binaryName) && (await this.exactly(binaryName));
      if (type && isMemberOf(outer, { owner, modifiers: await type.modifiers() })) return type;
    }
    return undefined;
  }

  async #inside(outer: ClassType, [name, ...rest]: string[]): Promise<ClassType | undefined> {
    if (name === undefined) return outer;
    const member = await this.#member(outer, name);
    return member && this.#inside(member, rest);
  }

  /** Imports by name, then the package, then imports on demand. `UNIMPORTED` comes last. */
  async #outsideClasses(name: string): Promise<ClassType | undefined> {
    const imports = (await this.#sources.importsOf(this.#home)).map((each) => each.name.split('.'));
    for (const parts of imports.filter((each) => each.at(-1) === name)) {
      const type = await this.#qualified(parts);
      if (type) return type;
    }
    const packageName = packageOf(this.#home.name);
    const inPackage = packageName ? `${packageName}.${name}` : name;
    const loaded = await this.#loaded(inPackage);
    // Most names that start in lower case are packages, or misspelt variables.
    if (loaded || !isCapitalized(name)) return loaded;

    const starts = [
      ...imports.filter((each) => each.at(-1) === '*').map((each) => each.slice(0, -1)),
      ['java', 'lang'],
    ];
    // Two of these would be a compiler error, so any that is loaded is the one.
    const imported = (await Promise.all(starts.map((start) => this.#accessible([...start, name].join('.'))))).find(
      Boolean,
    );
    // Trying to load a class runs code, which a paused thread cannot. It takes a sign that the package has one.
    const mayBeInPackage =
      !(imported ?? (await this.#loaded(`java.util.${name}`))) ||
      (await this.#home.referencedClasses()).has(inPackage) ||
      (await this.#sources.isDeclaredBeside(this.#home, name));
    const nearest = (mayBeInPackage && (await this.#load(inPackage, false))) || imported;
    if (nearest) return nearest;
    for (const start of [...starts, ...UNIMPORTED]) {
      const type = await this.#qualified([...start, name]);
      if (type && (await this.#isVisible(type))) return type;
    }
    return undefined;
  }

  /** By custom, the first part with a capital is the class, and what follows is nested in it. */
  async #qualified(parts: string[]): Promise<ClassType | undefined> {
    const end = parts.findIndex(isCapitalized) + 1;
    if (end < 2) return end === 0 ? this.#loaded(parts.join('.')) : undefined;
    const outer = await this.exactly(parts.slice(0, end).join('.'));
    return outer && this.#inside(outer, parts.slice(end));
  }

  async #accessible(name: string): Promise<ClassType | undefined> {
    const type = await this.#loaded(name);
    return type && (await this.#isVisible(type)) ? type : undefined;
  }

  /** An import on demand brings in only what may be used. */
  async #isVisible(type: ClassType): Promise<boolean> {
    return isMemberOf(this.#home, { owner: type, modifiers: await type.modifiers() });
  }

  async #loaded(name: string): Promise<ClassType | undefined> {
    const types = await this.#vm.classes.named(name);
    if (types.length < 2) return types[0];
    const [own, ...loaders] = await Promise.all([this.#home, ...types].map((type) => type.loader()));
    // Only the frame's own loader can tell which of its parents' classes it would use.
    return types[loaders.indexOf(own as bigint)];
  }

  async #load(name: string, initialize: boolean, neighbour = this.#home): Promise<ClassType | undefined> {
    const vm = this.#vm;
    const [classClass, text, id] = await Promise.all([
      vm.classes.core('java.lang.Class'),
      vm.heap.newString(name.endsWith('[]') ? signatureOf(name).replaceAll('/', '.') : name),
      neighbour.loader(),
    ]);
    const method = await classClass.method('forName', '(Ljava/lang/String;ZLjava/lang/ClassLoader;)');
    try {
      const target = (await this.#call({
        method,
        args: [text, { type: 'boolean', value: initialize }, loaderValue(id)],
      })) as JavaObject;
      const type = await vm.classes.reflectedBy(target);
      // The JVM tells a class's members only once it is linked, which asking for them from inside brings about.
      const linker = type.isInterface ? 'getDeclaredFields' : 'getDeclaredConstructors';
      if (!initialize) await this.#call({ target, method: await classClass.method(linker) });
      return type;
    } catch (error) {
      if (error instanceof Thrown && !initialize) return undefined;
      throw error;
    }
  }
}

function isCapitalized(name: string): boolean {
  return /^\p{Lu}/u.test(name);
}
