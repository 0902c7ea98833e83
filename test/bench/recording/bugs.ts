// npm run bench:bugs -- FOLDER... [--one-test] [--debugger]. It prints Markdown. docs/recording.md has the format.
import { parseArgs } from 'node:util';
import { TestHost } from 'debugmcp-plugin-api/testing';
import { SERVER } from '../../support.ts';
import { table } from '../measure.ts';
import { placeInRecording, placeInStop, readBugs, type Bug } from './score.ts';

const TIMEOUT_MS = 170_000;
const REPLY_LIMIT = 8000;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { 'one-test': { type: 'boolean' }, debugger: { type: 'boolean' } },
});
const bugs = readBugs(positionals);
if (bugs.length === 0) throw new Error('Give a folder that has a bug.json, or a folder of such folders.');

async function attempt(bug: Bug) {
  const host = await TestHost.start({ command: [process.execPath, SERVER], cwd: bug.folder });
  try {
    const command = (values['one-test'] && bug.testCommand) || bug.command;
    const tool = values.debugger ? 'start_debugging' : 'record_run';
    const reply = await host.attempt(tool, { command, env: bug.env, timeout: TIMEOUT_MS });
    const size = JSON.stringify(reply).length;
    const place = size < REPLY_LIMIT ? (values.debugger ? placeInStop : placeInRecording)(bug, reply) : undefined;
    console.error(bug.name, place ?? reply.error ?? 'missed');
    return { bug, size, place };
  } finally {
    await host.close();
  }
}

const results = [];
for (const bug of bugs) results.push(await attempt(bug));
const summary = (title: string, some: typeof results) => {
  const places = some.flatMap(({ place }) => place ?? []).sort((a, b) => a - b);
  const largest = Math.max(0, ...some.map(({ size }) => size));
  return [title, some.length, places.length, places[places.length >> 1] ?? '', largest].map(String);
};
const projects = [...new Set(bugs.map(({ project }) => project))];
console.log(
  table(
    ['', 'Bugs', 'Shown', 'Median place', 'Largest reply'],
    [
      ...projects.map((project) =>
        summary(
          project,
          results.filter(({ bug }) => bug.project === project),
        ),
      ),
      summary(
        'Tuned on',
        results.filter(({ bug }) => !bug.heldOut),
      ),
      summary(
        'Held out',
        results.filter(({ bug }) => bug.heldOut),
      ),
    ],
  ),
);
