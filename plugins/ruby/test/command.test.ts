import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { it } from 'node:test';
import { byName, lines, write } from '../../../test/support.ts';
import { onEach, rubies, type Bench } from './bench.ts';
import { frameworks } from './toolchains.ts';

const run = ({ host, sample }: Bench, command: string, rest = {}) =>
  host.move('start_debugging', { command, cwd: sample.folder, ...rest });

async function assertFailsAt(bench: Bench, command: string, mark: string, locals: object): Promise<void> {
  const stop = await run(bench, command);
  bench.sample.assertAt(stop, mark);
  assert.deepEqual({ ...byName(stop.locals), ...locals }, byName(stop.locals));
  assert.deepEqual(stop.stack.slice(1), []);
  const end = await bench.host.move('continue_execution');
  assert.deepEqual([end.state, end.exitCode], ['stopped', 1]);
  assert.ok(!(await bench.host.output()).includes('\u001b'));
}

onEach('suite', (bench) => {
  it('rake stops in the failing test of its child, and in a task that raises', async () => {
    const before = readdirSync(bench.sample.folder, { recursive: true });
    await assertFailsAt(bench, 'TERM=xterm rake test', 'minitest-wrong', { got: '4' });
    await assertFailsAt(bench, 'rake report', 'task', { rows: '0' });
    assert.deepEqual(readdirSync(bench.sample.folder, { recursive: true }), before);
  });

  it('test-unit stops at its failing assertion only', () =>
    assertFailsAt(bench, 'ruby unit.rb', 'unit-wrong', { got: '4' }));

  it("forks and children are debugged, a tool is not, and the line's RUBYOPT applies", async () => {
    const { host, sample } = bench;
    const command = 'RUBYOPT=--enable=frozen-string-literal ruby family.rb';
    const inFork = await run(bench, command, { breakpoints: [sample.at('work'), sample.at('task')] });
    assert.equal(byName(inFork.locals).role, '"fork"');
    await bench.reach('continue_execution', 'fork');
    assert.equal(byName((await bench.reach('continue_execution', 'work')).locals).role, '"child"');
    const { processes } = await host.move('continue_execution');
    assert.deepEqual(processes.slice(0, 3), [
      { name: 'family.rb', count: 2, debugged: true },
      { name: 'family.rb (fork)', debugged: true },
      { name: '-e', debugged: false, reason: 'it ran none of your code' },
    ]);
    assert.equal(await host.output('stdout'), lines('tool', 'child works', 'frozen true'));
  });

  it('a process whose session is closed runs on', async () => {
    const { host, sample } = bench;
    const stop = await run(bench, 'ruby family.rb child', { breakpoints: [sample.at('work')] });
    await host.call('close_debug_session', { sessionId: stop.sessionId });
    const end = await host.move('wait_for_stop', { sessionId: stop.parentSessionId });
    assert.deepEqual([end.exitCode, await host.output('stdout')], [0, 'child works\n']);
  });
});

const { skip } = await frameworks();

// Only Debian's Ruby has these gems.
onEach(
  'suite',
  (bench) => {
    it('bundle exec stops under RSpec, and Bundler itself is not debugged', async () => {
      const { sample } = bench;
      write(sample, 'bundled/Gemfile', lines("source 'https://gems.invalid'", 'gemspec', "gem 'rspec'"));
      const gemspec = "Gem::Specification.new('price', VERSION) { |s| s.summary = 'Prices'; s.authors = ['-'] }";
      write(sample, 'bundled/price.gemspec', lines("require_relative 'version'", gemspec));
      write(sample, 'bundled/version.rb', lines("VERSION = '1.0'"));
      const bundle = 'BUNDLE_GEMFILE=bundled/Gemfile bundle';
      const { processes } = await run(bench, `${bundle} install --local`);
      assert.deepEqual(processes[0], { name: 'bundle', debugged: false, reason: 'it ran none of your code' });
      await assertFailsAt(bench, `TERM=xterm ${bundle} exec rspec`, 'rspec-wrong', { got: '4' });
    });

    for (const framework of ['rack', 'sinatra', 'rails']) {
      it(`${framework}: a 500 is reported once without a pause, and a 404 is not`, { skip }, async () => {
        const { host, sample } = bench;
        const errors = [];
        let reply = await run(bench, `ruby web.rb ${framework}`);
        for (; reply.state === 'running'; reply = await host.move('wait_for_stop'))
          errors.push(...(reply.handledErrors ?? []));
        errors.push(...(reply.handledErrors ?? []));
        assert.deepEqual(
          errors.map(({ text, location, locals }) => [text, location.line, byName(locals).people]),
          [['ZeroDivisionError: divided by 0', sample.at('handler').line, '0']],
        );
        assert.deepEqual([reply.exitCode, await host.output('stdout')], [0, '500 404\n']);
      });
    }
  },
  rubies.slice(1),
);
