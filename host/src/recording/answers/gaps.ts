import { addTo } from '../events/int-list.ts';
import type { Fn } from '../events/model.ts';
import type { View } from './view.ts';

export interface Recorded {
  processes: number;
  calls: number;
  lines: number;
  dropped?: { calls?: number; lines?: number; functions: number; hottest: string[]; advice: string };
  notRecorded?: { files?: string[]; moreFiles?: number; reason: string; advice?: string }[];
}

const LISTED = 3;

/** What the recording holds, and all that it lacks. */
export function describeRecorded(view: View): Recorded {
  const { timelines, callCount, run } = view.recording;
  const sum = (counts: number[]): number => counts.reduce((a, b) => a + b, 0);
  const droppedOf = (fn: Fn): number => sum(fn.dropped.map(({ calls }) => calls));
  const hot = [
    ...new Set(
      timelines.flatMap(({ gaps, functions }) => [...gaps.map(({ fn }) => fn), ...functions.filter(droppedOf)]),
    ),
  ];
  hot.sort((a, b) => droppedOf(b) - droppedOf(a));
  const hasTests = sum(timelines.map(({ tests }) => tests.length)) > 1;
  const more = hot[0] && `\`include\`: ["${view.recording.nameOf(hot[0].path)}"] keeps more of a file`;
  return {
    processes: timelines.length,
    calls: callCount,
    lines: sum(timelines.map(({ stepCount }) => stepCount)),
    dropped: more
      ? {
          // Not every recorder can count them.
          calls: sum(hot.map(droppedOf)) || undefined,
          lines: sum(timelines.map(({ droppedSteps }) => droppedSteps)) || undefined,
          functions: hot.length,
          hottest: [...new Set(hot.map(({ name }) => view.text(name, 60)))].slice(0, LISTED),
          advice: `Hot calls and lines backed off. ${hasTests ? 'Record one test alone, or ' : ''}${more}.`,
        }
      : undefined,
    notRecorded: listNotices(view, run.timedOutAfter === undefined),
  };
}

function listNotices(view: View, shouldHaveEnded: boolean): Recorded['notRecorded'] {
  const { timelines, run } = view.recording;
  const cut = shouldHaveEnded ? timelines.filter(({ hasEnded }) => !hasEnded) : [];
  const names = [...new Set(cut.map(({ process }) => process.name))].slice(0, LISTED).join(', ');
  const ending = `The recording of ${names} stops before its end: it was killed, crashed, left at once, or could not write`;
  const all = [...run.notices, ...timelines.flatMap(({ notices }) => notices), ...(names ? [{ reason: ending }] : [])];
  const byReason = new Map<string, typeof run.notices>();
  for (const notice of all) addTo(byReason, notice.reason, notice);
  const listed: NonNullable<Recorded['notRecorded']> = [...byReason].slice(0, LISTED + 1).map(([reason, notices]) => {
    const files = [...new Set(notices.flatMap(({ path }) => (path ? view.recording.nameOf(path) : [])))];
    const advice = notices[0]?.advice;
    return {
      files: files.length > 0 ? files.slice(0, LISTED) : undefined,
      moreFiles: Math.max(files.length - LISTED, 0) || undefined,
      reason: view.text(reason, 240),
      advice: advice && view.text(advice, 240),
    };
  });
  if (byReason.size > listed.length)
    listed.push({ reason: `${byReason.size - listed.length} more reasons are left out` });
  return listed.length > 0 ? listed : undefined;
}
