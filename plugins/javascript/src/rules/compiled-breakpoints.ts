import type { Rule } from 'debugmcp-plugin-api';
import type { Location } from '../breakpoints/v8-breakpoints.ts';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import type { Slot } from '../in-target/rules.ts';
import type { Loaded } from '../loading/compile-hooks.ts';
import { classify, isSamePath, pathOf } from '../scripts/paths.ts';
import type { Script, Scripts } from '../scripts/scripts.ts';
import type { RemoteRules } from './remote-rules.ts';
import type { Assignment, Contents, RewrittenFile, Site, Spot } from './rewritten-file.ts';

/** A breakpoint of either kind. */
export interface Wanted {
  id: number;
  spot: Spot;
  rule?: Rule;
  /** V8's own breakpoint would slow the program. */
  isWorthCompiling: boolean;
}

/** Gives what is to be in a loaded file in place of what is. Nothing, to leave it. */
export type Edit = (file: RewrittenFile) => Partial<Contents> | undefined | Promise<Partial<Contents> | undefined>;

interface Entry {
  file: RewrittenFile;
  /** What it is compiled as: a path or a URL. */
  name: string;
  /** By the breakpoint's id. */
  assignments: Map<number, Assignment | undefined>;
}

/** Compiles breakpoints into the program's code, where V8's own would keep a function from being optimized. */
export class CompiledBreakpoints {
  readonly #cdp: Cdp;
  readonly #scripts: Scripts;
  readonly #rules: RemoteRules;
  readonly #entries = new Map<RewrittenFile, Entry>();
  /** What each path was last loaded as. */
  readonly #latest = new Map<string, Entry | undefined>();
  wanted: Wanted[] = [];

  constructor(cdp: Cdp, scripts: Scripts, rules: RemoteRules) {
    this.#cdp = cdp;
    this.#scripts = scripts;
    this.#rules = rules;
  }

  /** Gives the code to compile in place of a source, if any breakpoint goes into it. Call `sync` next. */
  async rewrite({ name, source, columnOffset }: Loaded): Promise<string | undefined> {
    const path = pathOf(name.replace(/\?[^\\/]*$/, ''));
    if (!path) return undefined;
    const known = this.#latest.get(path);
    const isSame = known?.file.text.source === source && known.name === name && known.file.contents.trace.length === 0;
    const isCurrent = isSame && this.#lacking(known).length === 0;
    const entry = isCurrent ? known : await this.#open(name, path, source, columnOffset);
    const sites = entry && !isCurrent ? this.#lacking(entry) : [];
    if (entry && sites.length > 0) await this.#write(entry, { sites, trace: [] });
    const isUsed = entry !== undefined && entry.file.contents.sites.length > 0;
    this.#latest.set(path, isUsed ? entry : undefined);
    if (!isUsed) return undefined;
    this.#scripts.expect(entry.file);
    return entry.file.text.code;
  }

