import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { lines, SERVER, startHost, write } from '../support.ts';

const PROGRAM = lines(
  'function charge(amount, password) {',
  '  throw new Error(`\\x1b[2J\\x08<b>${"`".repeat(3)}\\n# ${amount}`);',
  '}',
  'const amount = Number(process.argv[3]);',
  'console.log("charging");',
  'charge(amount, process.env.PASS);',
);

async function run(t, ...args) {
  const site = await startHost(t);
  write(site, 'pay.cjs', PROGRAM);
  write(site, 'ok.mock', 'read name\nprint name\nexit 7\n');
  const env = { ...process.env, XDG_CONFIG_HOME: site.folder, PASS: 'hunter2' };
  return spawnSync(process.execPath, [SERVER, 'run', ...args], {
    cwd: site.folder,
    env,
    encoding: 'utf8',
    input: 'ann\n',
  });
}

test('it prints each stop and a post-mortem, and exits as the program did', async (t) => {
  const { status, stdout } = await run(t, 'pay.cjs', '--break', 'pay.cjs:5', '--', '--amount', '42');
  assert.equal(status, 1);
  assert.match(stdout, /Stop: breakpoint\n  at <module> \(pay\.cjs:5\).*>    5 \| console.*amount = 42\n.*charging\n/s);
  assert.match(
    stdout,
    /Post-mortem: Error: \\x08<b>.*at charge \(pay\.cjs:2\).*password = <redacted:password>.*at <module> \(pay\.cjs:6\).*amount = 42/s,
  );
});

test('after -- it takes a command, as words or as one line', async (t) => {
  const words = await run(t, '--', 'node', 'pay.cjs', '$(exit 5)', '42');
  assert.equal(words.status, 1);
  assert.match(words.stdout, /Post-mortem: .*at charge \(pay\.cjs:2\).*amount = 42/s);
  assert.equal((await run(t, '--', 'true && exit 6')).status, 6);
});

test("in Markdown the program's text stays inside its fences", async (t) => {
  const { stdout } = await run(t, 'pay.cjs', '--format', 'markdown', '--', '-', '1');
  const outside = stdout
    .replace(/^(`{3,})text\n.*?\n\1$/gms, '')
    .split('\n')
    .filter(Boolean);
  assert.deepEqual(outside, ['## Post-mortem', '### Stack', '## Output', 'The program exited with code 1.']);
  assert.ok(!stdout.includes('\x1b'));
});

test('JSON has an event a line, and stdin is passed on request', async (t) => {
  const { status, stdout } = await run(t, 'ok.mock', '--format', 'json', '--stdin');
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  assert.deepEqual(events, [
    { event: 'output', category: 'stdout', text: 'ann\n' },
    { event: 'exit', exitCode: 7 },
  ]);
  assert.equal(status, 7);
});

test('bad input is named', async (t) => {
  for (const [args, expected] of [
    [['nope.mock'], /does not exist/],
    [['ok.mock', '--break', '3'], /FILE:LINE/],
    [['ok.mock', '--format', 'x'], /markdown/],
  ]) {
    const { status, stderr } = await run(t, ...args);
    assert.equal(status, 1);
    assert.match(stderr, expected);
  }
});
