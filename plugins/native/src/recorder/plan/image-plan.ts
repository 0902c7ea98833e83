// Finds the user's functions in one executable or library.
import { statSync } from 'node:fs';
import { AT, TAG } from '../binary/constants.ts';
import { readUnits, type Die, type Unit } from '../binary/dwarf.ts';
import { FrameTable } from '../binary/frames.ts';
import type { Image } from '../binary/image.ts';
import { LineTable } from '../binary/lines.ts';
import { IMAGE, locate, rangesOf } from '../binary/locations.ts';
import { decodeAll, type Instruction } from '../binary/x86.ts';
import { planFunction, type Output } from './function.ts';
import { attributesAt, isClosure, isGenerated, isTestFile, unquote } from './origin.ts';
import { PROBE } from './probes.ts';
import { shapeOf } from './shapes.ts';
import { offerTypes, scopesOf } from './types.ts';
import type { UserCode, UserFile } from './user-code.ts';
import type { Place } from './variables.ts';

export interface Findings {
  functions: number;
  optimized: number;
  /** The files with a function that could not be recorded. */
  unreadable: Set<string>;
  /** Those that were saved after the build. */
  changed: Set<string>;
}

export class ImagePlanner {
  readonly findings: Findings = { functions: 0, optimized: 0, unreadable: new Set(), changed: new Set() };
  readonly #image: Image;
  readonly #executable: Image;
  readonly #userCode: UserCode;
  readonly #output: Omit<Output, 'findGlobal'>;
  readonly #tables = new Map<Unit, LineTable>();
  readonly #globals = new Map<Unit, Map<string, Die[]>>();
  readonly #planned = new Set<number>();
  #units: Unit[] = [];
  #frames: FrameTable | undefined;
  #testChecks: Set<number> | undefined;

  constructor(image: Image, executable: Image, userCode: UserCode, output: Omit<Output, 'findGlobal'>) {
    this.#image = image;
    this.#executable = executable;
    this.#userCode = userCode;
    this.#output = output;
  }

