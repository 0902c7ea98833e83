// Even with -N, Go's compiler replaces the load of a value that it has just stored by the value itself, up to the next
// call: a register, a constant, or a rearranged sum. This decides whether a write to memory would go unseen.
import { ANY, registersIn, walk, type Access, type Instruction } from './function-code.ts';
import { aliasesIn, isFirstArgument, readsIn, returnsResult, statementAt, type Naming } from './mentions.ts';

export interface Span {
  address: number;
  size: number;
}

export interface Question {
  code: Instruction[];
  at: Instruction;
  /** The text of the function's file. Absent if it is not on this machine. */
  source?: string[];
  stackPointer: number;
  target: Span;
  /** The variable that the expression begins with. Absent if it has moved to the heap. */
  root?: Span;
  naming: Naming;
  isOptimized: boolean;
}

/** A register that must get the new bytes at this offset in the target. */
export interface Reload {
  register: string;
  offset: number;
  width: number;
}

export type Verdict = { reloads: Reload[] } | { unseenAt: number };

export function judgeWrite(question: Question): Verdict {
  return new Judge(question).verdict();
}

class Judge {
  readonly #question: Question;
  /** Since the last call, and up to the next. */
  readonly #before: Instruction[];
  readonly #after: Instruction[];
  /** The lines up to the next call that read the value, and how often. */
  readonly #readers = new Map<number, number>();

  constructor(question: Question) {
    const { at, source, naming } = (this.#question = question);
    this.#before = walk(at.previous, 'previous', (each) => each.isBarrier).filter((each) => !each.isBarrier);
    this.#after = walk([at], 'next', (each) => each.isBarrier);
    const aliases = this.#before.flatMap(({ line }) => aliasesIn(source?.[line - 1] ?? '', naming));
    // The function's own line only declares.
    for (const { file, line } of this.#after.filter(({ line }) => line !== this.#declaration || line === at.line)) {
      const count = source && file === at.file ? readsIn(this.#statementAt(line, source), naming, aliases) : 1;
      if (count > 0) this.#readers.set(line, count);
    }
  }

  get #declaration(): number | undefined {
    return this.#question.code[0]?.line;
  }

  verdict(): Verdict {
    const { at, target, root, isOptimized } = this.#question;
    const [first] = this.#readers.keys();
    if (first === undefined || this.#before.length === 0) return { reloads: [] };
    if (isOptimized) return { unseenAt: first };
    const lineSoFar = walk(at.previous, 'previous', (each) => each.line !== at.line || each.isBarrier);
    const hasRead = ({ line, load }: Instruction): boolean =>
      line === at.line && load?.width !== undefined && this.#touches(load, target);
    if (lineSoFar.some(hasRead)) return { unseenAt: at.line };
    return root && overlap(root, target) ? this.#direct(target) : this.#behindPointer();
  }

  /** Each part that was just stored must be loaded by every line that reads it, or lie in a register of its own. */
  #direct(span: Span): Verdict {
    const reloads: Reload[] = [];
    for (const store of this.#before.filter((each) => this.#mayWrite(each, span))) {
      const part = intersection(this.#spanOf(store.store) ?? span, span);
      if (this.#isOverwritten(store, part)) continue;
      const loads = this.#question.code.filter(({ load }) => this.#touches(load, part));
      const unseenAt = this.#firstWithout(loads);
      if (unseenAt === undefined) continue;
      const reload = this.#reloadFor(store, part, span);
      if (!reload || this.#firstWithout([...loads, ...this.#usesOf(reload.register)])) return { unseenAt };
      reloads.push(reload);
    }
    return { reloads };
  }

  /** The compiler knows two accesses to be the same only if it has also kept the pointer. */
  #behindPointer(): Verdict {
    const { code, target, root, source, naming } = this.#question;
    const isIndirect = (access: Access | undefined): boolean => access !== undefined && access.offset === undefined;
    const isAbout = ({ line }: Instruction): boolean =>
      root !== undefined || !!source?.[line - 1]?.includes(naming.root) || !source;
    const stores = this.#before.filter(
      (each) => (isIndirect(each.store) && isAbout(each)) || this.#touches(each.store, target),
    );
    if (stores.length === 0) return { reloads: [] };
    if (!root) {
      const unseenAt = this.#firstWithout(code.filter(({ load }) => isIndirect(load)));
      return unseenAt === undefined ? { reloads: [] } : { unseenAt };
    }
    const pointer = { address: root.address, size: 1 };
    const isKept = this.#before.some((each) => this.#mayWrite(each, root));
    const unseenAt = this.#firstWithout(
      code.filter(({ load }) => this.#touches(load, root.size > 24 ? root : pointer)),
    );
    return isKept && unseenAt !== undefined ? { unseenAt } : { reloads: [] };
  }

  #isOverwritten(store: Instruction, part: Span): boolean {
    const covers = (each: Instruction): boolean => {
      const written = each === store ? undefined : this.#spanOf(each.store);
      return written !== undefined && intersection(written, part).size === part.size;
    };
    return !walk(this.#question.at.previous, 'previous', (each) => each.isBarrier || covers(each)).includes(store);
  }

  /** The first line that reads the value more often than it has one of these instructions. */
  #firstWithout(instructions: Instruction[]): number | undefined {
    return [...this.#readers].find(
      ([line, count]) => instructions.filter((each) => each.line === line).length < count,
    )?.[0];
  }

  /** The register that was stored, if it still holds the value, and nothing else was made from it. */
  #reloadFor(store: Instruction, part: Span, span: Span): Reload | undefined {
    const [from = ''] = store.operands;
    const [register] = registersIn(from);
    if (!register || store.load || store.store?.width !== part.size || part.size > 8) return undefined;
    if (!store.mnemonic.startsWith('MOV') || register === 'X15') return undefined;
    const sets = (each: Instruction): boolean => each.writes.includes(register) || each.writes.includes(ANY);
    const { at, code } = this.#question;
    const since = walk(at.previous, 'previous', (each) => each === store);
    if (since.some((each) => sets(each) || each === code[0])) return undefined;

    const life = walk(at.previous, 'previous', sets);
    const makers = life.filter(sets);
    // A call's result may pass through a temporary on its way to the variable.
    const isTemporary = (each: Instruction): boolean =>
      each.line === store.line &&
      each.store?.base === 'SP' &&
      makers.length > 0 &&
      makers.every(({ isBarrier }) => isBarrier);
    const isShared = life.some(
      (each) => each !== store && !sets(each) && each.reads.includes(register) && !isTemporary(each),
    );
    if (isShared || makers.some(mayBeShared)) return undefined;
    return { register, offset: part.address - span.address, width: part.size };
  }

