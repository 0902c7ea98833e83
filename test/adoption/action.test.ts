import assert from 'node:assert/strict';
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { assertGone } from 'debugmcp-plugin-api/testing';
import { stringify } from 'yaml';
import { attempt, ROOT, run, scratch, write } from '../packaging/workshop.ts';
import { textOf, yamlOf } from './manual.ts';
import { linters } from './toolchains.ts';

const lint = await linters();
const ACTION = join(ROOT, 'examples/github-action');
const action = yamlOf('examples/github-action/action.yml');
const [debugStep, commentStep] = action.runs.steps;

const CART_TEST = `import assert from 'node:assert';
import { test } from 'node:test';
test('adds; $(touch injected)', () => {
  const total = 2 + 2;
  assert.equal(total, 5);
});`;

/** A job in a new folder, which runs a step as the runner does. */
function newJob(given) {
  const cwd = scratch();
  write(join(cwd, 'cart.test.mjs'), CART_TEST);
  const context = Object.fromEntries(
    Object.entries(action.inputs).map(([name, input]) => [`inputs.${name}`, given[name] ?? input.default]),
  );
  const runner = {
    GITHUB_ACTION_PATH: ACTION,
    GITHUB_REPOSITORY: 'owner/name',
    GITHUB_STEP_SUMMARY: write(join(cwd, 'summary'), ''),
    GITHUB_OUTPUT: write(join(cwd, 'output'), ''),
    RUNNER_TEMP: cwd,
    XDG_CONFIG_HOME: cwd,
    XDG_CACHE_HOME: join(cwd, 'cache'),
    PATH: `${join(cwd, 'bin')}${delimiter}${process.env.PATH}`,
  };
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  const step = async ({ run: script, env } = debugStep, more = {}) => {
    const values = Object.entries(env).map(([name, text]) => [name, { ...context, ...more }[text.slice(4, -3)]]);
    const result = await attempt(['bash', '-ec', script], { cwd, env: { ...runner, ...Object.fromEntries(values) } });
    return { ...result, summary: read('summary') };
  };
  return { cwd, read, step };
}

const AGENT = `import { readFileSync } from 'node:fs';
import { TestHost } from ${JSON.stringify(import.meta.resolve('debugmcp-plugin-api/testing'))};
const { command, args } = JSON.parse(readFileSync(process.env.DEBUGMCP_MCP_CONFIG, 'utf8')).mcpServers.debugmcp;
const host = await TestHost.start({ command: [command, ...args] });
const { success } = await host.call('list_debug_sessions');
console.log({ prompted: readFileSync(0, 'utf8').includes('total = 4'), served: success });
await host.close();`;

