// A PERFORM is a `goto` inside the program's one C function, which keeps a stack of return addresses of its own.
import type { Dap } from 'debugmcp-plugin-api';
import { Storage } from '../data/storage.ts';
import { Evaluator } from '../expressions/evaluator.ts';
import type { Code, Perform, Program, Statement } from '../program.ts';
import { hex, type FrameMemory } from './memory.ts';

/** A greater depth is the sign of a damaged stack. */
const DEEPEST = 65_536;

/** One line of the stack that the agent sees. */
export interface Frame {
  call: Call;
  statement: Statement;
}

/** One running program: a native frame. */
export class Call {
  readonly program: Program;
  readonly memory: FrameMemory;
  readonly evaluator: Evaluator;
  readonly #sites: PerformSites;
  #line: number;
  #stack: Promise<Perform[]> | undefined;
  #isHeldBack = false;

  constructor(program: Program, memory: FrameMemory, line: number, sites: PerformSites) {
    this.program = program;
    this.memory = memory;
    this.evaluator = new Evaluator(new Storage(program, memory));
    this.#line = line;
    this.#sites = sites;
  }

  /** Whether it is in its PROCEDURE DIVISION, and not setting up or cleaning up. */
  get isUnderWay(): boolean {
    const { procedure, exit } = this.program.code.lines;
    return (this.#line > procedure && this.#line < exit) || this.#isInErrorHandler;
  }

  /** Shows the call at the code that has just run, which may be the end of the statement before. */
  holdBack(): void {
    this.#isHeldBack = true;
  }

  async frames(): Promise<Frame[]> {
    const performers = (await this.performs()).map(({ statement }) => statement).reverse();
    return [await this.statement(), ...performers].map((statement) => ({ call: this, statement }));
  }

  async statement(): Promise<Statement> {
    const failed = this.#isInErrorHandler && (await this.#wholeStack()).at(-1)?.statement;
    return failed || statementNear(this.program.code, this.#line, this.#isHeldBack);
  }

  /** The PERFORMs in progress, outermost first. */
  async performs(): Promise<Perform[]> {
    const stack = await this.#wholeStack();
    return this.#isInErrorHandler ? stack.slice(0, -1) : stack;
  }

  /** The code for a file error that the program does not handle. It is entered as a PERFORM is. */
  get #isInErrorHandler(): boolean {
    const { errorHandler, initialization } = this.program.code.lines;
    return this.#line >= errorHandler && this.#line < initialization;
  }

  #wholeStack(): Promise<Perform[]> {
    return (this.#stack ??= this.#readStack());
  }

  async #readStack(): Promise<Perform[]> {
    const { memory } = this;
    const { performs } = this.program.code;
    if (!this.isUnderWay || performs.length === 0) return [];
    const [top, bottom] = await Promise.all([memory.addressOf('frame_ptr'), memory.addressOf('frame_stack')]);
    const size = (memory.layout.performSize ??= Number((await memory.addressOf('frame_stack[1]')) - bottom));
    // While a frame is being pushed or popped, the program counts as outside it.
    const isUnsettled = performs.some(({ push, pop }) => this.#line > push && this.#line <= pop);
    const depth = Number(top - bottom) / size - Number(isUnsettled);
    if (depth === 0) return [];
    const bytes = depth > 0 && depth <= DEEPEST ? await memory.read(bottom + BigInt(size), depth * size) : undefined;
    if (!bytes) throw new Error(`The PERFORM stack of ${this.program.name} cannot be read`);
    const addresses = Array.from({ length: depth }, (_, index) => bytes.readBigUInt64LE(index * size));
    const sites = await Promise.all(addresses.map((address) => this.#sites.find(address, performs)));
    return sites.filter((site) => site !== undefined);
  }
}

/** Tells which PERFORM a return address belongs to. */
export class PerformSites {
  readonly #native: Dap;
  readonly #lines = new WeakMap<Perform[], Map<bigint, Promise<number | undefined>>>();

  constructor(native: Dap) {
    this.#native = native;
  }

  async find(address: bigint, performs: Perform[]): Promise<Perform | undefined> {
    const lines = this.#lines.get(performs) ?? new Map<bigint, Promise<number | undefined>>();
    this.#lines.set(performs, lines);
    if (!lines.has(address)) lines.set(address, this.#lineOf(address));
    const line = (await lines.get(address)) ?? 0;
    return performs.find(({ push, pop }) => line > push && line <= pop);
  }

  async #lineOf(address: bigint): Promise<number | undefined> {
    const { instructions } = await this.#native.request('disassemble', {
      memoryReference: hex(address),
      instructionCount: 1,
    });
    return instructions[0]?.line;
  }
}

/** The statement that a line of C belongs to. Code between statements goes to a neighbour. */
function statementNear({ owners, lines, statements, procedures }: Code, line: number, isHeldBack: boolean): Statement {
  const before = statements.findLast(({ anchor }) => anchor < line);
  const owner = owners[line - lines.start];
  const entry = procedures.find(({ kind }) => kind === 'Entry')?.first;
  let statement: Statement | undefined;
  if (line < lines.procedure || line >= lines.initialization) statement = entry;
  else if (isHeldBack && (!owner || owner.anchor >= line)) statement = ownerBefore(owners, line - lines.start) ?? owner;
  else statement = owner ?? statements.find(({ anchor }) => anchor > line);
  return (statement ?? before ?? statements[0]) as Statement;
}

function ownerBefore(owners: Code['owners'], index: number): Statement | undefined {
  // The line before an anchor is its statement's comment.
  return owners.slice(0, index).findLast((each) => each && each !== owners[index]);
}