  /** A call takes its first argument in a register, and a return its results, with no instruction that names them. */
  #usesOf(register: string): Instruction[] {
    const { at, source, naming } = this.#question;
    const isLast = ({ writes }: Instruction): boolean => writes.includes(register) || writes.includes(ANY);
    const handsOn = ({ isBarrier, mnemonic, line }: Instruction): boolean => {
      const text = source?.[line - 1] ?? '';
      if (mnemonic === 'RET') return returnsResult(text, naming);
      return isBarrier && /^(AX|X0)$/.test(register) && isFirstArgument(text, naming);
    };
    return walk([at], 'next', isLast).filter((each) => each.reads.includes(register) || handsOn(each));
  }

  /** An address that was taken may have been written through. */
  #mayWrite({ store, load, mnemonic }: Instruction, span: Span): boolean {
    return this.#touches(store, span) || (mnemonic.startsWith('LEA') && this.#touches(load, span));
  }

  #touches(access: Access | undefined, span: Span): boolean {
    const exact = this.#spanOf(access);
    if (exact) return overlap(exact, span);
    const { root } = this.#question;
    const address = this.#addressOf(access);
    return address !== undefined && root !== undefined && overlap(root, span) && overlap({ address, size: 1 }, root);
  }

  #spanOf(access: Access | undefined): Span | undefined {
    const address = this.#addressOf(access);
    return address === undefined || access?.width === undefined ? undefined : { address, size: access.width };
  }

  #addressOf(access: Access | undefined): number | undefined {
    const { stackPointer, root, naming } = this.#question;
    if (access?.offset === undefined) return undefined;
    if (access.base === 'SP') return stackPointer + access.offset;
    return root && naming.isGlobal && access.base?.endsWith(`.${naming.root}`)
      ? root.address + access.offset
      : undefined;
  }

  /** A line, with those after it that have no code of their own. */
  #statementAt(line: number, source: string[]): string {
    const { code, at } = this.#question;
    const later = code.filter((each) => each.file === at.file && each.line > line).map((each) => each.line);
    const nextWithCode = later.reduce((a, b) => Math.min(a, b), Infinity);
    const statement = statementAt(source, line, nextWithCode);
    return line === this.#declaration ? statement.slice(statement.indexOf('{') + 1) : statement;
  }
}

/** A copy, a constant or a fixed address may stand for other values too. */
function mayBeShared({ mnemonic, operands, load, isBarrier, writes }: Instruction): boolean {
  if (writes.includes(ANY)) return !isBarrier;
  if (mnemonic.startsWith('LEA')) return /\((SP|SB|IP)\)/.test(operands[0] ?? '');
  return (mnemonic.startsWith('MOV') && !load) || (mnemonic.startsWith('XOR') && operands[0] === operands[1]);
}

function overlap(a: Span, b: Span): boolean {
  return intersection(a, b).size > 0;
}

function intersection(a: Span, b: Span): Span {
  const address = Math.max(a.address, b.address);
  return { address, size: Math.min(a.address + a.size, b.address + b.size) - address };
}
