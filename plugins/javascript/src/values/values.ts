import {
  DebugError,
  type Arguments,
  type ChildrenPage,
  type ChildrenQuery,
  type DebugProtocol,
  type EvaluationFacts,
  type Variable,
} from 'debugmcp-plugin-api';
import type { Protocol } from 'devtools-protocol';
import { ignore, type Cdp } from '../cdp/cdp.ts';
import { resultOf } from '../cdp/evaluate.ts';
import { argumentFor, invoke, type RemoteHelper } from '../cdp/remote-helper.ts';
import { importedNamesIn } from '../expressions/imports.ts';
import type { Described, Page } from '../in-target/viewer.ts';
import { positionOf } from '../scripts/lines.ts';
import type { Script, Scripts } from '../scripts/scripts.ts';
import { asExpression } from './evaluate.ts';
import { FrameEvaluator } from './frame-evaluator.ts';
import { isCompiledExport, isCompilersName, isRunnersObject, parametersAt } from './names.ts';
import { byValue, RemoteViewer } from './remote-viewer.ts';

type CallFrame = Protocol.Debugger.CallFrame;
type RemoteObject = Protocol.Runtime.RemoteObject;
type Source = { frame: CallFrame } & ({ scopeIndex: number } | { handle: number; path?: string });

const COMMONJS_NAMES = new Set(['exports', 'require', 'module', '__filename', '__dirname']);
const IDENTIFIER = /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u;
const ASSIGN_MS = 10_000;
const importedNames = new WeakMap<Script, Set<string>>();

/** The scopes and values of one pause. */
export class Values {
  readonly #cdp: Cdp;
  readonly #scripts: Scripts;
  readonly #helper: RemoteHelper;
  readonly #evaluator: FrameEvaluator;
  readonly #viewers = new Map<number | undefined, RemoteViewer>();
  readonly #sources: Source[] = [];
  /** V8's scope objects are copies from the moment of the pause, so an evaluation can outdate them. */
  #hasEvaluated = false;

  constructor(cdp: Cdp, scripts: Scripts, helper: RemoteHelper, stack: CallFrame[]) {
    this.#evaluator = new FrameEvaluator(cdp, scripts, helper, stack);
    this.#helper = helper;
    this.#cdp = cdp;
    this.#scripts = scripts;
  }

