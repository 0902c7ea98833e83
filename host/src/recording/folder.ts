// A recording on disk: an event file for each process, and one file of what the host knows.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DebugError, EVENT_FORMAT, messageOf, type NoticeFacts } from 'debugmcp-plugin-api';
import { keepHeapSmall } from '../common/heap.ts';
import { plural } from '../common/text.ts';
import { EventFile } from './events/event-file.ts';
import { loadTimeline } from './events/load.ts';
import type { Timeline } from './events/timeline.ts';
import { Recording, type RunFacts } from './recording.ts';

/** What one process may write. */
export const MAX_FILE_BYTES = 192 * 1024 * 1024;
/** What one recording may hold in memory, at about 100 bytes each. */
const MAX_EVENTS = 2_000_000;
const MAX_PROCESSES = 200;
const RUN_FILE = 'run.json';

interface Saved {
  format: number;
  run: RunFacts;
  sources: [path: string, lines: readonly string[]][];
}

/** Reads what a run has just left in a folder, and adds what it takes to open it again. */
export function finishRecording(
  folder: string,
  run: RunFacts,
  readSource: (path: string, language: string) => readonly string[] | undefined,
  noticeIfEmpty: NoticeFacts,
): Recording {
  const timelines = loadTimelines(folder);
  if (timelines.every(({ calls }) => calls.length === 0)) run.notices.push(noticeIfEmpty);
  const sources = new Map<string, readonly string[]>();
  for (const { functions, process } of timelines) {
    for (const { path } of functions) {
      if (!sources.has(path)) sources.set(path, readSource(path, process.language) ?? []);
    }
  }
  try {
    const saved: Saved = { format: EVENT_FORMAT, run, sources: [...sources] };
    writeFileSync(join(folder, RUN_FILE), JSON.stringify(saved), { mode: 0o600 });
  } catch (error) {
    const reason = `The recording could not be saved (${messageOf(error)}), and its end may be missing`;
    run.notices.push({ reason, advice: 'Free some space, and record again.' });
  }
  return new Recording(run, timelines, sources);
}

export function openRecording(folder: string): Recording {
  let saved: Saved;
  try {
    saved = JSON.parse(readFileSync(join(folder, RUN_FILE), 'utf8')) as Saved;
  } catch (error) {
    throw new DebugError('file_not_found', `The recording cannot be read (${messageOf(error)})`, 'Record again.');
  }
  if (saved.format !== EVENT_FORMAT) {
    throw new DebugError('unsupported', 'The recording is in the format of another version', 'Record again.');
  }
  return new Recording(saved.run, loadTimelines(folder), new Map(saved.sources));
}

/** The processes that asked for a signal before a hung run is ended. */
export function wakeSignalsIn(folder: string): { pid: number; signal: string }[] {
  return eventFilesIn(folder).flatMap((path) => {
    try {
      const { pid, wakeSignal } = new EventFile(path).eventAt(0)[2] as Timeline['process'];
      return wakeSignal ? { pid, signal: wakeSignal } : [];
    } catch {
      // It has no header yet.
      return [];
    }
  });
}

function eventFilesIn(folder: string): string[] {
  return readdirSync(folder).flatMap((name) => (name.endsWith('.events') ? join(folder, name) : []));
}

function loadTimelines(folder: string): Timeline[] {
  // Reading makes much garbage.
  keepHeapSmall();
  const files = eventFilesIn(folder);
  // Where not all may fit, those with a failure must.
  const failing = files.length > 1 ? files.filter((path) => new EventFile(path).contains('\n["failure"')) : [];
  const ordered = [...new Set([...failing, ...files])];
  const timelines: Timeline[] = [];
  let room = MAX_EVENTS;
  for (const path of ordered.slice(0, MAX_PROCESSES)) {
    const timeline = loadTimeline(path, room);
    if (timeline) timelines.push(timeline);
    room -= timeline?.length ?? 0;
  }
  if (ordered.length > MAX_PROCESSES) {
    const reason = `The events of ${plural(ordered.length - MAX_PROCESSES, 'more worker')} were not read`;
    timelines[0]?.notices.push({ reason, advice: 'Record fewer tests.' });
  }
  return timelines;
}
