// npm run bench -- [LANGUAGE...] [OPTION...]. It prints Markdown. docs/performance.md has the options.
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { chartOf } from './chart.ts';
import { COMMAND_COLUMNS, commandCost } from './commands.ts';
import { compare, compareStartUp, showComparisons } from './compare.ts';
import { ownGoals } from './goals.ts';
import { table } from './measure.ts';
import { DEATHS, JOBS } from './scale/jobs.ts';
import { deaths, scale } from './scale/scale.ts';
import { SESSION_COLUMNS, sessionsInARow } from './scale/sessions.ts';
import { soak } from './soak.ts';
import { speed, SPEED_PARTS } from './speed/speed.ts';
import { LANGUAGES, prepare, type Subject } from './subjects.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '7' },
    chart: { type: 'string' },
    scale: { type: 'boolean' },
    job: { type: 'string', multiple: true, default: Object.keys(JOBS) },
    shrink: { type: 'string', default: '1' },
    speed: { type: 'boolean' },
    part: { type: 'string', multiple: true, default: SPEED_PARTS },
    commands: { type: 'boolean' },
    deaths: { type: 'boolean' },
    sessions: { type: 'string' },
    soak: { type: 'string' },
  },
});
const languages = positionals.length > 0 ? positionals : LANGUAGES;
const unknown = languages.find((language) => !LANGUAGES.includes(language));
if (unknown) throw new Error(`There is no benchmark for ${unknown}. Give any of: ${LANGUAGES.join(', ')}.`);
const rounds = Number(values.rounds);
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'debugmcp-bench-')));

async function rowsOf(measure: (subject: Subject) => Promise<string[]>): Promise<string[][]> {
  const rows = [];
  for (const language of languages) {
    rows.push(await measure(await prepare(language, scratch)));
    console.error(rows.at(-1).join(' | '));
  }
  return rows;
}

try {
  if (values.scale) {
    console.log(await scale(languages, values.job, Number(values.shrink), scratch));
  } else if (values.speed) {
    console.log(await speed(languages, values.part, scratch));
  } else if (values.commands) {
    console.log(table(COMMAND_COLUMNS, await rowsOf((each) => commandCost(each, rounds, scratch))));
  } else if (values.deaths) {
    console.log(table(['ms', ...Object.keys(DEATHS)], await rowsOf(deaths)));
  } else if (values.sessions) {
    console.log(table(SESSION_COLUMNS, await rowsOf((each) => sessionsInARow(each, Number(values.sessions), scratch))));
  } else if (values.soak) {
    const rows = await rowsOf((subject) => soak(subject, Number(values.soak)));
    console.log(table(['', 'Launches', 'Missed', 'Hung', 'Leftovers'], rows));
  } else {
    const [comparisons, goals] = [[], []];
    for (const language of languages) {
      console.error(`Measuring ${language}`);
      const subject = await prepare(language, scratch);
      comparisons.push(await compare(subject, rounds));
      goals.push(...(await ownGoals(subject, rounds)));
    }
    console.log(
      [showComparisons(comparisons), await compareStartUp(rounds), table(['', 'Ours', 'Goal'], goals)].join('\n\n'),
    );
    if (values.chart) writeFileSync(values.chart, chartOf(comparisons));
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
