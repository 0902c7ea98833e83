import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { digest, stampOf, upwardsFrom, type Environment } from 'debugmcp-plugin-api';

const SHARED_SETTINGS = [
  'Directory.Build.props',
  'Directory.Build.targets',
  'Directory.Build.rsp',
  'Directory.Packages.props',
  'global.json',
  'nuget.config',
  'NuGet.Config',
  '.editorconfig',
];
const PROJECT_REFERENCE = /<ProjectReference\s[^>]*?Include="([^"$*;]+)"/g;
/** Signs that a build reads more than its own folders: steps of its own, imports, computed or outside paths. */
const REACHES_OUT = /<(Target|Import|ProjectReference)\s|\.\.[\\/]|\$\(\[|(Include="|<HintPath>)\s*([/\\$]|\w:)/;
/** A single file's way to name other files. */
const DIRECTIVE_REACHES_OUT = /^\s*#:(?!(package|property|sdk)\b)/m;
const MAX_FILES = 20_000;

/** Changes whenever the build's result may. Nothing if only MSBuild can tell. */
export function fingerprintInputs(project: string, command: string[], env: Environment): string | undefined {
  const facts = [...command];
  const projects = new Set([project]);
  try {
    for (const each of projects) {
      const settings = upwardsFrom(dirname(each)).flatMap((folder) =>
        SHARED_SETTINGS.map((name) => join(folder, name)),
      );
      const present = settings.filter((file) => existsSync(file));
      for (const file of [each, ...present.filter((name) => /\.(props|targets)$/.test(name))]) {
        const text = readFileSync(file, 'utf8');
        if (REACHES_OUT.test(file === each ? text.replace(PROJECT_REFERENCE, '') : text)) return undefined;
        if (DIRECTIVE_REACHES_OUT.test(text)) return undefined;
        for (const [, path = ''] of text.matchAll(PROJECT_REFERENCE)) {
          projects.add(resolve(dirname(each), path.replaceAll('\\', '/')));
        }
        // Any property may come from the environment.
        for (const [, name = ''] of text.matchAll(/\$\((\w+)/g)) facts.push(`${name}=${env[name]}`);
      }
      facts.push(...present.map(describeFile));
      if (each.endsWith('proj')) describeTree(dirname(each), facts, ['bin', 'obj']);
      else facts.push(describeFile(each));
    }
  } catch {
    // MSBuild will say what is wrong with a file, if it matters.
    return undefined;
  }
  return digest(facts);
}

/** Changes when another build has written to the dll's folder. */
export function fingerprintOutputs(assembly: string): string {
  const folder = dirname(assembly);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => /\.(dll|pdb|json)$/.test(name)) : [];
  return digest(names.map((name) => describeFile(join(folder, name))));
}

function describeTree(folder: string, facts: string[], skipped: string[] = []): void {
  for (const name of readdirSync(folder)) {
    if (name === '.git' || name === 'node_modules' || skipped.includes(name)) continue;
    if (facts.length > MAX_FILES) throw new RangeError('The project has too many files to compare');
    const path = join(folder, name);
    if (statSync(path).isDirectory()) describeTree(path, facts);
    else facts.push(describeFile(path));
  }
}

function describeFile(path: string): string {
  return `${path} ${stampOf(path)}`;
}
