import { delimiter, resolve } from 'node:path';
import type { LaunchEntry } from 'debugmcp-plugin-api';
import { parseArgsStringToArgv } from 'string-argv';

/** As the Debugger for Java extension reads an entry. */
export function translateLaunchEntry(written: LaunchEntry, workspace: string): LaunchEntry {
  // The plugin finds the project from the class's file.
  const { projectName: _projectName, modulePaths = [], encoding, ...entry } = written;
  if (entry.request === 'attach') return entry;
  // `$Auto` and its kin ask for the project's own, and a `!` takes one out of those.
  const modules = [modulePaths]
    .flat()
    .flatMap((path) => (/^[$!]/.test(String(path)) ? [] : resolve(workspace, String(path))));
  const { vmArgs = [], mainClass, classPaths } = entry;
  const flags = [
    ...(typeof vmArgs === 'string' ? parseArgsStringToArgv(vmArgs) : [vmArgs].flat()),
    ...(modules.length > 0 ? ['--module-path', modules.join(delimiter)] : []),
    ...(typeof encoding === 'string' ? [`-Dfile.encoding=${encoding}`] : []),
  ];
  const needsBuild = typeof mainClass === 'string' && modules.length === 0 && !mainClass.endsWith('.java');
  return {
    ...entry,
    vmArgs: flags.length > 0 ? flags : undefined,
    // A module that the plugin has to build runs from the class path.
    mainClass: needsBuild ? mainClass.replace(/^[\w.]+\//, '') || undefined : mainClass,
    classPaths: Array.isArray(classPaths) ? classPaths.filter((path) => !String(path).startsWith('!')) : classPaths,
  };
}
