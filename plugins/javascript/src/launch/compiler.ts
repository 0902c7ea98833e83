import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DebugError, upwardsFrom } from 'debugmcp-plugin-api';
import { COMPILED } from '../injected/resolve.ts';
import type { Options } from '../options.ts';
import { injected } from './injected-files.ts';
import { findPackage, nearestPackage, readPackage, resolvePreload } from './packages.ts';

/** Flags by which the user has chosen how to compile. */
const CHOSEN =
  /(^|[\s=\\/@])(tsx|ts-node|babel|swc-node|esbuild-register|sucrase|jiti|tsimp)(?=$|[\s\\/"])|-(strip|transform)-types\b/;
const BABEL_CONFIGS = ['.babelrc', 'babel.config'].flatMap((name) =>
  ['', '.json', '.js', '.cjs', '.mjs'].map((ending) => name + ending),
);

/** Node's flags for a program that it cannot run as it is: the program's own compiler, or else ours. */
export function compilerFlags(program: string, given: string[], { autoLoadBabel }: Options, cwd: string): string[] {
  const isCompiled = COMPILED.test(program);
  if (autoLoadBabel) return babelFlags(program);
  if (!isCompiled || given.some((each) => CHOSEN.test(each))) return [];
  const flag = (kind: 'require' | 'import' | 'loader', name: string): string[] => [
    `--${kind}`,
    resolvePreload(kind, name, program, cwd),
  ];
  const isModule = isEsModule(program);
  if (findPackage('tsx', program)) return flag('import', 'tsx');
  if (findPackage('ts-node', program) && !program.endsWith('.jsx')) {
    return isModule ? flag('loader', 'ts-node/esm') : flag('require', 'ts-node/register');
  }
  // Babel's hook compiles CommonJS only.
  const hasBabel = autoLoadBabel !== false && !isModule && findPackage('@babel/register', program);
  if (hasBabel && hasBabelConfig(program)) return babelFlags(program);
  return isModule
    ? ['--import', pathToFileURL(injected('typescript-esm')).href]
    : ['--require', injected('typescript')];
}

function babelFlags(program: string): string[] {
  if (findPackage('@babel/register', program)) return ['--require', injected('babel')];
  const cause = `\`autoLoadBabel\` needs @babel/register in a node_modules above ${program}`;
  throw new DebugError('missing_toolchain', cause, 'Run npm install --save-dev @babel/register.');
}

function hasBabelConfig(program: string): boolean {
  return upwardsFrom(dirname(program)).some(
    (folder) => readPackage(folder)?.babel ?? BABEL_CONFIGS.some((name) => existsSync(join(folder, name))),
  );
}

/** In a package that does not say, `import` is compiled to `require`, unless the file does what only a module can. */
function isEsModule(program: string): boolean {
  if (/\.[cm]ts$/.test(program)) return program.endsWith('.mts');
  const type = nearestPackage(program)?.type;
  if (type) return type === 'module';
  return /\bimport\.meta\b|^(?!.*\basync\b|\/[/*])(\S.*\W)?await\b/m.test(readFileSync(program, 'utf8'));
}