  plan(): void {
    const builtAt = statSync(this.#image.elf.path).mtimeMs;
    this.#units = readUnits(this.#image).filter((unit) =>
      this.#tableOf(unit).files.some((path) => this.#userCode.fileAt(path)),
    );
    this.#units.forEach(offerTypes);
    for (const die of this.#units.flatMap((unit) => unit.withTag(TAG.subprogram))) {
      const [range] = rangesOf(die);
      if (!range || this.#planned.has(range.start)) continue;
      const code = this.#image.code(range.start, range.end);
      const table = this.#tableOf(die.unit);
      const holder = die.holderOf(AT.file);
      const [first] = holder.attribute(AT.file) ? [] : table.between(range.start, range.end);
      const file = this.#userCode.fileAt(this.#tableOf(holder.unit).files[first?.file ?? holder.number(AT.file) ?? -1]);
      if (!code || !file) continue;
      this.#planned.add(range.start);
      if (file.modifiedAt > builtAt) this.findings.changed.add(file.relativePath);
      const instructions = decodeAll(code, range.start);
      if (instructions) this.#planFunction(die, file, instructions, range.end);
      else this.findings.unreadable.add(file.relativePath);
    }
  }

  #planFunction(die: Die, file: UserFile, instructions: Instruction[], end: number): void {
    const [start, table] = [instructions[0]?.address ?? 0, this.#tableOf(die.unit)];
    const rows = table
      .between(start, end)
      .map((row) => ({ ...row, isOwn: this.#userCode.fileAt(table.files[row.file])?.path === file.path }));
    const source = this.#userCode.sourceOf(file, die.unit.isRust);
    const line = (isClosure(die) && !source.isRust ? rows[0]?.line : die.inherited(AT.line)) ?? rows[0]?.line ?? 1;
    const isInTestFile = isTestFile(file.relativePath);
    if (source.isRust && isClosure(die) && this.#isTestWrapper(instructions))
      return this.#planTest(die, instructions, attributesAt(source, line), isInTestFile ? file.path : undefined);
    // The harness's own `main` is given the crate's first line.
    const isHarness = source.isRust && die.name === 'main' && !source.lines[line - 1]?.includes('fn');
    if (isHarness || isGenerated(die, source, line)) return;
    const rules = (this.#frames ??= new FrameTable(this.#image)).rulesOf(start);
    if (rules.length === 0) return void this.findings.unreadable.add(file.relativePath);
    const compiled = { die, instructions, rows, rules, source, line, isInTestFile, isIncluded: file.isIncluded };
    const findGlobal = (name: string): Place | undefined => this.#findGlobal(name, die.unit);
    this.findings.optimized += Number(planFunction(compiled, { ...this.#output, findGlobal }));
    this.findings.functions++;
  }

  /** Rust's harness calls each test through a closure, which checks what it returns. */
  #isTestWrapper(instructions: Instruction[]): boolean {
    const checks = (this.#testChecks ??= new Set(
      this.#image.symbols('4test18assert_test_result').map(({ address }) => address),
    ));
    return instructions.some(({ target }) => checks.has(target ?? 0));
  }

  #planTest(die: Die, instructions: Instruction[], attributes: string[], path: string | undefined): void {
    const { heap, shapes, sites } = this.#output;
    const rest = attributes.slice(attributes.indexOf('should_panic'));
    const expected = rest.slice(0, rest.indexOf(']')).find((text) => /^r?#*"/.test(text));
    const data = heap.add([
      heap.text(JSON.stringify({ name: scopesOf(die).slice(1).join('::'), path }).slice(0, -1)),
      attributes.includes('should_panic') ? heap.text(expected ? unquote(expected) : '') : 0,
      shapes.add(die.type),
    ]);
    for (const [index, instruction] of instructions.entries()) {
      if (index === 0 || instruction.kind === 'return')
        sites.add({ instruction, probe: index === 0 ? PROBE.rustTest : PROBE.rustResult, data });
    }
  }

  #findGlobal(name: string, from: Unit): Place | undefined {
    // Rust puts a static in one unit, and declares it in no other.
    const candidates = (from.isRust ? this.#units : [from]).flatMap((unit) => this.#globalsOf(unit).get(name) ?? []);
    const places = new Map<number, Place>();
    for (const die of candidates) {
      const symbol = `\0${die.holderOf(AT.linkageName).text(AT.linkageName) ?? name}\0`;
      // An executable has its own copy of a library's variable that it names.
      if (this.#image !== this.#executable && die.inherited(AT.external) && this.#executable.symbols(symbol).length > 0)
        continue;
      const expression = die.block(AT.location);
      const declared = !expression && die.number(AT.external) ? this.#image.symbols(symbol)[0]?.address : undefined;
      const location = expression
        ? locate(expression, die.unit)
        : declared && declared > 0x400
          ? { base: IMAGE, offsets: [declared] }
          : undefined;
      if (location?.offsets[0]) places.set(location.offsets[0], { path: name, shape: shapeOf(die.type), location });
    }
    if (places.size !== 1) return undefined;
    this.#output.declarations.globals.add(name);
    return [...places.values()][0];
  }

  #globalsOf(unit: Unit): Map<string, Die[]> {
    let globals = this.#globals.get(unit);
    if (globals) return globals;
    this.#globals.set(unit, (globals = new Map()));
    const visit = (scope: Die): void => {
      for (const die of scope.children) {
        if (die.tag === TAG.namespace && !/^(std|core|alloc|__\w+)$/.test(die.name)) visit(die);
        else if (die.tag === TAG.variable) globals.set(die.name, [...(globals.get(die.name) ?? []), die]);
      }
    };
    visit(unit.root);
    return globals;
  }

  #tableOf(unit: Unit): LineTable {
    let table = this.#tables.get(unit);
    if (!table) this.#tables.set(unit, (table = new LineTable(unit)));
    return table;
  }
}
