import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Reply } from 'debugmcp-plugin-api/testing';

/** A `bug.json`. docs/recording.md describes it. */
export interface Bug {
  name: string;
  project: string;
  folder: string;
  command: string;
  testCommand?: string;
  env?: Record<string, string>;
  functions: { file: string; name: string; line?: number }[];
  heldOut?: boolean;
}

/** Each path is a bug's folder, or a folder of those. */
export function readBugs(paths: string[]): Bug[] {
  const folders = paths.flatMap((path) => [path, ...readdirSync(path).map((name) => join(path, name))]);
  return folders
    .filter((folder) => existsSync(join(folder, 'bug.json')))
    .map((folder) => {
      const bug = JSON.parse(readFileSync(join(folder, 'bug.json'), 'utf8'));
      return { ...bug, name: basename(folder), folder: resolve(folder, bug.folder ?? '.') };
    });
}

/** The place, from 1, of the first call of a fixed function that `calls` shows with its arguments and its result. */
export function placeInRecording(bug: Bug, { calls = [] }: Reply): number | undefined {
  const flatten = (nodes: Reply[], file?: string): Reply[] =>
    nodes.flatMap((node) => [{ file, ...node }, ...flatten(node.calls ?? [], node.file ?? file)]);
  const isWhole = (call: Reply) => call.args && (call.returnValue ?? call.exception ?? call.yielded ?? call.unfinished);
  return (
    flatten(calls).findIndex((call) => isWhole(call) && isFixed(bug, call.file, call.function, call.line)) + 1 ||
    undefined
  );
}

/** The same for a stop report, where any frame counts, though only the first has its values. */
export function placeInStop(bug: Bug, { location, stack = [] }: Reply): number | undefined {
  const frames = [{ ...location, name: location?.function }, ...stack];
  return frames.findIndex(({ file, name }) => isFixed(bug, file, name)) + 1 || undefined;
}

/** A name may lack its class, and then the function must begin at or before the changed line. */
export function isFixed({ functions }: Bug, file = '', name = '', line?: number): boolean {
  const last = (text: string) => text.split(/\.|::/).at(-1);
  return functions.some((fixed) => {
    if (file !== fixed.file && !file.endsWith(`/${fixed.file}`)) return false;
    const isOtherClass =
      name.includes('.') &&
      fixed.name.includes('.') &&
      !`.${name}`.endsWith(`.${fixed.name}`) &&
      !`.${fixed.name}`.endsWith(`.${name}`);
    const isAnonymous = /^[<(]/.test(last(name) ?? '');
    if (line !== undefined && line === fixed.line) return true;
    return !isAnonymous && !isOtherClass && last(name) === last(fixed.name) && (line ?? 0) <= (fixed.line ?? Infinity);
  });
}
