import { isDebugError } from 'debugmcp-plugin-api';
import { findFunction } from '../breakpoints/function-names.ts';
import { CURRENT, type Location } from '../delve/api.ts';
import type { Delve } from '../delve/client.ts';
import { isRecorders, type Packages } from '../engine/packages.ts';
import type { CompiledRule } from '../rewriting/rewriter.ts';
import { escapeRegExp } from '../values/values.ts';
import { SLOTS } from './board.ts';

/** A rule's code in the binary. A generic function has it once for each instance. See runtime/rewriter/rules.go. */
export interface Guard {
  id: number;
  rule: CompiledRule;
  file: string;
  line: number;
  /** Set if it is at a function's entry. */
  functionName?: string;
  /** From the line's first instruction to the call that judges the pass. */
  beginnings: [from: number, to: number][];
  /** Each pass ends at one of these. */
  passed: number[];
  stopped: number[];
  handedOver: number[];
}

const MARK = /\$0x(5e[\da-f]{6}),/;
const GO_SYNTAX = 2;

/** Looks where each rule was meant to go. `nameInBinary` is a file's. */
export async function findGuards(
  rules: CompiledRule[],
  nameInBinary: (path: string) => Promise<string>,
  delve: Delve,
  packages: Packages,
): Promise<Guard[]> {
  const guards: Guard[] = [];
  for (const rule of rules) {
    try {
      const Loc = rule.function
        ? `/^${escapeRegExp(await findFunction(rule.function, delve, packages)).replaceAll('/', '\\/')}$/`
        : `${await nameInBinary(rule.file ?? '')}:${rule.line}`;
      const [place] = (await delve.call('FindLocation', { Scope: CURRENT, Loc })).Locations ?? [];
      const guard = place && (await guardAt(place, rule, delve));
      if (guard) guards.push(guard);
    } catch (error) {
      // The breakpoint tells of a place that is not there.
      if (isDebugError(error)) throw error;
    }
  }
  return guards;
}

async function guardAt(place: Location, rule: CompiledRule, delve: Delve): Promise<Guard | undefined> {
  const { file, line } = place;
  const guard: Guard = { id: 0, rule, file, line, beginnings: [], passed: [], stopped: [], handedOver: [] };
  for (const start of (place.pcs ?? [place.pc]).map(Number)) {
    const range = { StartPC: start, EndPC: 0, Flavour: GO_SYNTAX };
    const code = (await delve.call('Disassemble', { Scope: CURRENT, ...range })).Disassemble ?? [];
    if (code[0]?.Loc.line === line) guard.functionName = code[0].Loc.function?.name.replace(/\[.*\]/, '');
    const own = code.filter(({ Loc }) => Loc.line === line);
    const judge = own.find(
      ({ DestLoc }) => DestLoc && isRecorders(DestLoc) && DestLoc.function?.name.endsWith('.Pass'),
    );
    if (judge) guard.beginnings.push([start, Number(judge.Loc.pc)]);
    for (const { Loc, Text } of own) {
      const mark = Number.parseInt(MARK.exec(Text)?.[1] ?? '', 16);
      if (!judge || !mark || (mark >> 2) % SLOTS !== rule.slot) continue;
      guard.id = mark >> 2;
      [guard.passed, guard.stopped, guard.handedOver][mark % 4]?.push(Number(Loc.pc));
    }
  }
  return guard.id ? guard : undefined;
}