test('a failed test gets a post-mortem and an analysis, in the summary and in a comment', async () => {
  const job = newJob({
    program: 'cart.test.mjs',
    test: 'adds; $(touch injected)',
    'test-command': 'exit 3',
    'agent-command': 'node agent.mjs',
    'github-token': 'given-token',
  });
  write(join(job.cwd, 'agent.mjs'), AGENT);
  const { status, summary, stderr } = await job.step();
  assert.equal(status, 3, stderr);
  assert.match(summary, /^## Post-mortem\n[^]*> +5 \| +assert\.equal\(total, 5\);[^]*\ntotal = 4\n/);
  assert.match(summary, /## Analysis\n\n\{ prompted: true, served: true \}/);
  assert.ok(!existsSync(join(job.cwd, 'injected')));

  chmodSync(write(join(job.cwd, 'bin/gh'), '#!/bin/sh\necho "$GH_TOKEN $1 $2 $3 $4 $5 $6"; cat "$7"'), 0o755);
  const { stdout } = await job.step(commentStep, {
    'steps.debug.outputs.report': /^report=(.+)$/m.exec(job.read('output'))[1],
    'github.event.pull_request.number': '12',
  });
  assert.equal(stdout, `given-token pr comment 12 --repo owner/name --body-file\n${summary}`);
});

test('a failed command gets its explanation in the summary, and a page to attach', async () => {
  const job = newJob({ command: 'node --test "cart.test.mjs"' });
  const { status, summary, stderr } = await job.step();
  assert.equal(status, 0, stderr);
  assert.match(summary, /^## Failure\n[^]*## Where the value came from\n[^]*const total = 2 \+ 2;/);
  assert.match(readFileSync(/^page=(.+)$/m.exec(job.read('output'))[1], 'utf8'), /<h2>Where the value came from/);
});

test('nothing is rerun when the tests pass', async () => {
  const job = newJob({ program: 'cart.test.mjs', 'test-command': 'true' });
  const { status, summary } = await job.step();
  assert.deepEqual([status, summary, job.read('output')], [0, '', '']);
});

test("a rerun that passes says so, and an agent's failure costs only the analysis", async () => {
  const job = newJob({ program: 'echo.mjs', args: '--test\ntwo words', 'agent-command': 'echo no key >&2; exit 1' });
  write(join(job.cwd, 'echo.mjs'), 'console.log(process.argv.slice(2).join("|"))');
  const { status, summary, stderr } = await job.step();
  assert.equal(status, 0);
  assert.match(summary, /^The rerun passed[^]*--test\|two words[^]*The agent failed/);
  assert.match(stderr, /agent: no key/);
});

test('a long analysis is cut outside its fence, and what the agent left running is ended', async () => {
  const agent = 'sleep 600 & echo $! > pid; echo "\\`\\`\\`"; seq 20000';
  const job = newJob({ program: 'missing.mjs', 'agent-command': agent });
  const { status, summary } = await job.step();
  assert.equal(status, 1);
  assert.match(summary, /^debugmcp could not rerun the program\.\n\n {4}.*missing\.mjs does not exist/);
  assert.match(summary, /\n```\n\nThe rest was cut/);
  assert.ok(summary.length < 32_000);
  await assertGone([Number(job.read('pid'))]);
});

test('a rerun that hangs is ended', async () => {
  const job = newJob({ program: 'hang.mjs', 'timeout-seconds': '1' });
  write(join(job.cwd, 'hang.mjs'), 'setInterval(() => {}, 1000)');
  assert.match((await job.step()).summary, /The rerun was ended after 1 s/);
});

test('a bad input is named', async () => {
  for (const [name, value] of Object.entries({ program: '', 'timeout-seconds': 'soon', debugmcp: 'nowhere' })) {
    const { status, stderr } = await newJob({ program: 'cart.test.mjs', [name]: value }).step();
    assert.deepEqual([status, /^The input `(.+?)`/.exec(stderr)?.[1]], [1, name]);
  }
});

test(
  'actionlint passes the action and every workflow, and no script has an expression',
  { skip: lint.skip },
  async () => {
    const cwd = scratch();
    const how = { cwd, env: lint.env };
    await run(['git', 'init', '--quiet'], how);
    cpSync(join(ROOT, '.github'), join(cwd, '.github'), { recursive: true });
    cpSync(ACTION, join(cwd, '.debugmcp/examples/github-action'), { recursive: true });
    const workflows = join(cwd, '.github/workflows');
    write(join(workflows, 'example.yml'), textOf('examples/github-action/workflow.yml'));
    // actionlint reads an action's inputs but not its steps, so it gets those as a workflow.
    const inputs = Object.fromEntries(Object.keys(action.inputs).map((name) => [name, { type: 'string' }]));
    const jobs = { action: { 'runs-on': 'ubuntu-latest', steps: action.runs.steps } };
    write(join(workflows, 'steps.yml'), stringify({ on: { workflow_call: { inputs } }, jobs }));
    await run(['actionlint'], how);
    await run(['shellcheck', join(ROOT, 'examples/docker/install.sh')], how);

    const ours = readdirSync(join(ROOT, '.github/workflows')).map((name) => yamlOf(`.github/workflows/${name}`).jobs);
    const steps = [jobs, ...ours].flatMap(Object.values).flatMap((job) => job.steps ?? []);
    for (const step of steps) assert.doesNotMatch(step.run ?? '', /\$\{\{/);
  },
);
