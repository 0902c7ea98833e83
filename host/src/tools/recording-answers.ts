// Turns the recording tools' arguments into questions. It is loaded on first use.
import { resolve, sep } from 'node:path';
import { DebugError } from 'debugmcp-plugin-api';
import type { ValuesOf } from '../common/fields.ts';
import { realPath } from '../common/files.ts';
import { brief, clip, nearest } from '../common/text.ts';
import { spellingsOf } from '../recording/analysis/clues.ts';
import { explainRun, explainTest } from '../recording/answers/explain.ts';
import { originOfValue, originOfVariable } from '../recording/answers/find-origin.ts';
import { listCalls, listHits, listWrites, showCall, type Filter } from '../recording/answers/query.ts';
import { findTest, functionsNamed } from '../recording/answers/search.ts';
import { ROOM } from '../recording/answers/shapes.ts';
import { View } from '../recording/answers/view.ts';
import type { Recording } from '../recording/recording.ts';
import { findStatement } from '../session/breakpoints/statement.ts';
import { requireLine } from '../session/sources/source-file.ts';
import type { OriginArguments, QueryArguments } from './recording-arguments.ts';
import type { queryReply, runReply } from './replies/recording.ts';
import type { Call } from './tool.ts';

type QueryReply = ValuesOf<typeof queryReply>;

export function explain(
  recording: Recording,
  baseline: Recording | undefined,
  warnings: string[],
  call: Call,
): ValuesOf<typeof runReply> {
  const warning = clip(warnings.join(' '), 500);
  return { ...explainRun(viewOf(recording, call), baseline, ROOM - warning.length), warning: warning || undefined };
}

export async function query(args: QueryArguments, call: Call): Promise<QueryReply> {
  const { id, recording } = await call.recordings.get(args.recordingId);
  const view = viewOf(recording, call, args.variable);
  if (args.contains) view.focus = spellingsOf(args.contains);
  return { ...identify(id, recording), ...answer(view, args) };
}

export async function findOrigin(
  { recordingId, value, variable, callId, line }: OriginArguments,
  call: Call,
): Promise<QueryReply> {
  const { id, recording } = await call.recordings.get(recordingId);
  const view = viewOf(recording, call, variable);
  const within = callId ? recording.findCall(callId) : undefined;
  if (variable && within) return { ...identify(id, recording), origin: originOfVariable(view, within, variable, line) };
  if (value) return { ...identify(id, recording), origin: originOfValue(view, value, within) };
  const cause = variable ? '`variable` needs the call that it is in' : 'Nothing says which value to follow';
  throw new DebugError('invalid_argument', cause, 'Give `value`, or `variable` with `callId`.');
}

function answer(view: View, args: QueryArguments): QueryReply {
  const { recording } = view;
  const { start, count, contains, variable, test, file } = args;
  const located = args.callId ? recording.findCall(args.callId) : undefined;
  const functions = args.function ? functionsNamed(recording, args.function) : undefined;
  const filter: Filter = {
    start,
    count,
    contains,
    functions,
    call: located?.call,
    test: test ? findTest(recording, test).test : undefined,
  };
  if (variable) return listWrites(view, variable, filter);
  if (args.line !== undefined || args.statement) {
    const path = file ? findFile(recording, file) : (located?.call.fn ?? [...(functions ?? [])][0])?.path;
    if (!path) throw new DebugError('invalid_argument', 'A line needs its file', 'Give `file`.');
    return listHits(view, path, findLine(recording, path, args), filter);
  }
  if (located) return showCall(view, located.timeline, located.call, filter);
  if (file) {
    const path = findFile(recording, file);
    const inFile = [...(functions ?? recording.timelines.flatMap((each) => each.functions))].filter(
      (fn) => fn.path === path,
    );
    return listCalls(view, { ...filter, functions: new Set(inFile) });
  }
  if (functions || contains) return listCalls(view, filter);
  if (test) return explainTest(view, findTest(recording, test));
  const advice = 'Give `function`, `callId`, `file` with `line`, `variable`, `test` or `contains`.';
  throw new DebugError('invalid_argument', 'Nothing says what to look for', advice);
}

export function viewOf(recording: Recording, { sessions, policy }: Call, variable?: string): View {
  const onlyNames = policy.variableAccess === 'explicit' ? [variable ?? []].flat() : undefined;
  return new View(recording, { redactor: sessions.redactor, onlyNames });
}

function identify(recordingId: string, { run }: Recording): QueryReply {
  return { recordingId, root: run.isRootElsewhere ? run.root : undefined };
}

/** The end of a path will do, if only one file has it. */
function findFile(recording: Recording, file: string): string {
  const exact = realPath(resolve(recording.run.root, file));
  const paths = [...recording.sources.keys()];
  const found = recording.sources.has(exact) ? [exact] : paths.filter((path) => path.endsWith(`${sep}${file}`));
  const names = (found.length > 0 ? found : paths).map((path) => recording.nameOf(path));
  if (found.length > 1) {
    throw new DebugError(
      'invalid_argument',
      `Several files are named ${brief(file)}`,
      `Give one of: ${names.slice(0, 10).join(', ')}.`,
    );
  }
  if (found[0]) return found[0];
  const near = nearest(file, names);
  const advice = `${near ? `The nearest is ${near}. ` : ''}A dependency's file needs \`include\` in record_run.`;
  throw new DebugError('file_not_found', `No code of ${brief(file)} ran in the recording`, advice);
}

function findLine(recording: Recording, path: string, { line, statement }: QueryArguments): number {
  const [lines, name] = [recording.sources.get(path) ?? [], recording.nameOf(path)];
  if (!statement) return (requireLine(name, lines, line ?? 1), line ?? 1);
  const found = findStatement(lines, statement, []).lines;
  const only = found.length === 1 ? found[0] : found.find((each) => each === line);
  if (only !== undefined) return only;
  const where = found.length > 0 ? `lines ${found.slice(0, 20).join(', ')}` : 'no line';
  throw new DebugError(
    'invalid_location',
    `${JSON.stringify(brief(statement))} is on ${where} of ${name}`,
    'Give `line`.',
  );
}
