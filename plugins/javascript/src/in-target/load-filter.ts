/** What makes a script worth a pause before it runs. */
export interface LoadCriteria {
  /** The files that have line breakpoints. */
  files: string[];
  /** The last words of function breakpoints. */
  words: string[];
  /** Set until the program's first script runs. `entry` is that script, if known. */
  start?: { entry?: string };
  /** The same for the breakpoints that are worth compiling in. */
  toRewrite?: Pick<LoadCriteria, 'files' | 'words'>;
}

/** `criteria` is JSON, and `ours` is the folder of the injected scripts. */
export type LoadFilter = (source: string, file: string, criteria: string, ours: string) => boolean;

/**
 * Whether to pause before a module is compiled, as a breakpoint's condition. A pause costs milliseconds, so a project of a
 * thousand compiled files pauses only for those that have breakpoints.
 */
export function createLoadFilters(
  load: typeof process.getBuiltinModule,
): Record<'shouldPauseBefore' | 'shouldRewrite', LoadFilter> {
  const { readFileSync } = load('node:fs');
  const { Buffer } = load('node:buffer');
  const { fileURLToPath } = load('node:url');
  const process = load('node:process');
  const isLibrary = (path: string): boolean => /[\\/]node_modules[\\/]/.test(path);
  const toBytes = Buffer.from.bind(Buffer);
  const toText = Reflect.get(Buffer.prototype, 'latin1Slice') as (this: Buffer) => string;
  const shouldPauseBefore: LoadFilter = (source, file, criteria, ours) => {
    const { files, words, start } = JSON.parse(criteria) as LoadCriteria;
    if (file.startsWith(ours)) return false;
    if (start && (file === start.entry || !isLibrary(file))) return true;
    if (words.some((word) => source.includes(word))) return true;
    const mark = source.lastIndexOf('sourceMappingURL=');
    const wanted = isLibrary(file) ? files.filter(isLibrary) : files;
    if (mark < 0 || wanted.length === 0) return false;
    try {
      const [, url = ''] = /=(\S*)/.exec(source.slice(mark)) ?? [];
      const map = /^data:[^,]*;base64,/.test(url)
        ? toText.call(toBytes(url.slice(url.indexOf(',') + 1), 'base64'))
        : readFileSync(file.replace(/[^\\/]*$/, '') + url, 'utf8');
      // Only the plain end of a name is sure to be spelled the same in the map.
      return wanted.some((path) => map.includes(/[\w.-]*$/.exec(path)?.[0] ?? '')) || !map.includes('"mappings"');
    } catch {
      return true;
    }
  };
  const shouldRewrite: LoadFilter = (source, name, criteria, ours) => {
    const file = name.startsWith('file:///') ? fileURLToPath(name) : name.replace(/\?[^\\/]*$/, '');
    // A step that skips libraries would skip their compiled-in stops. Node writes its counts after our last chance to mend them.
    if (isLibrary(file) || process.env.NODE_V8_COVERAGE) return false;
    return (
      (JSON.parse(criteria) as LoadCriteria).files.includes(file) || shouldPauseBefore(source, file, criteria, ours)
    );
  };
  return { shouldPauseBefore, shouldRewrite };
}
