// npm run bench:recording -- [LANGUAGE].... It prints Markdown, and needs Linux and bash.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { TestHost } from 'debugmcp-plugin-api/testing';
import { SERVER, write } from '../../support.ts';
import { table } from '../measure.ts';
import type { Subject } from './subject.ts';

const SUBJECTS = readdirSync(new URL('subjects', import.meta.url)).map((name) => basename(name, '.ts'));

/** Processor time, which other work on the machine changes far less than it does the clock's. */
const timed = (command: string) => `bash -c 'TIMEFORMAT="cpu %U %S"; time ${command} >/dev/null 2>&1'`;
const secondsIn = (output: string) =>
  /cpu (\S+) (\S+)/
    .exec(output)
    .slice(1)
    .reduce((sum, each) => sum + Number(each), 0);

async function measure(language: string): Promise<string[]> {
  const { subject }: { subject: Subject } = await import(`./subjects/${language}.ts`);
  const { run, test, files, passes = 100_000, names } = subject;
  const env = { ...process.env, ...(await subject.env?.()) };
  const host = await TestHost.start({ command: [process.execPath, SERVER], env });
  const serverMs = () =>
    10 *
    readFileSync(`/proc/${host.pid}/stat`, 'utf8')
      .split(' ')
      .slice(13, 15)
      .reduce((sum, each) => sum + Number(each), 0);
  const compare = async (command: string, include?: string[]) => {
    const runPlainly = () =>
      secondsIn(spawnSync('sh', ['-c', timed(command)], { cwd: host.folder, env, encoding: 'utf8' }).stderr);
    const plain = Math.min(runPlainly(), runPlainly());
    const before = serverMs();
    const { output, recorded } = await host.call('record_run', { command: timed(command), include, timeout: 170_000 });
    return { plain, seconds: secondsIn(output), serverMs: serverMs() - before, ...recorded };
  };
  try {
    for (const [name, text] of Object.entries(files)) write(host, name, text);
    const include = [Object.keys(files)[0]];
    await compare(`${run} 1`);
    const [single, loop] = [await compare(test), await compare(`${run} loop`)];
    const [small, large] = [
      await compare(`${run} ${passes / 10}`, include),
      await compare(`${run} ${passes}`, include),
    ];
    const questions = [
      ['query_recording', { function: names?.price ?? 'price', start: 100 }],
      ['query_recording', { callId: 'c2' }],
      ['query_recording', { variable: names?.total ?? 'total' }],
      ['query_recording', { contains: 'fig99' }],
      ['query_recording', { file: include[0], statement: names?.statement ?? 'return total +' }],
      ['find_origin', { value: 'fig77' }],
    ] as const;
    let slowest = 0;
    for (const [tool, args] of questions) {
      const before = serverMs();
      await host.call(tool, args);
      slowest = Math.max(slowest, serverMs() - before);
    }
    const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${host.pid}/status`, 'utf8'))[1]) / 1024;
    const total = ({ seconds, serverMs: ms }) => seconds + ms / 1000;
    return [
      language,
      String(Math.round(large.lines / large.seconds)),
      String(Math.round(large.calls / large.seconds)),
      String(Math.round(large.lines / total(large))),
      `${(single.seconds / single.plain).toFixed(1)}×`,
      `${(loop.seconds / loop.plain).toFixed(1)}×`,
      `${large.calls} calls, ${large.lines} lines`,
      `${slowest} ms`,
      `${Math.round(peak)} MB`,
      `${(total(large) / total(small)).toFixed(1)}× for ${(large.lines / small.lines).toFixed(1)}×`,
    ];
  } finally {
    await host.close();
  }
}

const rows = [];
for (const language of process.argv.length > 2 ? process.argv.slice(2) : SUBJECTS) {
  if (!SUBJECTS.includes(language)) throw new Error(`Give any of: ${SUBJECTS.join(', ')}.`);
  rows.push(await measure(language));
  console.error(rows.at(-1).join(' | '));
}
console.log(
  table(
    [
      '',
      'Lines a second',
      'Calls a second',
      'Lines with the server',
      'One test',
      '20 million passes',
      'Large run',
      'Slowest query',
      'Server',
      'Growth',
    ],
    rows,
  ),
);
