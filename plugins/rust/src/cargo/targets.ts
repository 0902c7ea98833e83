import { basename, dirname, sep } from 'node:path';
import { DebugError } from 'debugmcp-plugin-api';
import type { Options } from '../options.ts';

export interface CargoTarget {
  name: string;
  kind: 'lib' | 'bin' | 'example' | 'test' | 'bench';
  /** The source file that the crate starts from. */
  root: string;
  package: string;
  version: string;
  /** The package's folder. */
  folder: string;
  /** Whether the package's `default-run` names it. */
  isDefault: boolean;
  hasTests: boolean;
  requiredFeatures: string[];
}

/** The targets that a source file may be part of: the one that starts from it, or those that start nearest above it. */
export function owningTargets(file: string, targets: CargoTarget[]): CargoTarget[] {
  const exact = targets.filter(({ root }) => root === file);
  if (exact.length > 0) return exact;
  const above = targets.filter(({ root }) => isInside(file, dirname(root)));
  const depth = Math.max(...above.map(({ root }) => dirname(root).length));
  return above.filter(({ root }) => dirname(root).length === depth);
}

/** `path` is a source file, a Cargo.toml or a project's folder. */
export function targetToRun(path: string, all: CargoTarget[], options: Options): CargoTarget {
  const targets = matching(all, options);
  if (options.cargoTarget && targets.length === 1 && targets[0] && isRunnable(targets[0])) return targets[0];
  const named = namedIn(options, path, targets);
  if (named) return named;
  const owners = path.endsWith('.rs') ? owningTargets(path, targets) : [];
  const folder = owners[0]?.folder ?? folderOf(path);
  const binaries = targets.filter(({ kind }) => kind === 'bin');
  // The file's own program, else its package's, else the workspace's.
  const candidates = [owners.filter(isRunnable), binaries.filter((each) => each.folder === folder), binaries].find(
    (group) => group.length > 0,
  );
  const [only, another] = candidates?.some(({ isDefault }) => isDefault)
    ? candidates.filter(({ isDefault }) => isDefault)
    : (candidates ?? []);
  const isTestFile = owners.some(({ kind }) => kind === 'test' || kind === 'bench');
  if (only && !another && !isTestFile) return only;
  const fault = another && !isTestFile ? 'Several programs could be meant' : `${basename(path)} belongs to no program`;
  throw new DebugError('invalid_argument', fault, choices(targets));
}

export function testTargets(path: string, all: CargoTarget[], options: Options): CargoTarget[] {
  const targets = matching(all, options);
  if (options.cargoTarget && targets.length === 1) return targets;
  const named = namedIn(options, path, targets);
  if (named) return [named];
  if (path.endsWith('.rs')) return owningTargets(path, targets);
  const tested = targets.filter(({ hasTests, requiredFeatures }) => hasTests && requiredFeatures.length === 0);
  const own = tested.filter(({ folder }) => folder === folderOf(path));
  return own.length > 0 ? own : tested;
}

function matching(targets: CargoTarget[], { cargoTarget: wanted }: Options): CargoTarget[] {
  if (!wanted) return targets;
  // Cargo writes a library's name with underscores.
  const fits = (given: string | undefined, own: string): boolean =>
    !given || given.replaceAll('-', '_') === own.replaceAll('-', '_');
  const matches = targets.filter((each) =>
    (['package', 'kind', 'name'] as const).every((key) => fits(wanted[key], each[key])),
  );
  if (matches.length > 0) return matches;
  throw new DebugError('invalid_argument', `The project has no target ${JSON.stringify(wanted)}`, choices(targets));
}

function namedIn({ bin, example }: Options, path: string, targets: CargoTarget[]): CargoTarget | undefined {
  if (bin && example) throw new DebugError('invalid_argument', 'Give `bin` or `example`, not both.');
  const [kind, name] = bin ? ['bin', bin] : ['example', example];
  if (!name) return undefined;
  const matches = targets.filter((target) => target.kind === kind && target.name === name);
  const match = matches.findLast(({ folder }) => isInside(path, folder)) ?? matches[0];
  if (!match) throw new DebugError('invalid_argument', `The project has no ${kind} named ${name}`, choices(targets));
  return match;
}

function choices(targets: CargoTarget[]): string {
  const lists = (['bin', 'example'] as const).flatMap((kind) => {
    const names = targets.filter((target) => target.kind === kind).map(({ name }) => name);
    return names.length > 0 ? [`\`adapterLaunchConfig.${kind}\` (${names.slice(0, 30).join(', ')})`] : [];
  });
  return `Give ${[...lists, '`test`'].join(' or ')}.`;
}

function isRunnable({ kind }: CargoTarget): boolean {
  return kind === 'bin' || kind === 'example';
}

function folderOf(path: string): string {
  return basename(path) === 'Cargo.toml' ? dirname(path) : path;
}

function isInside(path: string, folder: string): boolean {
  return path.startsWith(folder + sep);
}
