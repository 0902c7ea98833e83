import { join } from 'node:path';
import { messageOf, type Context, type Events, type Rule, type Tally } from 'debugmcp-plugin-api';
import { parseExpression } from '../expressions/parser.ts';
import type { Unit } from '../generated/unit.ts';
import { constant, OP, piece, SITE, type Code } from '../probes/code.ts';
import { attempt, Compiler } from '../probes/compiler.ts';
import { compileCondition } from '../probes/conditions.ts';
import { buildRuntime, LIBRARY_AT, LINES_AT, pathBytes, planHeader, planPath, wordBytes } from '../probes/plan.ts';
import { lineBefore } from '../probes/points.ts';
import { MappedFile, MAX_RULES, RuleFile } from '../probes/shared-file.ts';
import type { Program, Statement } from '../program.ts';
import { LogForm } from './rule-log.ts';

interface Plan {
  file: MappedFile;
  /** In words from the start of its lines. */
  next: number;
  end: number;
}

/** Where a rule's code lies in a plan, and the line whose probe runs it. */
interface Site {
  plan: Plan;
  line: number;
  at: number;
}

const CODE_WORDS = 256 * 1024;

/** Rules that the program applies itself, at its probes. They can be set and removed while it runs. */
export class ProgramRules {
  readonly #context: Context;
  readonly #plans = new Map<string, Plan & { programs: Program[] }>();
  readonly #path: string;
  /** By key. A rule that the program cannot apply has no sites. */
  readonly #sites = new Map<string, Site[]>();
  /** By slot. */
  readonly #keys: string[] = [];
  readonly #forms: LogForm[] = [];
  #armed: Site[] = [];
  #file: RuleFile | undefined;
  #opening: Promise<void> | undefined;

  /** Without a `pid`, they are for the first process that runs these units. */
  constructor(units: Unit[], context: Context, pid = 0) {
    this.#context = context;
    this.#path = join(units[0]?.folder ?? '', `${pid}.rules`);
    for (const unit of units.filter(({ isProbed }) => isProbed)) {
      const { name, programs, lineCount } = unit;
      const [next, end] = [lineCount + 1, lineCount + CODE_WORDS];
      if (this.#plans.has(name)) continue;
      const file = new MappedFile(planPath(unit, pid), LINES_AT + 4 * end);
      file.write(0, planHeader({ owner: pid, log: this.#path }));
      this.#plans.set(name, { file, next, end, programs });
    }
  }

  get canApply(): boolean {
    return this.#plans.size > 0;
  }

  get logs(): boolean {
    return this.#forms.length > 0;
  }

  /** Arms these and no others, as far as it can. It gives the keys of those that the program applies. */
  async arm(wanted: { rule: Rule; statements: Statement[] }[]): Promise<Set<string>> {
    if (wanted.length > 0 && this.canApply) await (this.#opening ??= this.#open());
    for (const { rule, statements } of wanted)
      if (!this.#sites.has(rule.key)) this.#sites.set(rule.key, attempt(() => this.#add(rule, statements)) ?? []);
    const sites = wanted.flatMap(({ rule }) => this.#sites.get(rule.key) ?? []);
    const set = ({ plan, line }: Site, at: number): void => plan.file.write(LINES_AT + 4 * line, wordBytes([at]));
    for (const site of this.#armed)
      if (!sites.some(({ plan, line }) => plan === site.plan && line === site.line)) set(site, 0);
    for (const site of sites) if (!this.#armed.includes(site)) set(site, site.at);
    this.#armed = sites;
    return new Set(wanted.flatMap(({ rule: { key } }) => (this.#sites.get(key)?.length ? key : [])));
  }

  /** Nothing, unless a probe wants the program stopped at its statement. It has a key if its rule has said so. */
  takeVerdict(): { key?: string } | undefined {
    const verdict = this.#file?.takeVerdict();
    return verdict ? { key: this.#keys[verdict - 1] } : undefined;
  }

  tallies(): Tally[] {
    return this.#keys.map((key, slot) => ({ key, passes: 0, hits: 0, ...this.#file?.tallyOf(slot) }));
  }

  async takeHits(): Promise<Events['logged']['hits']> {
    const log = (this.logs && this.#file?.takeHits()) || Buffer.alloc(0);
    const hits: Events['logged']['hits'] = [];
    for (let at = 0, end; at < log.length; at = end) {
      const form = this.#forms[log.readInt32LE(at) - 1] as LogForm;
      end = at + 4 * log.readInt32LE(at + 4);
      hits.push([form.key, ...(await form.valuesOf(log, at + 8, end))]);
    }
    return hits;
  }

  close(): void {
    for (const { plan, line } of this.#armed.splice(0)) plan.file.write(LINES_AT + 4 * line, wordBytes([0]));
    for (const { file } of this.#plans.values()) file.close();
    this.#plans.clear();
    this.#file?.close();
  }

  async #open(): Promise<void> {
    try {
      const library = await buildRuntime(this.#context);
      if (!library || !this.canApply) return;
      for (const { file } of this.#plans.values()) file.write(LIBRARY_AT, pathBytes(library));
      this.#file = new RuleFile(this.#path);
    } catch (error) {
      this.#context.warn(`Conditions and logpoints stop the program at each pass, which is slow. ${messageOf(error)}`);
    }
  }

  #add(rule: Rule, statements: Statement[]): Site[] {
    const slot = this.#keys.length;
    if (!this.#file || slot >= MAX_RULES) return [];
    const sites: Site[] = [];
    for (const statement of statements) {
      const plan = this.#plans.get(statement.cFile);
      const program = plan?.programs.find(({ code }) => code.statements.includes(statement));
      const code = program && this.#compile(rule, slot, program);
      if (!plan || !code || plan.next + code.length > plan.end) return [];
      plan.file.write(LINES_AT + 4 * plan.next, wordBytes(code));
      sites.push({ plan, line: lineBefore(statement), at: plan.next });
      plan.next += code.length;
    }
    this.#keys.push(rule.key);
    this.#file.add(slot, rule);
    return sites;
  }

  #compile({ key, condition, logged, ignoresErrors }: Rule, slot: number, program: Program): Code {
    const compiler = new Compiler(program, true);
    const test = condition ? compileCondition(compiler, parseExpression(condition, program)) : constant(1);
    const form = logged && new LogForm(key, logged, compiler);
    const head = [SITE.RULE, slot, Number(ignoresErrors === true), form ? this.#forms.push(form) : 0];
    return [...head, ...piece([...(compiler.usesPointers ? [OP.FORGET] : []), ...test]), ...piece(form?.code ?? [])];
  }
}
