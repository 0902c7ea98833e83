import { basename } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import type { Location } from '../breakpoints/v8-breakpoints.ts';
import type { AwaitSite } from '../in-target/awaits.ts';
import { classify } from '../scripts/paths.ts';
import type { Scripts } from '../scripts/scripts.ts';
import type { Stack } from './pause.ts';

type CallFrame = Protocol.Debugger.CallFrame;

const STACK_LINE = /^\s+at (?:async )?(?:(.*?) \()?(.+?):(\d+):(\d+)\)?$/gm;
const OTHER_AWAITS = 5;

/** A frame that is not on the stack. It has no id, and no variables. */
export function pastFrame(frame: Pick<CallFrame, 'functionName' | 'location' | 'functionLocation'>): CallFrame {
  const { functionName, location, functionLocation } = frame;
  const rest = { callFrameId: '', url: '', scopeChain: [], this: { type: 'undefined' as const } };
  return { functionName, location, functionLocation, ...rest };
}

/** The frames that an error's own stack names. Nothing, if none is in a file. */
export async function stackOfError(text: string, scripts: Scripts): Promise<Stack | undefined> {
  await scripts.readOwnMaps();
  const callFrames = [...text.matchAll(STACK_LINE)].flatMap(([, functionName = '', file = '', line, column]) => {
    const location = locate(file, Number(line) - 1, Number(column) - 1, scripts);
    return location ? pastFrame({ functionName, location }) : [];
  });
  return callFrames.some(({ location }) => scripts.placeOf(location).path) ? { callFrames } : undefined;
}

/** With source maps on, an error's stack names the original files. */
function locate(file: string, lineNumber: number, columnNumber: number, scripts: Scripts): Location | undefined {
  const named = scripts.named(file);
  const path = named?.path ?? file;
  const compiled = scripts.all.findLast(({ map }) => map?.covers(path));
  const script = compiled ?? named;
  const start = compiled ? compiled.map?.toGenerated(path, lineNumber)[0] : { line: lineNumber, column: columnNumber };
  if (!script || !start) return undefined;
  const { line, column } = script.rewritten?.toCode(start) ?? start;
  return { scriptId: script.id, lineNumber: line, columnNumber: column };
}

/** The newest innermost await of the user's code, with its callers, and a sentence that names the others. */
export async function stackOfAwaits(
  pending: AwaitSite[][],
  scripts: Scripts,
): Promise<{ stack: Stack; description: string } | undefined> {
  await scripts.readOwnMaps();
  const ids = new Map(
    [...new Set(pending.flat().map(({ file }) => file))].map((file) => [file, scripts.named(file)?.id]),
  );
  const frameOf = ({ name, file, position, functionStart }: AwaitSite): CallFrame => {
    const scriptId = ids.get(file) ?? '';
    const functionLocation = { scriptId, ...functionStart };
    return pastFrame({ functionName: name, location: { scriptId, ...position }, functionLocation });
  };
  const isUsers = (frame: CallFrame | undefined): boolean =>
    frame !== undefined && classify(scripts.placeOf(frame.location)) === 'user';
  const stacks = pending.map((sites) => sites.map(frameOf)).filter(([top]) => isUsers(top));

  const functionOf = (frame: CallFrame | undefined): string => JSON.stringify(frame?.functionLocation);
  const callers = new Set(stacks.flatMap((frames) => frames.slice(1).map(functionOf)));
  const innermost = stacks.filter(([top]) => !callers.has(functionOf(top)));
  const [top, ...outer] = innermost.at(-1) ?? stacks.at(-1) ?? [];
  if (!top) return undefined;

  const nameOf = ({ location }: CallFrame): string => {
    const { path = '', line } = scripts.placeOf(location);
    return `${basename(path)}:${line + 1}`;
  };
  const others = new Set(stacks.flatMap((frames) => frames.slice(0, 1).map(nameOf)).reverse());
  for (const shown of [top, ...outer]) others.delete(nameOf(shown));
  const listed = [...others].slice(0, OTHER_AWAITS).join(', ') + (others.size > OTHER_AWAITS ? ' and more' : '');
  const callFrames = outer
    .filter(({ location }) => location.scriptId)
    .map(({ functionName, location }) => ({ functionName, url: '', columnNumber: 0, ...location }));
  return {
    stack: { callFrames: [top], asyncStackTrace: { description: 'await', callFrames } },
    description: `This await is pending${listed && `, as are those at ${listed}`}. V8 shows no variables of a function that waits`,
  };
}
