import { join, resolve } from 'node:path';
import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import { brief } from '../common/text.ts';
import type { AllowList, Config, PluginChoice } from '../config/config.ts';
import { trustCommand } from '../config/trust.ts';
import { whyNotAllowed } from './allow-list.ts';
import { DEFAULT_PATTERNS, fullName, isPackageName, isPath, isPattern, matches } from './names.ts';
import { isPackage, NO_MANIFEST, readPackage, type PluginPackage } from './package.ts';
import { ORIGINS, packagesIn, pluginDirectories, type Origin, type PluginDirectory } from './directories.ts';

export interface Found extends PluginPackage {
  /** Absent for a listed plugin that is nowhere. */
  origin?: Origin;
  waitsForTrust?: boolean;
  /** The config entry that named it, or whose pattern matched it. */
  choice?: PluginChoice;
}

interface Search {
  directories: PluginDirectory[];
  allowLists: AllowList[];
  range?: string;
}

/** The packages that the config chooses, usable or not, in its order. No plugin code runs. */
export function discover(config: Config): Found[] {
  const { allowLists } = config;
  const choices = config.pluginLists.at(-1);
  const found = choices
    ? choices.flatMap((choice) => findChoice(choice, allowLists).map((each) => ({ ...each, choice })))
    : findMatching(DEFAULT_PATTERNS, { directories: pluginDirectories(config.project), allowLists });
  const unique = found.filter(
    (each, index) => index === found.findIndex(({ name, folder }) => name === each.name && folder === each.folder),
  );
  const refusal = `it belongs to a project that is not trusted. The user can run: ${trustCommand(config.project.folder)}`;
  return unique.map((each) => (each.waitsForTrust ? { ...each, refusal } : each));
}

function findChoice(choice: PluginChoice, allowLists: AllowList[]): Found[] {
  const { package: spec, version: range, root } = choice;
  const missing = (key: string, problem: string): Found[] => [
    { name: brief(spec), version: '', folder: '', entry: '', refusal: choice.describe({ path: [key], problem }) },
  ];
  if (range !== undefined && !validRange(range)) return missing('version', 'is not a version range, such as ^1.2');

  if (isPath(spec)) {
    const folder = resolve(root.folder, spec);
    if (!isPackage(folder)) return missing('package', `leads to ${brief(folder, 200)}, which has no package.json`);
    const found: Found = { ...readPackage(folder, spec), origin: 'path' };
    const refusal = whyNotAllowed(found.name, allowLists);
    return [refusal ? { ...found, refusal } : pin({ ...found, waitsForTrust: !root.trusted }, range)];
  }
  if (!isPackageName(spec)) return missing('package', 'is not a package name, a pattern, or a path such as ./plugin');

  const search = { directories: pluginDirectories(root), allowLists, range };
  if (isPattern(spec)) return findMatching([fullName(spec)], search);
  const found = [fullName(spec), spec].map((name) => findNamed(name, search)).find((list) => list.length > 0);
  return (
    found ??
    missing('package', `names ${brief(fullName(spec))}, which is not installed. Install it, or remove the entry`)
  );
}

/** In the order of their origins, which settles who serves a language that two of them claim. */
function findMatching(patterns: string[], search: Search): Found[] {
  const names = search.directories.flatMap(packagesIn).filter((name) => patterns.some((each) => matches(each, name)));
  const rank = ({ origin }: Found): number => ORIGINS.findIndex((each) => each === origin);
  return [...new Set(names)]
    .sort()
    .flatMap((name) => findNamed(name, search))
    .filter(({ refusal }) => refusal !== NO_MANIFEST)
    .sort((a, b) => rank(a) - rank(b));
}

/** The first copy that may run and is in range, followed by the first that is held back, by the config or for trust. */
function findNamed(name: string, { directories, allowLists, range }: Search): Found[] {
  const free: Found[] = [];
  const held: Found[] = [];
  for (const { folder, origin, trusted } of directories.filter((directory) =>
    isPackage(join(directory.folder, name)),
  )) {
    const copy = { ...readPackage(join(folder, name), name, origin === 'built-in'), name, origin };
    const refusal = origin === 'built-in' ? undefined : whyNotAllowed(name, allowLists);
    if (copy.refusal === NO_MANIFEST || (trusted && !refusal)) free.push(copy);
    else held.push(refusal ? { ...copy, refusal } : { ...copy, waitsForTrust: true });
  }
  const plugins = free.filter(({ refusal }) => refusal !== NO_MANIFEST);
  const chosen = plugins.find(({ version }) => inRange(version, range)) ?? plugins[0] ?? free[0];
  return [chosen && pin(chosen, range), held[0]].filter((copy) => copy !== undefined);
}

function inRange(version: string, range: string | undefined): boolean {
  return range === undefined || satisfies(version, range, { includePrerelease: true });
}

function pin(found: Found, range: string | undefined): Found {
  if (found.refusal || inRange(found.version, range)) return found;
  return {
    ...found,
    refusal: `the config asks for ${brief(range ?? '')}, and ${found.version} is installed. Change one of them`,
  };
}
