import { dirname, join } from 'node:path';
import { messageOf, type Context, type KnownBreakpoint } from 'debugmcp-plugin-api';
import { plain } from '../breakpoints/function-names.ts';
import type { Flag } from '../command/go-line.ts';
import { moduleOf, patternsFor, type BuildPlan, type Settings } from '../command/settings.ts';
import { SLOTS } from '../rules/board.ts';
import { planRewriting, type CompiledRule } from './rewriter.ts';

/** The rules that a run's builds have been asked to compile in. Each keeps its slot. */
export class CompiledRules {
  readonly all: CompiledRule[] = [];
  readonly #context: Context;
  readonly #slots = new Map<string, number>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** The plugin finds a guard by its instructions, and its board by its process. */
  static canHave(breakpoints: KnownBreakpoint[] = []): boolean {
    return process.platform === 'linux' && process.arch === 'x64' && breakpoints.some(isGoRule);
  }

  /** What to add to a debug build that has these flags. Without it, Delve applies the rules. */
  async plan(breakpoints: KnownBreakpoint[], flags: Flag[], settings: Settings): Promise<BuildPlan | undefined> {
    if (!CompiledRules.canHave(breakpoints)) return undefined;
    const rules = breakpoints.filter(isGoRule).flatMap((each) => this.#add(each) ?? []);
    const patterns = patternsFor(
      settings,
      rules.map(({ file }) => (file ? dirname(file) : join(moduleOf(settings), '...'))),
    );
    return planRewriting({ task: { rules }, patterns, flags }, settings, this.#context).catch((error: unknown) => {
      this.#context.log(`No rule is compiled in, as ${messageOf(error)}`);
      return undefined;
    });
  }

  #add({ file, line, function: name, rule }: KnownBreakpoint): CompiledRule | undefined {
    const wanted = { file, line, function: name && plain(name), condition: rule?.condition, logged: rule?.logged };
    const key = JSON.stringify(wanted);
    if (!this.#slots.has(key) && this.all.length < SLOTS)
      this.#slots.set(key, this.all.push({ ...wanted, slot: this.all.length }) - 1);
    return this.all[this.#slots.get(key) ?? -1];
  }
}

function isGoRule({ file, rule }: KnownBreakpoint): boolean {
  return rule !== undefined && (file?.endsWith('.go') ?? true);
}
