import { delimiter } from 'node:path';
import { judged } from '../compare.ts';
import { round, table } from '../measure.ts';
import { prepare, type Subject } from '../subjects.ts';
import { countFor, logpointMilliseconds, medianOf, plainly, underOurs, underPeer, type Run } from './runs.ts';

/** As a multiple of the peer's rate. Where the peer does not run, it is that of its Go. */
const CONDITION_GOALS = {
  python: 5,
  ruby: 3,
  javascript: 100,
  go: 100,
  java: 100,
  cpp: 10,
  rust: 15,
  dotnet: 100,
  cobol: 100,
};
/** In microseconds. */
const LOGPOINT_GOALS = { python: 25, ruby: 25, javascript: 25, go: 100, java: 100, dotnet: 100, cobol: 100 };

interface Work {
  job: string;
  goal?: number;
  mark?: string;
  only?: string[];
  breakpoint?: object;
}

/** Each has a breakpoint that is never hit. */
const UNTOUCHED: Record<string, Work> = {
  'Ordinary code': { job: 'work', goal: 1.2 },
  'A loop before a breakpoint': { job: 'loop', mark: 'after' },
  'Caught exceptions': { job: 'catch', only: ['python', 'javascript', 'ruby', 'cpp', 'java', 'dotnet'] },
  Awaits: { job: 'await', only: ['python', 'javascript'] },
  'A method named as one with a breakpoint': { job: 'same', only: ['python'], breakpoint: { function: 'Cold.run' } },
};

export const SPEED_PARTS = ['conditions', 'late', 'peer', 'logpoints', 'untouched'];

const perSecond = async (run: Run) => {
  const { count, ms } = await countFor(run);
  return (1000 * count) / (await medianOf(run, count, [ms]));
};
const rounded = (rate?: number) => (rate ? round(Number(rate.toPrecision(2))) : '');
const neverTrue = ({ sample }: Subject) => ({ ...sample.at('hot'), condition: 'i < 0' });

export async function speed(languages: string[], parts: string[], scratch: string): Promise<string> {
  const [conditions, logpoints, untouched]: string[][][] = [[], [], []];
  const add = (rows: string[][], row: string[]) => {
    rows.push(row);
    console.error(row.join(' | '));
  };
  const subjectOf = (language: string) => prepare(language, scratch, { fixtures: 'speed/' });
  const peerRates = new Map<string, number>();
  const peerRate = async (subject: Subject): Promise<number> => {
    if (!subject.peer) return peerRates.get('go') ?? peerRate(await subjectOf('go'));
    peerRates.set(subject.language, await perSecond(underPeer(subject, 'loop', neverTrue(subject))));
    return peerRates.get(subject.language);
  };

  for (const language of languages) {
    const subject = await subjectOf(language);
    if (parts.includes('conditions')) {
      const ours = await perSecond(underOurs(subject, 'loop', neverTrue(subject)));
      const late = parts.includes('late') ? await perSecond(underOurs(subject, 'loop', neverTrue(subject), true)) : 0;
      const peer = parts.includes('peer') ? await peerRate(subject) : undefined;
      const goal = CONDITION_GOALS[language];
      const verdict = peer ? judged(`${goal}×${subject.peer ? '' : " the peer's Go"}`, ours >= goal * peer) : '';
      const theirs = rounded(subject.peer && peer);
      add(conditions, [
        language,
        rounded(ours),
        rounded(late),
        theirs,
        peer ? `${rounded(ours / peer)}×` : '',
        verdict,
      ]);
    }
    if (parts.includes('logpoints')) {
      const cost = 1000 * (await logpointMilliseconds(subject));
      const goal = LOGPOINT_GOALS[language];
      add(logpoints, [language, round(cost), goal ? judged(String(goal), cost <= goal) : '']);
    }
    if (!parts.includes('untouched')) continue;
    add(untouched, [language, ...(await slowDowns(subject))]);
    if (language !== 'python') continue;
    // Debian 12's Python has no sys.monitoring.
    const env = { ...subject.env, PATH: `/usr/bin${delimiter}${process.env.PATH}` };
    add(untouched, ['python 3.11', ...(await slowDowns({ ...subject, env }, 2))]);
  }
  const tables: [string[], string[][]][] = [
    [['False passes a second', 'Set at launch', 'Set at a stop', 'Peer', 'Ours ÷ peer', 'Goal'], conditions],
    [['A logpoint, µs a hit', 'Ours', 'Goal'], logpoints],
    [['Against a plain run', ...Object.keys(UNTOUCHED)], untouched],
  ];
  return tables.flatMap(([header, rows]) => (rows.length > 0 ? table(header, rows) : [])).join('\n\n');
}

async function slowDowns(subject: Subject, leastGoal = 0): Promise<string[]> {
  const cells = [];
  for (const { job, goal = 2, mark = 'elsewhere', only, breakpoint } of Object.values(UNTOUCHED)) {
    if (only && !only.includes(subject.language)) {
      cells.push('');
      continue;
    }
    const plain = plainly(subject, job);
    const { count, ms } = await countFor(plain);
    const ours = await medianOf(underOurs(subject, job, breakpoint ?? subject.sample.at(mark)), count);
    const ratio = ours / (await medianOf(plain, count, [ms]));
    cells.push(`${round(ratio)}×${ratio > Math.max(goal, leastGoal) ? ', **missed**' : ''}`);
  }
  return cells;
}
