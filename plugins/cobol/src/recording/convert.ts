import { EVENT_FORMAT } from 'debugmcp-plugin-api';
import { RECORD } from '../probes/code.ts';
import { EventWriter } from './event-writer.ts';
import { Log } from './log.ts';
import { Replay } from './replay.ts';
import type { Fn, Sites } from './sites.ts';

/** The host reads two million. */
const MAX_EVENTS = 1_800_000;
/** Once this share of the room is used, the rest is kept for the end of the run. */
const START_SHARE = 0.6;
const END_SHARE = 0.3;

/** Makes an event file of the log that a process has left. */
export function convert(logPath: string, eventsPath: string, sites: Sites, maxBytes: number): void {
  const log = new Log(logPath);
  const out = new EventWriter(eventsPath);
  try {
    writeEvents(log, out, sites, maxBytes);
  } finally {
    log.close();
    out.close();
  }
}

function writeEvents(log: Log, out: EventWriter, sites: Sites, maxBytes: number): void {
  const { pid, startedAt, segments } = log;
  const functions = sites.functions.filter((fn) => fn !== undefined);
  const totals = log.calls(sites.functions.length);
  const totalOf = ({ id }: Fn): number => totals[id] ?? 0;
  const kept = new Map<Fn, number>();
  let name: string | undefined;
  for (const segment of segments) {
    log.scan(segment, (kind, bytes, at) => {
      if (kind !== RECORD.CALL) return;
      const fn = sites.sites[bytes.readInt32LE(at + 4)] as Fn;
      kept.set(fn, (kept.get(fn) ?? 0) + 1);
      if (!fn.kind) name ??= fn.name;
    });
  }
  out.write([
    'recording',
    EVENT_FORMAT,
    { language: 'cobol', name: name ?? 'COBOL', pid, startedAt, namesSources: true },
  ]);

  const replay = new Replay(sites, out);
  const used = (): number => Math.max(out.events / MAX_EVENTS, out.bytes / maxBytes);
  let hot = functions.filter((fn) => totalOf(fn) > (kept.get(fn) ?? 0));
  let [next, resumesAt] = [1, 0];
  for (const [index, segment] of segments.entries()) {
    if (!resumesAt && used() > START_SHARE) {
      resumesAt = Math.max(index, segments.length - Math.ceil((index * END_SHARE) / used()));
      if (resumesAt > index) hot = functions.filter((fn) => totalOf(fn) > (replay.calls.get(fn) ?? 0));
    }
    if (index < resumesAt || (used() > 1 && index < segments.length - 1)) continue;
    if (segment.sequence !== next) replay.skip(hot);
    log.scan(segment, (kind, bytes, at) => replay.add(kind, bytes, at));
    next = segment.sequence + 1;
  }
  replay.end(log.hasEnded);

  for (const fn of functions) replay.count(fn, totalOf(fn));
  const [hottest] = [...replay.calls].sort(([, a], [, b]) => b - a);
  if (hottest && log.steps > replay.steps && !log.isFull)
    out.write(['dropped', hottest[0].id, 0, log.steps - replay.steps]);
  if (log.isFull)
    out.write(['notice', { reason: 'The disk had no room for the rest of the run', advice: 'Free some space.' }]);
  if (log.hasEnded) out.write(['end']);
}
