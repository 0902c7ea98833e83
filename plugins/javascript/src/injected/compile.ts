import { runInThisContext } from 'node:vm';
import { transform, type Options } from 'sucrase';

/** Turns TypeScript or JSX into JavaScript. Every line stays where it was, so there is no source map. */
export function compile(source: string, path: string, format: 'module' | 'commonjs'): string {
  const pragma = (name: string): string | undefined => new RegExp(`@${name}\\s+([^\\s*]+)`).exec(source)?.[1];
  const isClassic = pragma('jsx') !== undefined || /^import\s+(\* as )?React\b/m.test(source);
  const options: Options = {
    transforms: [
      ...(path.endsWith('.jsx') ? [] : ['typescript' as const]),
      ...(path.endsWith('x') ? ['jsx' as const] : []),
      ...(format === 'commonjs' ? ['imports' as const] : []),
    ],
    disableESTransforms: true,
    preserveDynamicImport: true,
    injectCreateRequireForImportRequire: true,
    production: true,
    jsxRuntime: isClassic ? 'classic' : 'automatic',
    jsxPragma: pragma('jsx'),
    jsxFragmentPragma: pragma('jsxFrag'),
    jsxImportSource: pragma('jsxImportSource'),
  };
  const namespace = findValueNamespace(source);
  if (namespace) {
    fail(`${path}:${namespace}`, 'A namespace with values needs a full compiler. Run npm install --save-dev tsx');
  }
  try {
    return transform(source, options).code;
  } catch (error) {
    const { message, loc } = error as Error & { loc?: { line: number; column: number } };
    return fail(loc ? `${path}:${loc.line}:${loc.column}` : path, message.replace(/ \(\d+:\d+\)$/, ''));
  }
}

/** The line of one. Sucrase would drop it without a word. */
function findValueNamespace(source: string): number | undefined {
  const namespaces = source.matchAll(/(?<=^|[;}] )(?:export )?namespace [\w$.]+\s*\{(.*\}\s*$|[^]*?^\})/gm);
  const found = [...namespaces].find(([, body = '']) =>
    /\bexport (const|let|var|(async )?function|class|enum)\b/.test(body),
  );
  return found && source.slice(0, found.index).split('\n').length;
}

/** Node prints the line that throws, which in this bundle is all of it. */
function fail(place: string, message: string): never {
  const error = new SyntaxError(`${place}: ${message}`);
  error.stack = `SyntaxError: ${error.message}`;
  const raise = runInThisContext('(error) => { throw error; } // node-do-not-add-exception-line') as (
    error: Error,
  ) => never;
  return raise(error);
}
