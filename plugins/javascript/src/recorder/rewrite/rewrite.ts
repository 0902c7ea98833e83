import type { AnyNode, Program } from 'acorn';
import type { NoticeFacts } from 'debugmcp-plugin-api';
import type { RewriteRequest, Rewritten } from '../script.ts';
import type { FileFilter } from '../settings.ts';
import type { Context, Output } from './context.ts';
import { visit } from './expressions.ts';
import { rewriteModule } from './functions.ts';
import { Insertions } from './insertions.ts';
import { bare, isFunction, type FunctionNode } from './nodes.ts';
import { Origins } from './origins.ts';
import { parseSource } from './parse.ts';
import { Scope } from './scopes.ts';
import { blockContext, rewriteStatements } from './statements.ts';

/** Adds the calls that record a file. One that cannot be rewritten gets a notice and no script. */
export function rewrite(request: RewriteRequest, filter: FileFilter): Rewritten {
  const notices: NoticeFacts[] = [];
  try {
    return { script: rewriteOrThrow(request, filter, notices), notices };
  } catch (error) {
    const { name, message } = error as Error;
    const reason = name === 'SyntaxError' ? `it could not be parsed: ${message}` : message;
    return { notices: [{ path: request.path, reason: `it ran unrecorded, since ${reason}` }] };
  }
}

function rewriteOrThrow(request: RewriteRequest, filter: FileFilter, notices: NoticeFacts[]): Rewritten['script'] {
  const { path, source, form } = request;
  const { program, mapUrl } = parseSource(source, form);
  const wrapper = form === 'script' ? findWrapper(program) : undefined;
  const origins = new Origins(path, source);
  try {
    const shift = wrapper ? wrapper.body.start + (source[wrapper.body.start + 1] === '{' ? 2 : 1) : 0;
    if (mapUrl) origins.readMap(mapUrl, shift);
  } catch (error) {
    notices.push({
      path,
      reason: `its lines are the built file's, since its source map cannot be used: ${(error as Error).message}`,
    });
  }
  if (!origins.hasMap && filter.isBuildOutput(path)) {
    const reason = 'it ran unrecorded, since it is build output with no source map';
    notices.push({ path, reason, advice: 'Build with source maps, or name the file in `include`.' });
    return undefined;
  }

  const wanted = new Map<string, boolean>();
  const isIncluded = filter.select(path) === 'included';
  const wants = (file: string): boolean => {
    if (!wanted.has(file)) wanted.set(file, isIncluded ? filter.select(file) !== 'excluded' : filter.wants(file));
    return wanted.get(file)!;
  };
  const key = `k${Math.random().toString(36).slice(2, 12)}`;
  const insertions = new Insertions();
  const output: Output = {
    request,
    key,
    insertions,
    functions: [],
    statements: [],
    notices,
    wants,
    wrapper,
    ancestors: [],
  };
  const context: Context = { output, origins, scope: new Scope(), privateFields: new Set(), depth: 0, visit };
  const start = source.startsWith('#!') ? (origins.lineStarts[1] ?? source.length) : 0;
  if (form === 'module') rewriteModule(program.body, start, context);
  else rewriteStatements(program.body, start, blockContext(program.body, context));

  const { functions, statements } = output;
  for (const each of functions) each.locals = [...new Set(each.locals)].filter((name) => !each.params.includes(name));
  const text = insertions.applyTo(source, origins.lineStarts);
  return { key, path, source, ...text, hasSourceMap: origins.hasMap, functions, statements };
}

/** Vitest's is `async (…, require) => {{…}}`, and Jest's may be `({"Object.<anonymous>": function (…, require) {…}})`. */
function findWrapper({ body }: Program): FunctionNode | undefined {
  const last = body.at(-1);
  let node: AnyNode | undefined = last?.type === 'ExpressionStatement' ? bare(last.expression) : undefined;
  if (node?.type === 'ObjectExpression' && node.properties[0]?.type === 'Property') node = node.properties[0].value;
  if (!node || !isFunction(node)) return undefined;
  const isLoader = node.params.some(
    (each) => each.type === 'Identifier' && /^(require|__vite_ssr_import__)$/.test(each.name),
  );
  return isLoader ? node : undefined;
}
