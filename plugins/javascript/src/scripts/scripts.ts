import { isDebugError, messageOf } from 'debugmcp-plugin-api';
import type { Protocol } from 'devtools-protocol';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import { INJECTED_FOLDER } from '../launch/injected-files.ts';
import type { RewrittenFile } from '../rules/rewritten-file.ts';
import type { Files } from './files.ts';
import { positionOf } from './lines.ts';
import { classify, isSamePath, pathOf } from './paths.ts';
import { readMap } from './read-map.ts';
import type { SourceMap } from './source-map.ts';
import type { Position } from './syntax.ts';

export interface Script {
  id: string;
  url: string;
  /** Absent for Node's own scripts, for ours, and for evaluated code. */
  path?: string;
  hash: string;
  contextId: number;
  isModule: boolean;
  mapUrl?: string;
  /** Where `vm` was told that it begins. */
  start: Position;
  /** Set if breakpoints are compiled into it. V8's positions are then in that code, and a map's are in its source. */
  rewritten?: RewrittenFile;
  /** Set once `readMaps` has read it. */
  map?: SourceMap;
  /** The last breakpoint to stop in it was set in the generated file, so that is the one to show. */
  showsGenerated?: boolean;
}

/** A place as the agent is shown it. */
export interface Place extends Position {
  path?: string;
  name: string;
  /** The compiler added this code, and no line of the user's stands for it. */
  isGenerated?: boolean;
}

const KEPT_SOURCES = 8;

/** The scripts that V8 has compiled, and the files behind them. */
export class Scripts {
  readonly #byId = new Map<string, Script>();
  readonly #maps = new Map<string, Promise<SourceMap | undefined>>();
  readonly #sources = new Map<string, string>();
  #expected: RewrittenFile | undefined;
  readonly #cdp: Cdp;
  readonly #files: Files;
  readonly #warn: (message: string) => void;

  constructor(cdp: Cdp, files: Files, warn: (message: string) => void) {
    this.#cdp = cdp;
    this.#files = files;
    this.#warn = warn;
    cdp.on('Debugger.scriptParsed', ({ scriptId: id, url, hash, executionContextId: contextId, ...more }) => {
      const path = pathOf(url);
      // Each evaluation is a script without a URL, and there is no end to those.
      if (!url || path?.startsWith(INJECTED_FOLDER)) return;
      const { isModule = false, sourceMapURL, startLine: line, startColumn: column, length } = more;
      const rewritten = path && length === this.#expected?.text.code.length ? this.#expected : undefined;
      if (rewritten) this.#expected = undefined;
      const [mapUrl, start, map] = [sourceMapURL || undefined, { line, column }, rewritten?.map];
      this.#byId.set(id, { id, url, path, hash, contextId, isModule, mapUrl, map, start, rewritten });
    });
  }

  get all(): Script[] {
    return [...this.#byId.values()];
  }

  get(id: string): Script | undefined {
    return this.#byId.get(id);
  }

  /** Call when V8 is about to compile this code. */
  expect(file: RewrittenFile): void {
    this.#expected = file;
  }

  forgetSource(scriptId: string): void {
    this.#sources.delete(scriptId);
  }

  /** The newest script that a stack's text calls so. */
  named(name: string): Script | undefined {
    return this.all.findLast(({ url, path }) => url === name || path === name);
  }

  /** Nothing, for a script that has been collected. */
  async sourceOf(scriptId: string): Promise<string | undefined> {
    const source =
      this.#sources.get(scriptId) ??
      (await this.#cdp.send('Debugger.getScriptSource', { scriptId }).catch(ignore))?.scriptSource;
    if (source !== undefined) this.#sources.set(scriptId, source);
    for (const oldest of [...this.#sources.keys()].slice(0, -KEPT_SOURCES)) this.#sources.delete(oldest);
    return source;
  }

  async readMaps(scripts: Script[]): Promise<void> {
    const unread = scripts.filter(({ mapUrl, map }) => mapUrl && !map);
    await Promise.all(
      unread.map(async (script) => {
        const key = `${script.hash} ${script.url}`;
        const reading = this.#maps.get(key) ?? this.readMapOf(script, this.#warn);
        this.#maps.set(key, reading);
        script.map = await reading;
      }),
    );
  }

  /** Packages often name maps that they do not ship, so theirs are read only for a breakpoint in them. */
  readOwnMaps(scripts: Script[] = this.all): Promise<void> {
    return this.readMaps(scripts.filter((script) => script.mapUrl && classify(script) !== 'library'));
  }

  placeOf(location: Protocol.Debugger.Location): Place {
    const { url: name = '<eval>', path, map, showsGenerated, rewritten } = this.get(location.scriptId) ?? {};
    const { line, column } = rewritten?.toSource(positionOf(location)) ?? positionOf(location);
    const generated = { name, path, line, column };
    if (!map || showsGenerated) return generated;
    const original = map.toOriginal(generated);
    // A file that the agent can open is of more use than one that is not there.
    const isOpenable = (each: string | undefined): boolean => each !== undefined && !map.isMissing(each);
    if (path && !(original ? isOpenable(original.path) : map.paths.some(isOpenable))) return generated;
    return original ? { ...original, name } : { name, line, column, isGenerated: true };
  }

  async list(): Promise<{ name: string; path?: string }[]> {
    await this.readOwnMaps();
    const sources = this.all.flatMap(({ url, path, map }) => [
      { name: url, path },
      ...(map?.paths ?? []).flatMap((each) => (each ? [{ name: each, path: each }] : [])),
    ]);
    return [...new Map(sources.map((source) => [source.path ?? source.name, source])).values()];
  }

  /** The text of a file that the program was loaded from. */
  async textOf(path: string): Promise<string> {
    await this.readOwnMaps();
    const map = this.all.findLast((script) => script.map?.covers(path))?.map;
    if (map) return map.contentOf(path) ?? this.#files.read(path);
    const script = this.all.findLast((each) => isSamePath(each.path, path));
    const text = script && (script.rewritten?.text.source ?? (await this.sourceOf(script.id)));
    if (text === undefined) throw new Error(`the program has not loaded ${path}`);
    return text;
  }

  /** The text of a file that a script was compiled from, if it can be had. */
  async originalOf({ map }: Script, path: string): Promise<string | undefined> {
    return map?.contentOf(path) ?? this.#files.read(path).catch(ignore);
  }

  async readMapOf(
    script: Pick<Script, 'url' | 'path' | 'mapUrl'>,
    warn: (message: string) => void,
  ): Promise<SourceMap | undefined> {
    if (!script.mapUrl) return undefined;
    try {
      const { SourceMap } = await import('./source-map.ts');
      return new SourceMap(await readMap(script, script.mapUrl, this.#files), this.#files);
    } catch (error) {
      if (isDebugError(error, 'engine_lost')) return undefined;
      const cause = `The source map of ${script.path ?? script.url} cannot be used (${messageOf(error).slice(0, 200)})`;
      warn(`${cause}, so its generated code is shown. Rebuild it, or set breakpoints in that file.`);
      return undefined;
    }
  }
}
