import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { posix } from 'node:path';
import { decodeText, upwardsFrom } from 'debugmcp-plugin-api';
import type { Delve } from '../delve/client.ts';
import type { Packages } from '../engine/packages.ts';
import { parseFile } from './parser.ts';
import type { Declaration, FileSyntax } from './syntax.ts';

const SYSTEMS = 'aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 windows';
const MACHINES = '386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm';
const PLATFORMS = `${SYSTEMS} ${MACHINES}`.split(' ');
/** The binary is on this machine. */
const OURS = [process.platform.replace('win32', 'windows'), process.arch.replace('x64', 'amd64')];

export class SourceFile {
  readonly path: string;
  readonly text: string;
  readonly modified: number;
  #syntax: FileSyntax | undefined;

  constructor(path: string) {
    this.path = path;
    this.text = decodeText(readFileSync(path));
    this.modified = statSync(path).mtimeMs;
  }

  get syntax(): FileSyntax {
    return (this.#syntax ??= parseFile(this.text));
  }

  get packageName(): string | undefined {
    return /^package (\S+)/m.exec(this.text.replace(/^\/\*[^]*?\*\//gm, ''))?.[1];
  }
}

export interface Declared<Is extends Declaration['is'] = Declaration['is']> {
  declaration: Declaration & { is: Is };
  file: SourceFile;
  /** That of its package's symbols. */
  prefix: string;
}

/** The source of a program's packages, as far as it is on this machine. It has what the binary leaves out. */
export class Sources {
  readonly #delve: Delve;
  readonly #packages: Packages;
  readonly #files = new Map<string, SourceFile | undefined>();
  readonly #byPrefix = new Map<string, Promise<SourceFile[]>>();
  readonly #declared = new Map<string, Declared[]>();
  #built: Promise<Set<string>> | undefined;

  constructor(delve: Delve, packages: Packages) {
    this.#delve = delve;
    this.#packages = packages;
  }

  file(path: string): SourceFile | undefined {
    if (!this.#files.has(path)) this.#files.set(path, existsSync(path) ? new SourceFile(path) : undefined);
    return this.#files.get(path);
  }

  isStandard(prefix: string): boolean {
    return this.#packages.standardFolder(prefix) !== undefined;
  }

  filesOf(prefix: string): Promise<SourceFile[]> {
    const files = this.#byPrefix.get(prefix) ?? this.#readPackage(prefix);
    this.#byPrefix.set(prefix, files);
    return files;
  }

  /** Several if files for different builds declare it, and nothing says which was built. */
  async find(prefix: string, name: string): Promise<Declared[]> {
    const key = `${prefix}.${name}`;
    const known = this.#declared.get(key);
    if (known) return known;
    const words = name.split('.');
    const all = (await this.filesOf(prefix)).flatMap((file) => {
      const declaration = words.every((word) => file.text.includes(word)) && file.syntax.declarations.get(name);
      return declaration ? [{ declaration, file, prefix }] : [];
    });
    const built = await this.#builtFiles();
    const certain = all.filter(({ file }) => built.has(file.path));
    const found = certain.length > 0 ? certain : all;
    this.#declared.set(key, found);
    return found;
  }

  #builtFiles(): Promise<Set<string>> {
    return (this.#built ??= this.#delve.call('ListSources', {}).then(({ Sources: all }) => new Set(all)));
  }

  async #readPackage(prefix: string): Promise<SourceFile[]> {
    const built = await this.#builtFiles();
    const standard = this.#packages.standardFolder(prefix);
    const member = standard ? undefined : await this.#packages.fileIn(prefix);
    const folder = standard ?? (member ? posix.dirname(member) : this.#inModule(prefix, built));
    if (!folder || !existsSync(folder)) return [];
    const paths = readdirSync(folder).flatMap((name) => (name.endsWith('.go') ? `${folder}/${name}` : []));
    const hasTests = paths.some((path) => path.endsWith('_test.go') && built.has(path));
    const files = paths
      .filter((path) => built.has(path) || ((hasTests || !path.endsWith('_test.go')) && fitsPlatform(path)))
      .flatMap((path) => this.file(path) ?? [])
      .filter(({ path, text }) => built.has(path) || mayBeBuilt(text));
    // A folder also holds the package of its external tests, and perhaps programs that generate code.
    const name = member && this.file(member)?.packageName;
    return files.filter(({ packageName = '' }) => (name ? packageName === name : !/^main$|_test$/.test(packageName)));
  }

  /** A package of only constants and types has no code that would tell its folder. */
  #inModule(prefix: string, built: Set<string>): string | undefined {
    const path = decodeURIComponent(prefix);
    const folders = new Set([...built].map((file) => posix.dirname(file)));
    for (const start of [...folders].filter((each) => this.#packages.classify(`${each}/`) === 'user')) {
      const root = upwardsFrom(start).find((each) => existsSync(`${each}/go.mod`));
      const module = root && /^module\s+"?([^\s"]+)/m.exec(readFileSync(`${root}/go.mod`, 'utf8'))?.[1];
      if (module && `${path}/`.startsWith(`${module}/`)) return root + path.slice(module.length);
    }
    return undefined;
  }
}

/** What the symbols of the package with this import path begin with. */
export function prefixOf(path: string): string {
  return path.replace(/[^/]*$/, (last) => last.replaceAll('.', '%2e'));
}

function fitsPlatform(path: string): boolean {
  const words = posix
    .basename(path, '.go')
    .replace(/_test$/, '')
    .split('_')
    .slice(1)
    .slice(-2);
  const named = words.slice(words.findLastIndex((word) => !PLATFORMS.includes(word)) + 1);
  return named.every((word) => OURS.includes(word));
}

/** False only if its constraint rules it out whatever tags the build had. */
function mayBeBuilt(text: string): boolean {
  const constraint = /^\/\/go:build (.*)/m.exec(text.slice(0, text.search(/^package /m)))?.[1];
  if (!constraint) return true;
  // 0 is false, 2 is true, and 1 is unknown.
  let rest = constraint.replace(/[\w.]+|\s/g, (tag) => {
    if (!tag.trim()) return '';
    if (tag === 'unix') return OURS.includes('windows') ? '0' : '2';
    return OURS.includes(tag) ? '2' : PLATFORMS.includes(tag) || tag === 'ignore' ? '0' : '1';
  });
  const steps: [RegExp, (...digits: number[]) => number][] = [
    [/\((\d)\)/, (only) => only],
    [/!(\d)/, (only) => 2 - only],
    [/(\d)&&(\d)/, Math.min],
    [/(?<!&)(\d)\|\|(\d)(?!&)/, Math.max],
  ];
  for (let step; (step = steps.find(([pattern]) => pattern.test(rest)));) {
    const [pattern, reduce] = step;
    rest = rest.replace(pattern, (...match: string[]) => String(reduce(...match.slice(1, -2).map(Number))));
  }
  return rest !== '0';
}
