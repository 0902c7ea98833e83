import { resolve } from 'node:path';
import parsePackageArgument from 'npm-package-arg';
import { kindOf } from '../../common/files.ts';
import { brief } from '../../common/text.ts';
import { fullName, isPackageName, isPattern } from '../names.ts';

export interface Spec {
  forNpm: string;
  /** A tarball's is known only once it is installed. */
  name?: string;
}

/** Folders and git URLs are left out: they need a build, and nothing of a package runs at its install. */
export function parseSpec(given: string): Spec {
  // A path with a slash or an @ in it could also be read as a repository or a package.
  const { type, name, fetchSpec } = tryParse(given.includes('.') && kindOf(given) === 'file' ? resolve(given) : given);
  if (type === 'file' && !name && fetchSpec) {
    if (kindOf(fetchSpec) !== 'file') throw new Error(`There is no file ${brief(fetchSpec, 200)}. Check the path.`);
    return { forNpm: `file:${fetchSpec}` };
  }
  if (type === 'directory' && !name) {
    const advice = "Run npm pack there, or list the folder in a config's `plugins`.";
    throw new Error(`${brief(given)} is not a tarball. ${advice}`);
  }
  if (name && isPackageName(name) && !isPattern(name) && (type === 'tag' || type === 'version' || type === 'range')) {
    return { name: fullName(name), forNpm: `${fullName(name)}@${given === name ? 'latest' : fetchSpec}` };
  }
  // A URL may hold a password.
  const what = given.includes('://') ? 'A URL' : `"${brief(given)}"`;
  throw new Error(`${what} cannot be added. Give a name such as zig or @acme/zig@^2, or a .tgz file.`);
}

function tryParse(given: string): Partial<parsePackageArgument.Result> {
  try {
    return parsePackageArgument(given);
  } catch {
    return {};
  }
}
