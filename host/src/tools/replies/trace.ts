import { sizeOf } from '../../common/json.ts';
import { closedObject, flag, integer, list, path, programData, record, text } from '../../common/fields.ts';
import { clip, plural } from '../../common/text.ts';
import { foldLoops } from '../../session/tracing/fold.ts';
import type { TracedCall, Values } from '../../session/tracing/record.ts';
import { fit } from './budget.ts';

const values = record<string>();

export const tracedCall = closedObject({
  depth: integer(),
  threadId: integer(),
  function: programData(),
  file: path(),
  caller: programData(),
  args: values,
  locals: record<string>('At a line, with no `expressions`'),
  values,
  lines: list(closedObject({ line: integer(), folded: integer(), skipped: flag(), changed: values })),
  returnValue: programData(),
  exception: programData(),
  partial: text(),
});

/** Ever terser ways to show a trace: the passes kept at each end of a loop, and the length of a value. */
const STYLES = [
  { passes: 2, valueLength: 256 },
  { passes: 1, valueLength: 80 },
  { passes: 1, valueLength: 32 },
] as const;
const NARROW = 'Narrow the trace with `condition` or `maxCalls`.';

/** Lines give way before calls do, and later calls before earlier ones. */
export function showCalls(calls: TracedCall[], room: number): { shown: Partial<TracedCall>[]; cut?: string } {
  let shown: Partial<TracedCall>[] = [];
  for (const style of STYLES) {
    shown = calls.map((call, index) => showCall(call, calls[index - 1], style));
    if (sizeOf(shown) <= room)
      return { shown, cut: style === STYLES[0] ? undefined : `Values and loops are shortened. ${NARROW}` };
  }

  const bare = fit(
    shown.map((call): Partial<TracedCall> => ({ ...call, lines: undefined })),
    room,
  );
  let left = room - sizeOf(bare);
  const withLines = bare.map((call, index) => {
    const { lines = [] } = shown[index] ?? {};
    const kept = left > 100 ? fit(lines, left) : [];
    left = kept.length < lines.length ? 0 : left - sizeOf({ lines: kept });
    return { ...call, lines: kept.length > 0 ? kept : undefined };
  });
  const firstCut = withLines.findIndex(({ lines }, index) => (lines?.length ?? 0) < (shown[index]?.lines?.length ?? 0));
  const notes = [
    firstCut >= 0 && `Lines are cut from call ${firstCut + 1} on.`,
    bare.length < calls.length && `${plural(calls.length - bare.length, 'more call')} did not fit.`,
  ];
  return { shown: withLines, cut: [...notes, NARROW].filter(Boolean).join(' ') };
}

export function withoutUnasked(call: TracedCall): TracedCall {
  const lines = call.lines?.map((line) => ({ ...line, changed: undefined }));
  return { ...call, args: undefined, locals: undefined, returnValue: undefined, lines };
}

function showCall(
  call: TracedCall,
  before: TracedCall | undefined,
  style: (typeof STYLES)[number],
): Partial<TracedCall> {
  const short = (value: string): string => clip(value, style.valueLength);
  const shorten = (whole: Values | undefined): Values | undefined =>
    whole &&
    Object.fromEntries(
      Object.entries(whole)
        .slice(0, 32)
        .map(([name, value]) => [clip(name, 100), short(value)]),
    );
  const ifNew = <Key extends keyof TracedCall>(key: Key): TracedCall[Key] | undefined =>
    call[key] === before?.[key] ? undefined : call[key];
  const { lines, returnValue, exception, ...rest } = call;
  return {
    ...rest,
    threadId: ifNew('threadId'),
    function: ifNew('function'),
    file: ifNew('file'),
    args: shorten(call.args),
    locals: shorten(call.locals),
    values: shorten(call.values),
    lines: lines && foldLoops(lines, style.passes).map((line) => ({ ...line, changed: shorten(line.changed) })),
    returnValue: returnValue && short(returnValue),
    exception: exception && clip(exception, 256),
  };
}
