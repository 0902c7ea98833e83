import fs from 'node:fs';
import type { Profiler } from 'node:inspector';
import { join } from 'node:path';
import { threadId } from 'node:worker_threads';
import type { Recording } from '../runtime/recording.ts';
import { sourceOffset, type RewrittenTexts } from '../script.ts';
import { before, quietly } from './patch.ts';
import { wantedPath } from './prepare.ts';
import type { Scripts } from './scripts.ts';

interface Coverage {
  result: Profiler.ScriptCoverage[];
  'source-map-cache'?: Record<string, { lineLengths?: number[] }>;
}

const { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } = fs;
const inspector = (): typeof import('node:inspector') => require('node:inspector') as typeof import('node:inspector');

/** V8 knows every script that has run, by whatever way it came. */
export function nameUnrecorded({ filter, log }: Recording, scripts: Scripts): void {
  const session = new (inspector().Session)();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => {
    const path = wantedPath(params.url, filter);
    if (!path || scripts.hasSeen(path) || params.hasSourceURL || !existsSync(path)) return;
    log.notice({ path, reason: 'it ran unrecorded, since it was loaded in a way that the recorder does not see' });
  });
  session.post('Debugger.enable');
  session.disconnect();
}

/** V8 counts by offsets in the code that ran. Jest and Vitest ask for the counts through the inspector. */
export function correctTakenCoverage(scripts: RewrittenTexts): void {
  before(inspector().Session.prototype, 'post', (_session, args) => {
    const callback = args.at(-1) as (error: unknown, coverage?: Coverage) => void;
    if (args[0] !== 'Profiler.takePreciseCoverage' || typeof callback !== 'function') return;
    args[args.length - 1] = (error: unknown, coverage?: Coverage): void => {
      if (coverage) quietly(() => correct(coverage, scripts));
      callback(error, coverage);
    };
  });
}

/** With NODE_V8_COVERAGE, Node writes the counts after the last JavaScript has run. So they are taken before. */
export function correctWrittenCoverage(folder: string, scripts: Scripts): void {
  (require('node:v8') as typeof import('node:v8')).takeCoverage();
  for (const name of readdirSync(folder)) {
    const [, pid, time, thread] = /^coverage-(\d+)-(\d+)-(\d+)\.json$/.exec(name) ?? [];
    if (Number(pid) !== process.pid || Number(thread) !== threadId) continue;
    const coverage = JSON.parse(readFileSync(join(folder, name), 'utf8')) as Coverage;
    correct(coverage, scripts);
    rmSync(join(folder, name));
    // Node's own last file must neither replace this one, nor be read after it.
    writeFileSync(join(folder, `coverage-${pid}-${Number(time) + 60_000}-${thread}.json`), JSON.stringify(coverage));
  }
}

function correct(coverage: Coverage, scripts: RewrittenTexts): void {
  for (const { url, functions } of coverage.result) {
    const script = scripts.byName(url);
    if (!script) continue;
    for (const fn of functions) {
      for (const range of fn.ranges) {
        range.startOffset = sourceOffset(script, range.startOffset);
        range.endOffset = sourceOffset(script, range.endOffset);
      }
      fn.ranges = fn.ranges.filter(
        ({ startOffset, endOffset }, index) =>
          index === 0 || /[^\s};]/.test(script.source.slice(startOffset, endOffset)),
      );
    }
    const mapped = coverage['source-map-cache']?.[url];
    if (mapped?.lineLengths) mapped.lineLengths = script.source.split(/[\n\u2028\u2029]/).map(({ length }) => length);
  }
}
