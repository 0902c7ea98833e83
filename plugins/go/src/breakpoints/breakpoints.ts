import { realpathSync } from 'node:fs';
import { isDebugError, messageOf, type DebugProtocol } from 'debugmcp-plugin-api';
import type { Delve } from '../delve/client.ts';
import type { Packages } from '../engine/packages.ts';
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
  readonly #lists = new Map<string | symbol, Map<string | number, Claim>>();
  readonly #claims = new WeakSet<Claim>();
  #sources: Promise<string[]> | undefined;

  constructor(delve: Delve, sites: Sites, packages: Packages) {
    this.#delve = delve;
    this.#sites = sites;
    this.#packages = packages;
  }

  async setLines(path: string, wanted: DebugProtocol.SourceBreakpoint[]): Promise<DebugProtocol.Breakpoint[]> {
    const lines = wanted.map(({ line }) => line);
    let file: Promise<SourceFile> | undefined;
    const claimFor = async (line: number): Promise<Claim> => this.#claimLine(await (file ??= this.#open(path)), line);
    const answers = await this.#replace(path, lines, claimFor);
    for (const { line, condition } of wanted) {
      const claim = this.#lists.get(path)?.get(line);
      if (claim && claim.condition !== condition) await this.#sites.setCondition(claim, condition);
    }
    return answers;
  }

  setFunctions(names: string[]): Promise<DebugProtocol.Breakpoint[]> {
    return this.#replace(FUNCTIONS, names, async (name) =>
      this.#sites.claim({ functionName: await findFunction(name, this.#delve, this.#packages) }),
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
    keys: Key[],
    claimFor: (key: Key) => Promise<Claim>,
  ): Promise<DebugProtocol.Breakpoint[]> {
    const list = this.#lists.get(listKey) ?? new Map<string | number, Claim>();
    this.#lists.set(listKey, list);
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
    return Promise.all(keys.map(answer));
  }

  async #open(path: string): Promise<SourceFile> {
    const lines = linesOf(path) ?? [];
    return { nameInBinary: await this.#nameInBinary(path), lines };
  }

  #claimLine({ nameInBinary: file, lines }: SourceFile, line: number): Promise<Claim> {
    return this.#sites.claim({ file, line: firstWithCode(lines, line) }).catch((error: unknown) => {
      if (!/could not find/.test(messageOf(error))) throw error;
      throw new Error('That line has no statement, or nothing calls its function and the linker dropped it.');
    });
  }

  async #nameInBinary(path: string): Promise<string> {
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
