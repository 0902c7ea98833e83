import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { DebugError } from 'debugmcp-plugin-api';
import { readUnit, type Unit } from '../generated/unit.ts';
import { withoutRoot } from '../process.ts';
import { DEBUG_ENV, DEBUG_FLAGS } from './cobc.ts';

export interface Search {
  /** Where the generated files may be, beside the binary's folder and the one that it was built in. */
  folders: string[];
  sourcePaths: string[];
  /** For a process in a container: each folder is looked for there too. */
  root?: string;
  warn(message: string): void;
}

const VARIABLES = Object.entries(DEBUG_ENV).map((pair) => pair.join('='));
export const REBUILD =
  `Rebuild it with \`${[...VARIABLES, 'cobc', '-x', ...DEBUG_FLAGS, '-debug'].join(' ')} SOURCES\` (-m in place of -x for a module), ` +
  'with no -O and no strip, and keep the .c, .h and .i files that cobc leaves. Or launch its source.';

/** The debug information of a COBOL source names its header, near the folder that it was built in. */
const HEADER_ENDING = Buffer.from('.c.h\0');
const NEARBY_BYTES = 2048;
/** Without -g, cobc generates into files of such names, and deletes them. */
const TEMPORARY_NAME = /^cob\d+_\d+$/;

/** The programs in an executable or a library that was built elsewhere. */
export async function readBinary(path: string, search: Search): Promise<Unit[]> {
  const binary = await readFile(path);
  const lacks = (what: string): DebugError => new DebugError('launch_failed', `${path} ${what}`, REBUILD);
  const { names, buildFolders } = generatedFilesOf(binary);
  if (names.length === 0) throw lacks('has no debug information for COBOL');

  const named = [...search.folders, withoutRoot(dirname(path)), ...buildFolders];
  const folders = [...new Set(named.flatMap((folder) => [folder, (search.root ?? '') + folder]))];
  const units: Unit[] = [];
  const faults: string[] = [];
  for (const name of names) {
    const found = await findGenerated(name, folders, binary);
    if ('fault' in found) faults.push(found.fault);
    else {
      const unit = await readUnit(found.path, search.sourcePaths);
      units.push(unit);
      if (unit.lacksRedefinitions) {
        search.warn(
          `${path} was built without ${VARIABLES.join(' ')}, so its REDEFINES and RENAMES items are missing. ${REBUILD}`,
        );
      }
    }
  }
  if (units.length === 0) throw lacks(faults[0] ?? '');
  if (faults[0]) search.warn(`A part of ${path} cannot be debugged: it ${faults[0]}. ${REBUILD}`);
  return units;
}

/** Whether a binary was made by cobc, and is not libcob itself or another library of C. */
export function isFromCobc(binary: Buffer): boolean {
  return binary.includes('cob_module_global_enter') && !binary.includes('COB_RUNTIME_CONFIG');
}

function generatedFilesOf(binary: Buffer): { names: string[]; buildFolders: string[] } {
  const names = new Set<string>();
  const buildFolders = new Set<string>();
  for (let at = 0; (at = binary.indexOf(HEADER_ENDING, at + 1)) > 0;) {
    const name = basename(binary.toString('utf8', binary.lastIndexOf(0, at) + 1, at));
    if (!TEMPORARY_NAME.test(name)) names.add(`${name}.c`);
    const nearby = binary.toString('utf8', Math.max(0, at - NEARBY_BYTES), at + NEARBY_BYTES).split('\0');
    for (const text of nearby)
      if (isAbsolute(text) && !/\/(include|lib)(\/|$)|\.[ch]$|\p{Cc}/u.test(text)) buildFolders.add(text);
  }
  return { names: [...names], buildFolders: [...buildFolders] };
}

async function findGenerated(
  name: string,
  folders: string[],
  binary: Buffer,
): Promise<{ path: string } | { fault: string }> {
  const source = name.replace(/\.c$/, '');
  let fault = `needs the files that cobc generated for ${source}, which are not in ${folders.join(', ')}. If they are elsewhere, name that folder in the generatedPaths option`;
  for (const path of folders.map((folder) => join(folder, name))) {
    if (![path, `${path}.h`, path.replace(/c$/, 'i')].every((each) => existsSync(each))) continue;
    const c = await readFile(path, 'latin1');
    const [, builtAt] = /COB_MODULE_FORMATTED_DATE\s+"(.*)"/.exec(c) ?? [];
    if (!builtAt || !binary.includes(builtAt))
      fault = `is from another build than the generated files in ${dirname(path)}`;
    else if (/^#line /m.test(c) || !c.includes('END OF DUMP'))
      return { fault: 'was built without the flags that debugging needs' };
    else if (/^\/\* Compile command .* -O[123s]? /m.test(c))
      return { fault: 'is optimised, which makes its PERFORM stack wrong' };
    else return { path };
  }
  return { fault };
}
