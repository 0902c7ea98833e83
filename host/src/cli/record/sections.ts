// Lays a reply out for a person: titled groups of plain lines, which text and Markdown then print.
import type { ValuesOf } from '../../common/fields.ts';
import { plural } from '../../common/text.ts';
import type { CallNode, Place, ShownCall, ShownHop, Values } from '../../recording/answers/shapes.ts';
import type { originReply, queryReply, runReply } from '../../tools/replies/recording.ts';

export type RunReply = ValuesOf<typeof runReply>;
export type QueryReply = ValuesOf<typeof queryReply>;
type Line = string | false | undefined;

export interface Section {
  title: string;
  lines: string[];
}

export function runSections(reply: RunReply): Section[] {
  const { hang, output, warning } = reply;
  return [
    ...explanation(reply),
    section('Where it was', hang?.stack?.map(placeOf)),
    section(
      'What it was repeating',
      hang?.repeating?.flatMap((each) => stepLines(each, `${each.times} times`)),
    ),
    section(
      'What was waiting',
      hang?.waiting?.flatMap((each) => stepLines(each)),
    ),
    section('Output (its end)', output?.trimEnd().split('\n')),
    section('Run', [...summaryOf(reply), warning]),
  ].filter(({ lines }) => lines.length > 0);
}

export function querySections(reply: QueryReply & ValuesOf<typeof originReply>): Section[] {
  const { id, callers, lines, hits, passedBy, writes, total, nextStart } = reply;
  const lineOf = ({ line, code, folded, values, changed, calls }: NonNullable<typeof lines>[number]): Line[] => [
    `${String(line).padStart(4)} | ${folded ?? code}`,
    values && `     |   read ${pairsOf(values)}`,
    changed && `     |   left ${pairsOf(changed)}`,
    calls && `     |   called ${calls.join(', ')}`,
  ];
  return [
    section(
      'Call',
      id ? [callLine(reply), ...(callers ?? []).map((each) => `  from ${each.id} ${placeOf(each)}`)] : [],
    ),
    section('Lines', lines?.flatMap(lineOf)),
    section(
      'Hits',
      hits && [placeOf(reply), `  ${reply.code}`, ...hits.map((hit) => `${hit.callId}  ${pairsOf(hit.values)}`)],
    ),
    section(
      'Branches that passed it by',
      passedBy?.flatMap((each) => stepLines(each)),
    ),
    section(
      'Writes',
      writes?.flatMap((each) => stepLines(each, `${each.name ? `${each.name} ` : ''}= ${each.value}`)),
    ),
    ...explanation(reply),
    section('Notes', [
      reply.outcome && `The test ${reply.outcome}.`,
      total !== undefined && `${total} in all${nextStart === undefined ? '' : `; the rest: --start ${nextStart}`}.`,
      !id && reply.note,
      reply.gap,
      reply.rerun?.note,
      reply.rerun?.differed,
    ]),
  ].filter(({ lines: own }) => own.length > 0);
}

export function summaryOf({ tests, recorded, exitCode, signal, timedOut }: RunReply): string[] {
  const { calls = 0, lines = 0, dropped, notRecorded = [] } = recorded ?? {};
  const failed = (tests?.failed?.length ?? 0) + (tests?.moreFailed ?? 0);
  const ending = timedOut
    ? 'It was ended at the timeout.'
    : signal
      ? `It was ended by ${signal}.`
      : `It exited with code ${exitCode}.`;
  const all: Line[] = [
    `${ending}${tests ? ` Tests: ${tests.passed} passed, ${failed} failed.` : ''}`,
    `Recorded ${plural(calls, 'call')} and ${plural(lines, 'line')}.`,
    dropped && `Hot code was dropped, most of it in ${dropped.hottest?.join(', ')}. ${dropped.advice ?? ''}`,
    ...notRecorded.map(
      ({ files, reason, advice = '' }) =>
        `${files ? `Not recorded: ${files.join(', ')}: ` : ''}${reason?.replace(/\.$/, '')}. ${advice}`,
    ),
  ];
  return section('', all).lines;
}

export function resultOf({ returnValue, exception, yielded, unfinished }: ShownCall): string {
  const yields = yielded ? ` yielded ${yielded.join(', ')}` : '';
  if (exception !== undefined) return `${yields} raised ${exception}`;
  return unfinished ? `${yields} (unfinished)` : `${yields} → ${returnValue}`;
}

export function pairsOf(values: Values = {}): string {
  return Object.entries(values)
    .map(([name, value]) => `${name} = ${value}`)
    .join(', ');
}

export function hopNotes({ test, gap, hopsLeftOut }: ShownHop): string[] {
  return section('', [test && `in the test ${test}`, gap, !!hopsLeftOut && `${plural(hopsLeftOut, 'hop')} left out`])
    .lines;
}

function explanation({
  failure,
  origin,
  calls,
  suspects,
}: Pick<RunReply, 'failure' | 'origin' | 'calls' | 'suspects'>): Section[] {
  const hopLines = (hop: ShownHop): Line[] => [
    ...stepLines(hop, `${hop.how}${hop.value === undefined ? '' : ` ${hop.value}`}`),
    ...hopNotes(hop).map((note) => `    (${note})`),
  ];
  const failed = failure && [
    failure.test,
    ...(failure.text?.split('\n') ?? []),
    ...stepLines({ ...failure, ...failure.location }),
  ];
  return [
    section('Failure', failed),
    section('Where the value came from', origin?.flatMap(hopLines)),
    section(
      'Calls',
      calls?.flatMap((call) => treeLines(call as CallNode, '')),
    ),
    section(
      'Suspects',
      suspects?.flatMap((each) => stepLines(each, each.why)),
    ),
  ];
}

function stepLines(step: ShownHop, label?: string): Line[] {
  const place = [step.callId, placeOf(step)].filter(Boolean).join(' ');
  return [
    [label, place].filter(Boolean).join(' at '),
    step.code && `    ${step.code}`,
    step.values && `    ${pairsOf(step.values)}`,
  ];
}

function treeLines(call: CallNode, indent: string): string[] {
  const notes = [
    call.repeats && `${call.repeats} more like it`,
    call.via && `through ${plural(call.via, 'call')}`,
  ].filter(Boolean);
  const own = `${indent}${callLine(call)}${notes.length > 0 ? `  (${notes.join(', ')})` : ''}`;
  return [own, ...(call.calls ?? []).flatMap((inner) => treeLines(inner, `${indent}  `))];
}

function callLine(call: ShownCall): string {
  const place = call.file ? `  ${call.file}${call.line ? `:${call.line}` : ''}` : '';
  return `${call.id} ${call.function}(${pairsOf(call.args)})${resultOf(call)}${place}${call.note ? `  (${call.note})` : ''}`;
}

function placeOf({ function: name, file, line }: Place): string {
  return file ? `${name ?? ''} (${file}:${line})`.trim() : (name ?? '');
}

function section(title: string, lines: Line[] = []): Section {
  return { title, lines: lines.filter((line): line is string => Boolean(line)) };
}
