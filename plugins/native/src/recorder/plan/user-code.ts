import { readFileSync, realpathSync, statSync } from 'node:fs';
import type { RecordRequest } from 'debugmcp-plugin-api';
import { Source } from '../source/tokens.ts';

export interface UserFile {
  path: string;
  /** From the root that it lies under. */
  relativePath: string;
  isIncluded: boolean;
  modifiedAt: number;
}

/** The folders of dependencies, and the test frameworks that projects copy in. */
const DEPENDENCY =
  /\/(node_modules|\.cargo|\.rustup|vendor|_deps|vcpkg_installed|\.conan2?|subprojects|third[-_]?party|3rd[-_]?party|googletest|gtest|gmock|[Cc]atch2|doctest)\/|\/(catch\.hpp|doctest(_fwd)?\.h(pp)?|(catch_amalgamated|unity|g(test|mock)-\w+)\.[ch]\w*)$/;

/** Which source files are recorded. */
export class UserCode {
  readonly #roots: string[];
  readonly #include: RegExp[];
  readonly #exclude: RegExp[];
  readonly #files = new Map<string, UserFile | undefined>();
  readonly #sources = new Map<string, Source>();

  constructor({ roots, include, exclude }: Pick<RecordRequest, 'roots' | 'include' | 'exclude'>) {
    this.#roots = roots.map((root) => root.replace(/\/$/, '')).sort((a, b) => b.length - a.length);
    this.#include = include.map((pattern) => new RegExp(pattern));
    this.#exclude = exclude.map((pattern) => new RegExp(pattern));
  }

  fileAt(given: string | undefined): UserFile | undefined {
    if (!given) return undefined;
    if (!this.#files.has(given)) this.#files.set(given, this.#judge(given));
    return this.#files.get(given);
  }

  /** A column counts characters in Rust, and bytes in C. */
  sourceOf({ path }: UserFile, isRust: boolean): Source {
    let source = this.#sources.get(path);
    if (!source)
      this.#sources.set(path, (source = new Source(path, readFileSync(path, isRust ? 'utf8' : 'latin1'), isRust)));
    return source;
  }

  #judge(given: string): UserFile | undefined {
    const stats = statSync(given, { throwIfNoEntry: false });
    if (!stats?.isFile()) return undefined;
    const path = realpathSync.native(given);
    const root = this.#roots.find((each) => path.startsWith(`${each}/`));
    const inside = path.slice(root?.length ?? 0);
    // Cargo's folder for a package ends in its version.
    const names = [path, path.replace(/-\d+\.\d+\.\d+[^/]*\//, '/')];
    const matches = (patterns: RegExp[]): boolean =>
      patterns.some((pattern) => names.some((name) => pattern.test(name)));
    const isIncluded = matches(this.#include);
    const isUsers = !matches(this.#exclude) && (isIncluded || (root !== undefined && !DEPENDENCY.test(inside)));
    return isUsers ? { path, relativePath: inside.slice(1), isIncluded, modifiedAt: stats.mtimeMs } : undefined;
  }
}