  async scopes(frame: CallFrame): Promise<DebugProtocol.Scope[]> {
    const own = ownScopeIndex(frame);
    const scopes = frame.scopeChain.map(({ type, name }, scopeIndex) => ({
      name: type.charAt(0).toUpperCase() + type.slice(1) + (type === 'closure' && name ? ` (${name})` : ''),
      presentationHint: scopeIndex <= own ? ('locals' as const) : undefined,
      expensive: type === 'global',
      variablesReference: this.#sources.push({ frame, scopeIndex }),
    }));
    // The registry of rules may be all that is in the scope of scripts.
    const index = frame.scopeChain.findIndex(({ type }) => type === 'script');
    const isEmpty = index > own && (await this.#readScope(frame, index, 0, 0)).total === 0;
    return isEmpty ? scopes.toSpliced(index, 1) : scopes;
  }

  async children({ parent, start, count }: ChildrenQuery): Promise<ChildrenPage> {
    const source = this.#sources[parent.variablesReference - 1];
    if (!source) throw new DebugError('stale_reference', 'The program has moved', 'Read the variables again.');
    const { frame } = source;
    const viewer = this.#viewerFor(frame);
    if ('handle' in source) {
      const page = await viewer.call('children', ...byValue(source.handle, start, count, source.path));
      const revealed = await Promise.all(page.variables.map((each) => viewer.withHidden(each)));
      return { ...page, variables: revealed.map((each) => this.#toVariable(each, frame)) };
    }
    const isOwn = source.scopeIndex === ownScopeIndex(frame);
    const isTop = isTopLevel(frame);
    const script = this.#scripts.get(frame.location.scriptId);
    const [{ variables, total }, parameters, renamed] = await Promise.all([
      this.#readScope(frame, source.scopeIndex, start, count),
      isTop ? undefined : this.#parametersOf(frame),
      script?.map?.hasNames ? this.#sourceNamesIn(frame) : undefined,
    ]);
    // Jest, Vitest and tsx wrap a file in a function.
    const { functionName, functionLocation: head } = frame;
    const isAdded = !functionName && head?.lineNumber === 0 && script?.map && !script.map.toOriginal(positionOf(head));
    const isFileLevel =
      isTop || Boolean(isAdded) || ['__dirname', '__vite_ssr_import__'].some((name) => parameters?.has(name));
    const isLocal = source.scopeIndex <= ownScopeIndex(frame);
    const imported = isFileLevel && isLocal && script ? await this.#importedNamesIn(script) : undefined;
    const isSpecial = ({ name, type }: Described): boolean =>
      Boolean(imported?.has(name)) ||
      (isFileLevel && isLocal && (isOwn || !isTop) && (COMMONJS_NAMES.has(name) || type === 'function')) ||
      (isFileLevel && isOwn && (name === 'this' || Boolean(parameters?.has(name)))) ||
      (script?.mapUrl !== undefined && isCompilersName(name));
    const convert = async (described: Described): Promise<Variable> => {
      if (isSpecial(described) || (isLocal && isRunnersObject(described)))
        return { ...this.#toVariable(described, frame), presentationHint: { visibility: 'internal' } };
      const name = renamed?.get(described.name) ?? described.name;
      const whole = { ...(await viewer.withHidden(described)), digest: described.digest, name };
      return { ...this.#toVariable(whole, frame), isArgument: isOwn && Boolean(parameters?.has(described.name)) };
    };
    return { variables: await Promise.all(variables.map(convert)), total };
  }

  async evaluate(frame: CallFrame, args: Arguments<'evaluate'>): Promise<Variable & EvaluationFacts> {
    const code = asExpression(args.expression);
    this.#hasEvaluated = true;
    const { result, printed } = await this.#evaluator.evaluate(frame, code, args.timeout);
    const path = /^[\w$.#[\]]+$/.test(code) ? code : `(${code})`;
    return { ...(await this.describe(result, frame, args.maxLength, path)), printed };
  }

  async assign(frame: CallFrame, { expression, value }: Arguments<'setExpression'>): Promise<Variable> {
    if (!frame.callFrameId) {
      throw new DebugError(
        'wrong_state',
        'That frame is not on the stack, so a change would have no effect',
        'Set a breakpoint there, and change it at that stop.',
      );
    }
    // In sloppy mode, a mistyped name would become a global, and a read-only property would stay as it is in silence.
    const assigned = await this.#run(frame, `'use strict'; ${expression} = (${value}\n)`, ASSIGN_MS);
    if (IDENTIFIER.test(expression.trim())) {
      const kept = await this.#run(frame, expression, ASSIGN_MS).catch(ignore);
      const { value: isSame } = kept
        ? await invoke(this.#cdp, await this.#helperIdFor(frame), 'isSame', [assigned, kept].map(argumentFor))
        : { value: false };
      if (!isSame) {
        const cause = `V8 did not take the change: ${expression} is in a frame that runs optimized code, or is a constant`;
        throw new DebugError('unsupported', cause, 'Set a breakpoint in the function, and change it in a later call.');
      }
      await this.#updateExport(frame, expression.trim());
    }
    return this.evaluate(frame, { expression });
  }

  /** A compiler to CommonJS keeps an exported variable twice, and the code may read the other copy. */
  async #updateExport(frame: CallFrame, name: string): Promise<void> {
    const source = (await this.#scripts.sourceOf(frame.location.scriptId)) ?? '';
    if (!isCompiledExport(name, source)) return;
    const scopes = frame.scopeChain.filter(({ type }) => type !== 'global' && type !== 'script');
    const inModule = await this.#viewerFor(frame).call(
      'visibleNames',
      ...scopes.map(({ object }) => argumentFor(object)),
    );
    if (inModule.includes(name)) await this.#run(frame, `exports.${name} = ${name}`, ASSIGN_MS);
  }

  async describe(object: RemoteObject, frame: CallFrame, room?: number, path?: string): Promise<Variable> {
    const { type, description, value } = object;
    // A condition's result needs no viewer, which keeps each of its hits cheap.
    if (type === 'boolean' || type === 'number')
      return { name: '', value: description ?? String(value), type, variablesReference: 0 };
    return this.#toVariable(await this.#viewerFor(frame).describe('', object, room, path), frame);
  }

  async firstOf(scope: Protocol.Debugger.Scope, frame: CallFrame): Promise<Variable | undefined> {
    const page = await this.#viewerFor(frame).call('scope', argumentFor(scope.object), ...byValue({}, 0, 1));
    return page.variables.map((each) => this.#toVariable({ ...each, name: '' }, frame))[0];
  }

  async #run(frame: CallFrame, expression: string, timeout: number | undefined): Promise<RemoteObject> {
    this.#hasEvaluated = true;
    return (await this.#evaluator.evaluate(frame, expression, timeout)).result;
  }

  /** The source's name for each variable, by the script's. */
  async #sourceNamesIn(frame: CallFrame): Promise<Map<string, string>> {
    const { namesIn } = await import('../expressions/script-places.ts');
    return (await namesIn(this.#scripts, frame)).originals;
  }

  async #importedNamesIn(script: Script): Promise<Set<string>> {
    const names = importedNames.get(script) ?? importedNamesIn((await this.#scripts.sourceOf(script.id)) ?? '');
    importedNames.set(script, names);
    return names;
  }

  async #parametersOf({ functionLocation }: CallFrame): Promise<Set<string> | undefined> {
    if (!functionLocation) return undefined;
    const { scriptId, lineNumber: line, columnNumber: column = 0 } = functionLocation;
    return parametersAt((await this.#scripts.sourceOf(scriptId)) ?? '', { line, column });
  }

  async #readScope(frame: CallFrame, index: number, start: number, count: number): Promise<Page> {
    const viewer = this.#viewerFor(frame);
    const scope = frame.scopeChain[index];
    if (!scope) return { variables: [], total: 0 };
    const read = (readers: Protocol.Runtime.CallArgument): Promise<Page> =>
      viewer.call('scope', argumentFor(scope.object), readers, ...byValue(start, count, index <= ownScopeIndex(frame)));
    const isCopy = scope.type !== 'global' && scope.type !== 'with';
    const hidesUnavailable = await this.#helper.beforeReading();
    let page = await read({ value: isCopy ? {} : null });
    const isDoubtful =
      this.#hasEvaluated || (hidesUnavailable && page.variables.some(({ type }) => type === 'undefined'));
    // Below a `with`, reading a name can run a getter.
    const canReread =
      isCopy && frame.callFrameId && frame.scopeChain.slice(0, index).every(({ type }) => type !== 'with');
    if (isDoubtful && canReread) page = await read(argumentFor(await this.#freshReaders(frame, index)));
    const hasThis =
      scope.type === 'local' && !isTopLevel(frame) && frame.this.objectId && frame.this.className !== 'global';
    if (!hasThis) return page;
    const isOnPage = start <= page.total && page.total < start + count;
    const self = isOnPage ? [await viewer.call('describeLocal', { value: 'this' }, argumentFor(frame.this))] : [];
    return { variables: [...page.variables, ...self], total: page.total + 1 };
  }

  /** An object of functions that read the scope's variables as they are now. One that an inner scope hides cannot have changed. */
  async #freshReaders(frame: CallFrame, index: number): Promise<RemoteObject> {
    const scopes = frame.scopeChain.slice(0, index + 1).map(({ object }) => argumentFor(object));
    const names = (await this.#viewerFor(frame).call('visibleNames', ...scopes)).filter((name) =>
      IDENTIFIER.test(name),
    );
    return resultOf(
      await this.#evaluator.send(frame, `({ ${names.map((name) => `["${name}"]: () => ${name}`).join(', ')} })`),
    );
  }

  #helperIdFor(frame: CallFrame): Promise<string> {
    return this.#helper.idIn(this.#contextOf(frame));
  }

  #viewerFor(frame: CallFrame): RemoteViewer {
    const contextId = this.#contextOf(frame);
    const viewer = this.#viewers.get(contextId) ?? new RemoteViewer(this.#cdp, this.#helperIdFor(frame));
    this.#viewers.set(contextId, viewer);
    return viewer;
  }

  #contextOf({ location }: CallFrame): number | undefined {
    return this.#scripts.get(location.scriptId)?.contextId;
  }

  #toVariable(
    { handle, path, hasHidden: _hasHidden, hiddenInside: _hiddenInside, ...described }: Described,
    frame: CallFrame,
  ): Variable {
    if (handle === undefined) return { ...described, variablesReference: 0 };
    return { ...described, variablesReference: this.#sources.push({ frame, handle, path }), identity: String(handle) };
  }
}

/** The function's own scope, or the module's at its top level. Those before it are blocks. */
function ownScopeIndex({ scopeChain }: CallFrame): number {
  return scopeChain.findIndex(({ type }) => type === 'local' || type === 'module' || type === 'script');
}

export function isTopLevel({ functionName, functionLocation }: CallFrame): boolean {
  return !functionName && functionLocation?.lineNumber === 0 && functionLocation.columnNumber === 0;
}
