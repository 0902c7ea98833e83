import { DebugError, noSuchTest } from 'debugmcp-plugin-api';
import { brief, nearest } from '../../common/text.ts';
import { hasAny, spellingsOf } from '../analysis/clues.ts';
import type { Fn, Test } from '../events/model.ts';
import type { Timeline } from '../events/timeline.ts';
import type { Recording } from '../recording.ts';

/** The times of the events that have a text in one of their values. */
export function timesContaining(timeline: Timeline, text: string): number[] {
  const wanted = spellingsOf(text);
  // Whatever way a recorder escapes the rest, these characters stand in the file as they are.
  const [plain = ''] = (text.match(/[\w .,:()-]+/g) ?? []).sort((a, b) => b.length - a.length);
  const times: number[] = [];
  let time = 0;
  timeline.file.scan((line, offset) => {
    if (timeline.events.offset.get(time) !== offset) return;
    if (line.includes(plain) && previewsIn(JSON.parse(line) as unknown[]).some((each) => hasAny(each, wanted)))
      times.push(time);
    time++;
  });
  return times;
}

function previewsIn(event: unknown[]): string[] {
  const [kind] = event;
  const first = kind === 's' ? 4 : 3;
  const hasPairs = kind === 's' || kind === 'w' || kind === 'v';
  const values =
    kind === 'c'
      ? (event[4] as unknown[])
      : hasPairs
        ? event.filter((_, at) => at >= first && (at - first) % 2 === 0)
        : [event[2]];
  return values
    .map((value): unknown => (Array.isArray(value) ? value[0] : value))
    .filter((each) => typeof each === 'string');
}

/** A name may leave out its class, or have its file's name before it. */
export function functionsNamed(recording: Recording, name: string): Set<Fn> {
  const all = recording.timelines.flatMap(({ functions }) => functions);
  const dotted = (text: string): string => `.${text.replace(/\(\)$/, '').replace(/::|[#/\\]/g, '.')}`;
  const found = all.filter((fn) => dotted(`${fn.path.replace(/\.\w+$/, '')}.${fn.name}`).endsWith(dotted(name)));
  if (found.length > 0) return new Set(found);
  const near = nearest(
    name,
    all.flatMap((fn) => (fn.calls.length > 0 && fn.kind !== 'module' ? fn.name : [])),
  );
  const advice = `${near ? `The nearest name is ${brief(near)}. ` : ''}A library's function needs \`include\` in record_run.`;
  throw new DebugError('invalid_argument', `No call of a function ${brief(name)} was recorded`, advice);
}

/** A part of a name will do. Of several tests, one that failed is meant. */
export function findTest(recording: Recording, name: string): { timeline: Timeline; test: Test } {
  const all = recording.timelines.flatMap((timeline) => timeline.tests.map((test) => ({ timeline, test })));
  if (all.length === 0)
    throw new DebugError('invalid_argument', 'The recording has no tests', 'Ask by `function` instead.');
  const exact = all.filter(
    ({ test }) => test.name === name || `${recording.nameOf(test.path ?? '')}::${test.name}` === name,
  );
  const matching = exact.length > 0 ? exact : all.filter(({ test }) => test.name.includes(name.replace(/…$/, '')));
  const found = matching.find(({ test }) => test.outcome === 'failed') ?? matching[0];
  if (!found)
    throw noSuchTest(
      brief(name),
      all.map(({ test }) => brief(test.name)),
    );
  return found;
}

/** Where fields are recorded as `self.@items`, the source calls one `@items`, or `cart.items` from outside. */
export function pathAsRecorded({ paths }: Timeline, variable: string): string {
  const names = new Set(paths.flatMap((path) => path.split('.')));
  const marked = variable.split('.').map((name) => (!names.has(name) && names.has(`@${name}`) ? `@${name}` : name));
  const isOwnField = marked[0]?.startsWith('@') && paths.includes(`self.${marked[0]}`);
  return (isOwnField ? ['self', ...marked] : marked).join('.');
}
