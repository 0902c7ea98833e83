// npm run bench:sweep -- [LANGUAGE...] [--failures]. It prints Markdown.
import { existsSync, readdirSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { TestHost, type HostOptions } from 'debugmcp-plugin-api/testing';
import { table } from '../bench/measure.ts';
import { SERVER } from '../support.ts';
import { sweep, type Sweep } from './sweep.ts';

/** What a plugin's `test/sweep/programs.ts` exports: real code that comes with its toolchain or with Debian. */
export interface SweepPrograms {
  goal: number;
  env?: () => Promise<HostOptions['env']>;
  /** `folder` is for any files that a program needs. */
  programs: Record<string, (folder: string) => Promise<Sweep>>;
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { failures: { type: 'boolean' } } });
const moduleOf = (language: string) => new URL(`../../plugins/${language}/test/sweep/programs.ts`, import.meta.url);
const all = readdirSync(new URL('../../plugins', import.meta.url)).filter((each) => existsSync(moduleOf(each)));

const rows = [];
for (const language of positionals.length > 0 ? positionals : all) {
  if (!all.includes(language)) throw new Error(`Give any of: ${all.join(', ')}.`);
  const { goal, env, programs }: SweepPrograms = await import(moduleOf(language).href);
  for (const [name, prepare] of Object.entries(programs)) {
    const host = await TestHost.start({ command: [process.execPath, SERVER], env: await env?.() });
    try {
      const { lines, evaluated, programsOwn, failures, share } = await sweep(host, await prepare(host.folder));
      if (values.failures) for (const each of failures) console.error(Object.values(each).join(' | ').slice(0, 400));
      const verdict = `${100 * goal}%, ${share >= goal ? 'met' : '**missed**'}`;
      const counts = [lines, evaluated + failures.length, programsOwn].map(String);
      rows.push([language, name, ...counts, `${(100 * share).toFixed(1)}%`, verdict]);
    } finally {
      await host.close();
    }
  }
}
console.log(table(['', 'Program', 'Lines', 'Expressions', 'Left out', 'Evaluate', 'Goal'], rows));
