import { realpathSync } from 'node:fs';
import { isDebugError, messageOf, type DebugProtocol, type Rule } from 'debugmcp-plugin-api';
import type { Delve } from '../delve/client.ts';
import type { Packages } from '../engine/packages.ts';
import type { Rules } from '../rules/rules.ts';
import { linesOf } from '../source-lines.ts';
import { findFunction } from './function-names.ts';
import type { Claim, Sites } from './sites.ts';

interface SourceFile {
  nameInBinary: string;
  /** None if it is not on this machine. */
  lines: string[];
}

const FUNCTIONS = Symbol('functions');
const NO_CODE = /^\s*(\/\/.*)?\s*$/s;

/** The host's line and function breakpoints. It sends whole lists, and only the difference reaches Delve. */
export class Breakpoints {
  readonly #delve: Delve;
  readonly #sites: Sites;
  readonly #packages: Packages;
  readonly #rules: Rules;
  readonly #lists = new Map<string | symbol, Map<string | number, Claim>>();
  readonly #claims = new WeakSet<Claim>();
  #sources: Promise<string[]> | undefined;

  constructor(delve: Delve, sites: Sites, packages: Packages, rules: Rules) {
    this.#rules = rules;
    this.#delve = delve;
    this.#sites = sites;
    this.#packages = packages;
  }

  setLines(path: string, wanted: { line: number; rule?: Rule }[]): Promise<DebugProtocol.Breakpoint[]> {
    let file: Promise<SourceFile> | undefined;
    const claimFor = async (line: number): Promise<Claim> => this.#claimLine(await (file ??= this.#open(path)), line);
    return this.#replace(
      path,
      wanted.map(({ line, rule }) => [line, rule]),
      claimFor,
    );
  }

  setFunctions(wanted: { name: string; rule?: Rule }[]): Promise<DebugProtocol.Breakpoint[]> {
    const claimFor = async (name: string): Promise<Claim> =>
      this.#sites.claim(this.#rules.placeFor({ functionName: await findFunction(name, this.#delve, this.#packages) }));
    return this.#replace(
      FUNCTIONS,
      wanted.map(({ name, rule }) => [name, rule]),
      claimFor,
    );
  }

  has(claim: Claim): boolean {
    return this.#claims.has(claim);
  }

  /** The files that the binary was built from. */
  sources(): Promise<string[]> {
    return (this.#sources ??= this.#delve.call('ListSources', {}).then(({ Sources }) => Sources ?? []));
  }

  async #replace<Key extends string | number>(
    listKey: string | symbol,
    wanted: [Key, Rule | undefined][],
    claimFor: (key: Key) => Promise<Claim>,
  ): Promise<DebugProtocol.Breakpoint[]> {
    const list = this.#lists.get(listKey) ?? new Map<string | number, Claim>();
    this.#lists.set(listKey, list);
    const keys = wanted.map(([key]) => key);
    const kept = new Set<string | number>(keys);
    const dropped = [...list].filter(([key]) => !kept.has(key));
    for (const [key] of dropped) list.delete(key);
    await Promise.all(dropped.map(([, claim]) => this.#sites.release(claim)));
    const answer = async (key: Key): Promise<DebugProtocol.Breakpoint> => {
      try {
        const claim = list.get(key) ?? (await claimFor(key));
        list.set(key, claim);
        this.#claims.add(claim);
        return { id: claim.id, verified: true, line: claim.site.line };
      } catch (error) {
        if (isDebugError(error)) throw error;
        return { verified: false, message: messageOf(error) };
      }
    };
    const answers = await Promise.all(keys.map(answer));
    const set = wanted.flatMap(([key, rule]): [Claim, Rule | undefined][] => {
      const claim = list.get(key);
      return claim ? [[claim, rule]] : [];
    });
    await this.#rules.update(
      set,
      dropped.map(([, claim]) => claim),
    );
    return answers;
  }

  async #open(path: string): Promise<SourceFile> {
    const lines = linesOf(path) ?? [];
    return { nameInBinary: await this.nameInBinary(path), lines };
  }

  #claimLine({ nameInBinary: file, lines }: SourceFile, line: number): Promise<Claim> {
    return this.#sites
      .claim(this.#rules.placeFor({ file, line: firstWithCode(lines, line) }))
      .catch((error: unknown) => {
        if (!/could not find/.test(messageOf(error))) throw error;
        throw new Error('That line has no statement, or nothing calls its function and the linker dropped it.');
      });
  }

  async nameInBinary(path: string): Promise<string> {
    const slashed = path.replaceAll('\\', '/');
    const sources = await this.sources();
    if (sources.includes(slashed)) return slashed;
    const users = sources.filter((source) => this.#packages.classify(source) === 'user');
    const linked = users.find((source) => orNothing(() => realpathSync(source)) === path);
    if (linked) return linked;
    throw new Error('The binary has no code from this file.');
  }
}

/** Only blanks and comments are passed over. A move out of a dropped function would land in some other one. */
function firstWithCode(lines: string[], line: number): number {
  for (let at = line; at <= lines.length; at++) if (!NO_CODE.test(lines[at - 1] ?? '')) return at;
  return line;
}

/** The file may be on another machine. */
function orNothing(read: () => string): string | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
