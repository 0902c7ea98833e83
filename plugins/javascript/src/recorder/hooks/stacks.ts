import { isObject } from '../runtime/reflect.ts';
import { lastAtMost, lineStartsOf, sourceOffset, type RewrittenText, type RewrittenTexts } from '../script.ts';

type Hook = (this: unknown, error: unknown, sites: NodeJS.CallSite[]) => unknown;
type Site = NodeJS.CallSite & { getEnclosingLineNumber(): number | null; getEnclosingColumnNumber(): number | null };

export const DEFAULT_FRAMES = 10;

/** Where each error whose stack has been read was made, in the code as it was before rewriting. */
export const placesOfErrors = new WeakMap<object, { name: string; line: number; column: number }>();

const lineStarts = new WeakMap<RewrittenText, number[]>();
const originals = new WeakMap<object, Hook>();
const wrappers = new WeakMap<object, Hook>();
const corrected = new WeakSet<object>();

/** Gives stack traces the columns of a plain run, whoever formats them, and leaves the recorder's frames out. */
export function correctStacks(ProgramError: ErrorConstructor, scripts: RewrittenTexts): void {
  const standard = Reflect.get(ProgramError, 'prepareStackTrace') as Hook | undefined;
  let hook: unknown = standard;
  const wrap = (inner: Hook): Hook => {
    const wrapper: Hook = function (error, sites) {
      return Reflect.apply(inner, this, [error, Array.isArray(sites) ? correct(error, sites, scripts) : sites]);
    };
    originals.set(wrapper, inner);
    wrappers.set(inner, wrapper);
    return wrapper;
  };
  Reflect.defineProperty(ProgramError, 'prepareStackTrace', {
    configurable: true,
    get() {
      const inner = typeof hook === 'function' ? (hook as Hook) : standard;
      return inner ? (wrappers.get(inner) ?? wrap(inner)) : hook;
    },
    set(this: object, value: unknown) {
      if (this === ProgramError) hook = (isObject(value) && originals.get(value)) || value;
      else Reflect.defineProperty(this, 'prepareStackTrace', { value, writable: true, configurable: true });
    },
  });
}

/** The array stays the program's own kind, so it is changed in place. */
function correct(error: unknown, sites: NodeJS.CallSite[], scripts: RewrittenTexts): NodeJS.CallSite[] {
  if (corrected.has(sites)) return sites;
  corrected.add(sites);
  const most = sites.length === DEFAULT_FRAMES + 1 ? DEFAULT_FRAMES : sites.length;
  let kept = 0;
  for (let index = 0; index < sites.length && kept < most; index++) {
    const site = sites[index] as Site;
    const name = site.getFileName?.();
    if (name?.startsWith(__dirname)) continue;
    sites[kept++] = corrected.has(site) ? site : correctSite(site, scripts);
    if (!name || !isObject(error) || placesOfErrors.has(error)) continue;
    const top = sites[kept - 1]!;
    placesOfErrors.set(error, { name, line: top.getLineNumber() ?? 0, column: top.getColumnNumber() ?? 0 });
  }
  sites.length = kept;
  return sites;
}

function correctSite(site: Site, scripts: RewrittenTexts): NodeJS.CallSite {
  const script = scripts.byName(site.getFileName?.());
  if (!script) return site;
  const columnAt = (line: number | null, column: number | null): number | null => {
    if (line === null || column === null) return column;
    if (!lineStarts.has(script)) lineStarts.set(script, lineStartsOf(script.code));
    const index = line - 1 - (script.lineOffset ?? 0);
    const [start, shift] = [lineStarts.get(script)![index], index === 0 ? (script.columnOffset ?? 0) : 0];
    if (start === undefined) return column;
    const lineStart = lastAtMost(script.starts, start - 1) < 0 ? start : sourceOffset(script, start - 1) + 1;
    return sourceOffset(script, start + column - 1 - shift) - lineStart + 1 + shift;
  };
  const [line, shifted] = [site.getLineNumber(), site.getColumnNumber()];
  const column = columnAt(line, shifted);

  // Libraries copy a site by the names on its prototype.
  const methods: Record<string, unknown> = {};
  for (const key of Object.getOwnPropertyNames(Object.getPrototypeOf(site))) {
    const method = Reflect.get(site, key) as () => unknown;
    methods[key] = key === 'constructor' ? method : (): unknown => Reflect.apply(method, site, []);
  }
  methods.getColumnNumber = (): unknown => column;
  methods.getEnclosingColumnNumber = (): unknown =>
    columnAt(site.getEnclosingLineNumber(), site.getEnclosingColumnNumber());
  const text = (): string => (site as { toString(): string }).toString();
  methods.toString = (): string => text().replace(new RegExp(`:${line}:${shifted}(\\)?)$`), `:${line}:${column}$1`);
  const result = Object.create(methods) as NodeJS.CallSite;
  corrected.add(result);
  return result;
}
