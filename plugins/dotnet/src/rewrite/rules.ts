// Breakpoints with a condition, a hit count or a log message that are known before a program starts are compiled into it.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileContains, type KnownBreakpoint } from 'debugmcp-plugin-api';
import { assembliesIn, type Copy } from './copy.ts';

export interface LineRule {
  file: string;
  line: number;
  condition?: string;
  logged?: string[];
}

/** What engine/Control/SharedRules.cs takes. */
export interface CompiledRules {
  /** The memory that the engine and the program share. */
  file: string;
  count: number;
  rules: (LineRule & { slot: number; key: string })[];
}

/** The engine lets so many passes by sooner than the compiler starts. */
const FEW_PASSES = 200;

/** Those that are worth compiling in, if any is in a file of an assembly in these folders. */
export async function rulesToCompile(breakpoints: KnownBreakpoint[], folders: string[]): Promise<LineRule[]> {
  const rules = breakpoints.flatMap(({ file, line, rule }): LineRule[] => {
    if (!rule || !line || !file?.endsWith('.cs')) return [];
    const { condition, logged, hitCondition } = rule;
    const stopsSoon = !condition && !logged && hitCondition?.operator === '==' && hitCondition.count <= FEW_PASSES;
    const isAlone = breakpoints.filter((other) => other.file === file && other.line === line).length === 1;
    return isAlone && !stopsSoon ? [{ file, line, condition, logged }] : [];
  });
  if (rules.length === 0) return [];
  const names = rules.map(({ file }) => basename(file));
  const symbols = folders.flatMap(assembliesIn).map((path) => path.replace(/dll$/, 'pdb'));
  return (await Promise.all(symbols.map((path) => fileContains(path, names)))).includes(true) ? rules : [];
}

/** For one process. The engine gives the file its size, before the program can read it. */
export function shareRules({ purpose, rewritten, runtime }: Copy): CompiledRules | undefined {
  if (!('rules' in purpose)) return undefined;
  const file = join(dirname(runtime), randomUUID());
  writeFileSync(file, '', { mode: 0o600 });
  const rules = purpose.rules.map((rule, slot) => ({ ...rule, slot, key: '' }));
  return { file, count: rules.length, rules: rules.filter(({ slot }) => rewritten.slots.includes(slot)) };
}
