import { realpathSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { CodeKind } from 'debugmcp-plugin-api';
import { lazy, remember } from '../lazy.ts';
import type { ClassType } from '../mirrors/class-type.ts';
import { isInternal, packageOf } from '../mirrors/type-names.ts';
import type { Outline } from './outline.ts';
import { declaredClasses, declaredImports, readSource, sourceKey, type Import } from './source-text.ts';
import { filesUnder, findInPlace, isJavaFile, keyOfFile } from './tree.ts';

/** Finds the file that a class was compiled from. A class knows only its package and the file's name. */
export class Sources {
  readonly #folders: string[];
  /** Files that the launch or a breakpoint has named, by key. */
  readonly #named = new Map<string, string>();
  readonly #found = new Map<string, Promise<string | undefined>>();
  readonly #outlines = new Map<string, Promise<Outline | undefined>>();
  readonly #imports = new Map<string, Import[]>();
  readonly #classesIn = new Map<string, Promise<Set<string>>>();
  readonly #everyFile: () => Promise<string[]>;
  /** A file that was written later is not the one that runs. */
  readSince = Date.now();

  /** `everyFile` saves the search of the folders. */
  constructor(folders: string[], files: string[] = [], everyFile?: string[]) {
    this.#folders = folders;
    this.#everyFile = lazy(async () => everyFile ?? filesUnder(folders, isJavaFile));
    for (const file of files) this.#named.set(keyOfFile(file) ?? '', realpathSync(file));
  }

  /** Takes `path` as the source for `key`, unless the program's is known to be another. Returns the one that holds. */
  adopt(key: string, path: string): string {
    return remember(this.#named, key, () => findInPlace(this.#folders, key) ?? path);
  }

  async keyOf(type: ClassType): Promise<string | undefined> {
    const fileName = await type.sourceFile();
    return fileName && sourceKey(packageOf(type.name), fileName);
  }

  async pathOf(type: ClassType): Promise<string | undefined> {
    const key = await this.keyOf(type);
    return key && this.find(key, isInternal(type.name));
  }

  /** An unlikely file is looked for only where it belongs. */
  async find(key: string, isUnlikely = false): Promise<string | undefined> {
    return this.#named.get(key) ?? remember(this.#found, key, () => this.#find(key, isUnlikely));
  }

  /** The user's code is the code whose source is here. */
  async kindOf(type: ClassType): Promise<CodeKind> {
    if (await this.pathOf(type)) return 'user';
    return isInternal(type.name) ? 'internal' : 'library';
  }

  /** With no source at all to go by, any class outside the JDK may be the user's. */
  async isOwn(type: ClassType): Promise<boolean> {
    const kind = await this.kindOf(type);
    return kind === 'user' || (kind === 'library' && this.#named.size === 0 && (await this.#everyFile()).length === 0);
  }

  /** Whether the sources have a top-level class of that name in the package of `type`. */
  async isDeclaredBeside(type: ClassType, name: string): Promise<boolean> {
    if (findInPlace(this.#folders, sourceKey(packageOf(type.name), `${name}.java`))) return true;
    const path = await this.pathOf(type);
    return (
      path !== undefined && (await remember(this.#classesIn, dirname(path), () => classesIn(dirname(path)))).has(name)
    );
  }

  async outlineOf(type: ClassType): Promise<Outline | undefined> {
    const path = await this.pathOf(type);
    return path ? remember(this.#outlines, path, () => readOutline(path)) : undefined;
  }

  async importsOf(type: ClassType): Promise<Import[]> {
    const path = await this.pathOf(type);
    return path ? remember(this.#imports, path, () => declaredImports(readSource(path) ?? '')) : [];
  }

  /** After a hot swap, the files have been edited. */
  forgetTexts(): void {
    this.readSince = Date.now();
    this.#outlines.clear();
    this.#imports.clear();
  }

  async #find(key: string, isUnlikely: boolean): Promise<string | undefined> {
    const inPlace = findInPlace(this.#folders, key);
    if (inPlace || isUnlikely) return inPlace;
    const fileName = basename(key);
    const found = (await this.#everyFile()).find((path) => basename(path) === fileName && keyOfFile(path) === key);
    return found && realpathSync(found);
  }
}

async function classesIn(folder: string): Promise<Set<string>> {
  const files = (await readdir(folder).catch(() => [])).filter(isJavaFile);
  return new Set(files.flatMap((file) => declaredClasses(readSource(join(folder, file)) ?? '')));
}

/** The parser is loaded on first use, as most runs never need it. */
export async function readOutline(path: string): Promise<Outline | undefined> {
  const text = readSource(path);
  return text === undefined ? undefined : new (await import('./outline.ts')).Outline(text);
}
