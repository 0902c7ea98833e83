import type { Events, KnownBreakpoint, Rule, RuleSource } from 'debugmcp-plugin-api';
import type { Redactor } from '../../safety/redaction/redactor.ts';
import type { Breakpoint, BreakpointSpec } from './breakpoint.ts';
import { parseHitCondition } from './hit-condition.ts';
import { expressionsIn, parseLogMessage, renderLogMessage, showLogged, type LogPart } from './log-message.ts';

interface SentRule {
  rule: Rule;
  breakpoint: Breakpoint;
  /** Otherwise the engine has the condition alone, and the host counts and logs each hit. */
  isWhole: boolean;
  message: LogPart[];
  passes: number;
  hits: number;
}

/** The rules that one engine has been given, and what it has made of them. */
export class Rules {
  readonly #byKey = new Map<string, SentRule>();
  readonly #current = new Map<Breakpoint, SentRule>();
  /** The host has counted a hit of these itself, so the engine's numbering of hits would be off. */
  readonly #countedByHost = new WeakSet<Breakpoint>();

  get isEmpty(): boolean {
    return this.#byKey.size === 0;
  }

  /** `isShared` says that other engines have the breakpoint too. A hit's number counts them all. */
  give(breakpoint: Breakpoint, isShared: boolean): Rule | undefined {
    const { spec, status } = breakpoint;
    const isWhole = !spec.hitCondition || !(isShared || this.#countedByHost.has(breakpoint));
    const source = sourceOf(isWhole ? spec : { condition: spec.condition });
    if (!source) return this.drop(breakpoint);
    const ignoresErrors = status.facts.conditionError !== undefined || undefined;
    const known = this.#current.get(breakpoint);
    if (known?.isWhole === isWhole && known.rule.ignoresErrors === ignoresErrors) return known.rule;

    const rule = { key: `r${this.#byKey.size + 1}`, ...source, earlierHits: status.facts.hits, ignoresErrors };
    const sent = { rule, breakpoint, isWhole, message: parseLogMessage(spec.logMessage ?? ''), passes: 0, hits: 0 };
    this.#byKey.set(rule.key, sent);
    this.#current.set(breakpoint, sent);
    return rule;
  }

  drop(breakpoint: Breakpoint): undefined {
    this.#current.delete(breakpoint);
  }

  noteHostHit(breakpoint: Breakpoint): void {
    this.#countedByHost.add(breakpoint);
  }

  /** How much of this pass the engine has judged. The rule may have been replaced since it stopped. */
  verdictOn(breakpoint: Breakpoint, ruled: string[] = []): 'stop' | 'condition holds' | undefined {
    const sent = ruled.map((key) => this.#byKey.get(key)).find((each) => each?.breakpoint === breakpoint);
    return sent && (sent.isWhole ? 'stop' : 'condition holds');
  }

  onTally({ tallies }: Events['tally']): void {
    for (const { key, passes, hits } of tallies) {
      const sent = this.#byKey.get(key);
      if (!sent || passes <= sent.passes) continue;
      sent.breakpoint.status.reach(passes - sent.passes);
      if (sent.isWhole) sent.breakpoint.status.addHits(hits - sent.hits);
      Object.assign(sent, { passes, hits });
    }
  }

  /** The lines that these hits print. */
  onLogged({ hits }: Events['logged'], redactor: Redactor): string {
    let text = '';
    for (const [key, ...values] of hits) {
      const sent = this.#byKey.get(key);
      if (!sent) continue;
      sent.breakpoint.status.fire();
      const shown = (sent.rule.logged ?? []).map((name, index) => showLogged(name, values[index] ?? '', redactor));
      text += renderLogMessage(sent.message, shown);
    }
    return text;
  }
}

/** For a plugin that compiles rules in. */
export function knownBreakpoints(breakpoints: readonly Breakpoint[]): KnownBreakpoint[] {
  return breakpoints
    .filter(({ watchPlace }) => !watchPlace)
    .map(({ linePlace, functionName, spec }) => ({
      ...(linePlace ? { file: linePlace.file, line: linePlace.line } : { function: functionName }),
      rule: sourceOf(spec),
    }));
}

function sourceOf({ condition, hitCondition, logMessage }: Partial<BreakpointSpec>): RuleSource | undefined {
  if (!condition && !hitCondition && !logMessage) return undefined;
  return {
    condition: condition || undefined,
    hitCondition: hitCondition ? parseHitCondition(hitCondition) : undefined,
    logged: logMessage ? expressionsIn(parseLogMessage(logMessage)) : undefined,
  };
}
