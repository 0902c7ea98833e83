import type * as Buffers from 'node:buffer';
import type * as Fs from 'node:fs';

/** What makes a script worth a pause before it runs. */
export interface LoadCriteria {
  /** The files that have line breakpoints. */
  files: string[];
  /** The last words of function breakpoints. */
  words: string[];
  /** Set until the program's first script runs. `entry` is that script, if known. */
  start?: { entry?: string };
}

/** `criteria` is JSON, and `ours` is the folder of the injected scripts. */
export type LoadFilter = (source: string, file: string, criteria: string, ours: string) => boolean;

/**
 * Whether to pause before a CommonJS module, as a breakpoint's condition. A pause costs milliseconds, so a project of a
 * thousand compiled files pauses only for those that have breakpoints.
 */
export function createLoadFilter({ readFileSync }: typeof Fs, { Buffer }: typeof Buffers): LoadFilter {
  const isLibrary = (path: string): boolean => /[\\/]node_modules[\\/]/.test(path);
  const toBytes = Buffer.from.bind(Buffer);
  const toText = Reflect.get(Buffer.prototype, 'latin1Slice') as (this: Buffer) => string;
  return (source, file, criteria, ours) => {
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
}
