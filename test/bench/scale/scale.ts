import { readFileSync, writeFileSync } from 'node:fs';
import type { Place, Sample, TestHost } from 'debugmcp-plugin-api/testing';
import { round, table, timed } from '../measure.ts';
import { startOurs } from '../servers.ts';
import { prepare, type Subject } from '../subjects.ts';
import { DEATHS, JOBS, MANY } from './jobs.ts';

const LONG_WAIT = { timeout: 170_000 };

/** Each job at a tenth of its size and at all of it, in a fresh server. `shrink` divides both. */
export async function scale(languages: string[], names: string[], shrink: number, scratch: string): Promise<string> {
  const jobs = names.map((name) => JOBS[name]);
  const rows = [];
  for (const language of languages) {
    let first;
    const subject = await prepare(language, scratch, { edit: (sample) => (first = repeatLine(sample)) });
    const source = readFileSync(first.file, 'utf8');
    const row = [language];
    for (const { mark, size: full, measure } of jobs) {
      const cells = [];
      for (const size of source.includes(`@${mark}`) ? [full / shrink / 10, full / shrink] : []) {
        const run = (host) => ({
          host,
          subject,
          size,
          first,
          start: (list) => start(host, subject, [mark, size], list),
        });
        cells.push(await withHost(subject, (host) => measure(run(host))));
      }
      row.push(cells.join(' / '));
    }
    console.error(row.join(' | '));
    rows.push(row);
  }
  return table(['ms, at a tenth / at full size', ...jobs.map(({ title }) => title)], rows);
}

export async function deaths(subject: Subject): Promise<string[]> {
  const row = [subject.language];
  for (const strike of Object.values(DEATHS)) {
    const [ms] = await withHost(subject, async (host) => {
      subject.sample.assertAt(await start(host, subject, [], [subject.sample.at('add')]), 'add');
      const [{ pid }] = (await host.call('list_debug_sessions')).sessions;
      return timed(() => strike(host, pid));
    });
    row.push(round(ms));
  }
  return row;
}

async function withHost<T>({ env }: Subject, work: (host: TestHost) => Promise<T>): Promise<T> {
  const host = await startOurs(env);
  return work(host).finally(() => host.close());
}

async function start(host: TestHost, { language, launch }: Subject, args: unknown[], breakpoints: object[]) {
  let report = await host.call('start_debugging', { language, ...launch, args, breakpoints, ...LONG_WAIT });
  while (report.state === 'running') report = await host.call('wait_for_stop', LONG_WAIT);
  return report;
}

function repeatLine(sample: Sample): Place {
  const place = sample.at('many');
  const lines = readFileSync(place.file, 'utf8').split('\n');
  lines.splice(place.line, 0, ...Array(MANY).fill(lines[place.line - 1].replace('@many', '')));
  writeFileSync(place.file, lines.join('\n'));
  return place;
}
