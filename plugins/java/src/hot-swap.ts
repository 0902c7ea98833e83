import { readFile, stat } from 'node:fs/promises';
import { DebugError } from 'debugmcp-plugin-api';
import type { Breakpoints } from './breakpoints/breakpoints.ts';
import { parseClassFile } from './class-file.ts';
import type { Debuggee } from './debuggee.ts';
import type { ClassType } from './mirrors/class-type.ts';
import { filesUnder } from './sources/tree.ts';
import { onJdwpError, JdwpError } from './wire/protocol.ts';

export interface SwapRequest {
  classesDir: string;
  sinceTimestamp?: number;
}

interface SwapReport {
  redefined: string[];
  redefinedCount: number;
  skippedNotLoaded: number;
  failed: { fqcn: string; error: string }[];
  failedCount: number;
  scannedFiles: number;
  newestTimestamp: number;
  warning?: string;
}

const MAX_LISTED = 100;

/** Replaces the code of loaded classes. Each goes by itself, so that one refusal does not hold up the others. */
export async function redefineClasses(
  debuggee: Debuggee,
  breakpoints: Breakpoints,
  { classesDir, sinceTimestamp = 0 }: SwapRequest,
): Promise<SwapReport> {
  const { vm, sources } = debuggee;
  const files = await classFilesIn(classesDir);
  const redefined: string[] = [];
  const failed: SwapReport['failed'] = [];
  const swapped: ClassType[] = [];
  let skippedNotLoaded = 0;

  // No thread may run the new code before its breakpoints are back.
  vm.wire.post('Vm.Suspend');
  try {
    for (const { path } of files.filter(({ modified }) => modified > sinceTimestamp)) {
      const bytes = await readFile(path).catch(() => Buffer.alloc(0));
      const fqcn = parseClassFile(bytes)?.name;
      const types = fqcn ? await vm.classes.named(fqcn) : [];
      if (!fqcn) failed.push({ fqcn: path, error: 'This is not a class file. Compile it again.' });
      else if (types.length === 0) skippedNotLoaded++;
      else {
        const errors = await Promise.all(types.map((type) => swap(debuggee, type, bytes)));
        swapped.push(...types.filter((_, index) => !errors[index]));
        const error = errors.find(Boolean);
        if (error) failed.push({ fqcn, error });
        else redefined.push(fqcn);
      }
    }
    sources.forgetTexts();
    await breakpoints.rebind(swapped);
    await debuggee.gates.settle();
    for (const path of new Set(await Promise.all(swapped.map((type) => sources.pathOf(type))))) {
      if (path) debuggee.emit({ event: 'loadedSource', body: { reason: 'changed', source: { path } } });
    }
    return {
      redefined: redefined.slice(0, MAX_LISTED),
      redefinedCount: redefined.length,
      skippedNotLoaded,
      failed: failed.slice(0, MAX_LISTED),
      failedCount: failed.length,
      scannedFiles: files.length,
      newestTimestamp: files.reduce((newest, { modified }) => Math.max(newest, modified), 0),
      warning: swapped.length > 0 ? await warnOfOldCode(debuggee) : undefined,
    };
  } finally {
    vm.wire.post('Vm.Resume');
  }
}

async function classFilesIn(folder: string): Promise<{ path: string; modified: number }[]> {
  const paths = await filesUnder([folder], (name) => name.endsWith('.class'));
  if (paths.length === 0) {
    throw new DebugError(
      'file_not_found',
      `There are no .class files under ${folder}`,
      'Compile with javac -g -d first.',
    );
  }
  return Promise.all(paths.sort().map(async (path) => ({ path, modified: Math.ceil((await stat(path)).mtimeMs) })));
}

/** Returns why the JVM refused, if it did. */
async function swap({ vm, gates }: Debuggee, type: ClassType, bytes: Buffer): Promise<string | undefined> {
  try {
    await gates.swap(type, bytes, (all) => vm.redefine(type, all));
    type.forgetCode();
    return undefined;
  } catch (error) {
    if (!(error instanceof JdwpError)) throw error;
    return `The JVM refused it: ${error.message}. Restart the program to use this version.`;
  }
}

async function warnOfOldCode({ vm }: Debuggee): Promise<string | undefined> {
  const stacks = await Promise.all(
    (await vm.platformThreads()).map((thread) => thread.frames().catch(onJdwpError([]))),
  );
  const names = new Set(stacks.flat().flatMap(({ method, type }) => (method ? [] : [type.name])));
  if (names.size === 0) return undefined;
  return `Calls under way in ${[...names].join(', ')} finish in the old code, without breakpoints. New calls run the new.`;
}