  /**
   * Changes a script that is loaded. V8 is `blocked` while a function that would change is on the stack. Otherwise it
   * drops all of its own breakpoints in that script.
   */
  async edit(script: Script, edit: Edit): Promise<'done' | 'blocked' | 'refused'> {
    const { path, url, rewritten, start } = script;
    const isShared = rewritten && this.#scripts.all.some((other) => other !== script && other.rewritten === rewritten);
    if (!path || classify(script) !== 'user' || start.line !== 0 || isShared) return 'refused';
    const source = rewritten ? undefined : await this.#scripts.sourceOf(script.id);
    const entry = rewritten
      ? this.#entries.get(rewritten)
      : source && (await this.#open(url, path, source, start.column));
    const change = entry && (await edit(entry.file));
    if (!entry || !change) return 'refused';

    const { file } = entry;
    const before = file.contents;
    await this.#write(entry, { ...before, ...change });
    await Promise.all([this.sync(), this.#rules.declareIn(script.contextId)]);
    // The program may reach a site before the answer is here.
    script.rewritten = file;
    const request = { scriptId: script.id, scriptSource: file.text.code };
    const { status } = (await this.#cdp.send('Debugger.setScriptSource', request).catch(ignore)) ?? {};
    if (status === 'Ok') {
      this.#scripts.forgetSource(script.id);
      this.#latest.set(path, entry);
      return 'done';
    }
    script.rewritten = rewritten;
    await this.#write(entry, before);
    if (!rewritten) this.#entries.delete(file);
    return status?.startsWith('BlockedByActive') ? 'blocked' : 'refused';
  }

  /** Gives each site the rule of its breakpoint, or turns it off. */
  async sync(): Promise<void> {
    const slots = new Map<string, Slot>();
    for (const entry of this.#entries.values()) {
      for (const site of entry.file.contents.sites) {
        const [first, ...others] = this.#wantedAt(entry, site);
        const code = first && this.#assignmentOf(entry, first)?.codes.get(site);
        slots.set(site.slot, { code, key: others.length === 0 ? first?.rule?.key : undefined });
      }
    }
    await this.#rules.update(
      this.wanted.flatMap(({ rule }) => rule ?? []),
      slots,
    );
  }

  /** Nothing, if V8 must have the breakpoint in this script. */
  assignmentIn({ rewritten }: Script, wanted: Wanted): Assignment | undefined {
    return this.#assignmentOf(rewritten && this.#entries.get(rewritten), wanted);
  }

  /** The same for the text that a file was last loaded with, which V8 may have yet to compile. */
  assignmentAt(path: string, wanted: Wanted): Assignment | undefined {
    return this.#assignmentOf([...this.#latest].find(([each]) => isSamePath(each, path))?.[1], wanted);
  }

  /** Node may compile a file once just to learn its format. That script never runs, and has no sites. */
  hasRewritten({ path = '' }: Script): boolean {
    return this.#latest.get(path) !== undefined;
  }

  /** The breakpoints that a site in the script at this location has stopped for. */
  reachedAt({ scriptId }: Location, sites: Site[]): Wanted[] {
    const script = this.#scripts.get(scriptId);
    const entry = script?.rewritten && this.#entries.get(script.rewritten);
    const reached = entry ? sites.flatMap((site) => this.#wantedAt(entry, site)) : [];
    const lines = reached.flatMap(({ spot }) => ('path' in spot ? spot : []));
    if (script && lines.length > 0) script.showsGenerated = lines.every(({ path }) => !script.map?.covers(path));
    return reached;
  }

  #wantedAt(entry: Entry, site: Site): Wanted[] {
    return this.wanted.filter((wanted) => this.#assignmentOf(entry, wanted)?.codes.has(site));
  }

  #assignmentOf(entry: Entry | undefined, { id, spot, rule }: Wanted): Assignment | undefined {
    if (entry && !entry.assignments.has(id)) entry.assignments.set(id, entry.file.assign(spot, rule));
    return entry?.assignments.get(id);
  }

  #lacking({ file }: Entry): Site[] {
    const worthy = this.wanted.filter(({ isWorthCompiling }) => isWorthCompiling);
    const sites = worthy.flatMap(({ spot, rule }) => file.plan(spot, rule, false) ?? []);
    const inEachFunction = new Map(sites.map((site) => [site.place.owner, site]));
    const spares = [...inEachFunction.values()].flatMap((site) => file.planSpares(site));
    return [...new Map([...spares, ...sites].map((site) => [site.slot, site])).values()];
  }

  /** Nothing, for a source that does not parse. */
  async #open(name: string, path: string, source: string, columnOffset: number): Promise<Entry | undefined> {
    const { RewrittenFile } = await import('./rewritten-file.ts');
    try {
      const file = new RewrittenFile(path, source, this.#rules.registry, columnOffset);
      file.map = await this.#scripts.readMapOf({ url: name, path, mapUrl: file.parsed.mapUrl }, ignore);
      return { file, name, assignments: new Map() };
    } catch {
      return undefined;
    }
  }

  async #write(entry: Entry, contents: Contents): Promise<void> {
    const { file, name } = entry;
    file.write(contents);
    entry.assignments.clear();
    this.#entries.set(file, entry);
    await this.#rules.install();
    await this.#rules.call('conceal', { ...file.text, columnOffset: file.columnOffset }, name, file.shiftsColumns);
  }
}
