import { readFileSync } from 'node:fs';

const LOOP = /(?<![\w$.])(for|while)\s*(await\s*)?\(/;
const OPENS_FUNCTION =
  /\b(function|class)\b|=>|^\s*(?!(if|for|while|switch|catch|with|else)\b)[\w$#*[\]<> ]+\(.*\{\s*$|^\s*\)\s*:.*\{\s*$/;

/**
 * V8 does not optimize a function that has a breakpoint, which matters if it has a loop that can run without reaching
 * it. A launch must not wait for a parser to learn that, so this goes by indentation. A wrong answer only costs time.
 */
export function createLoopTest(path: string): (line: number) => boolean {
  let lines: string[] = [];
  try {
    lines = readFileSync(path, 'utf8').split(/\r\n|[\n\r\u2028\u2029]/);
  } catch {
    // Such a breakpoint is V8's.
  }
  const indents = lines.map((text) => text.search(/\S/));
  const parents: number[] = [];
  const open: number[] = [];
  indents.forEach((indent, line) => {
    if (indent < 0) return;
    while (open.length > 0 && indents[open.at(-1)!]! >= indent) open.pop();
    parents[line] = open.at(-1) ?? -1;
    open.push(line);
  });
  const functionOf = (line: number): number => {
    const parent = parents[line] ?? -1;
    return parent < 0 || (OPENS_FUNCTION.test(lines[parent]!) && !/^\s*(for|while|if)\b/.test(lines[parent]!))
      ? parent
      : functionOf(parent);
  };
  const loops = lines.flatMap((text, line) => (LOOP.test(text) ? [{ line, owner: functionOf(line) }] : []));
  const isRunEachPass = (line: number, loop: number): boolean => {
    const parent = parents[line] ?? -1;
    return line === loop || parent === loop || (LOOP.test(lines[parent] ?? '') && isRunEachPass(parent, loop));
  };
  return (line) => loops.some((loop) => loop.owner === functionOf(line) && !isRunEachPass(line, loop.line));
}
