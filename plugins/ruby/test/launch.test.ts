import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { it } from 'node:test';
import { lines, write } from '../../../test/support.ts';
import { onEach } from './bench.ts';

onEach('flow', (bench) => {
  const launch = (scriptPath: string, rest = {}) => bench.host.move('start_debugging', { scriptPath, ...rest });

  it('a script runs under Bundler when there is a Gemfile, and a gem that is missing is named', async () => {
    const file = (name: string, ...text: string[]) => write(bench.host, `app/${name}`, lines(...text));
    file(
      'greeter/greeter.gemspec',
      "Gem::Specification.new('greeter', '1.0') { |s| s.summary = 'Greets'; s.authors = ['-'] }",
    );
    file('greeter/lib/greeter.rb', "GREETING = 'hi'");
    file('Gemfile', "gem 'greeter', path: 'greeter'");
    const script = file('bin/greet', '#!/usr/bin/env ruby', "require 'greeter'", 'puts GREETING');
    const stop = await launch(script, { breakpoints: [{ line: 3 }] });
    assert.equal(stop.location.line, 3);
    assert.equal((await bench.host.move('continue_execution')).output, 'hi\n');
    assert.match((await launch(script, { adapterLaunchConfig: { bundler: false } })).lastStop.text, /^LoadError/);

    file('Gemfile', "gem 'no-such-gem'");
    const plain = await launch(file('plain.rb', 'puts 1'));
    assert.deepEqual([plain.exitCode, plain.output], [0, '1\n']);
    assert.match(plain.warning, /^It runs without Bundler, .*Gemfile: Could not find gem 'no-such-gem'/);
    const bundled = { scriptPath: script, adapterLaunchConfig: { bundler: true }, timeout: 60_000 };
    assert.match(await bench.host.refuse('start_debugging', bundled, 'launch_failed'), /no-such-gem/);
  });

  it('a shebang chooses the interpreter', async () => {
    const ruby = bench.env.RDBG_PATH.replace('rdbg', 'ruby');
    const script = write(bench.host, 'tool', lines(`#!${ruby} -w`, 'p $VERBOSE'));
    const end = await launch(script, { env: { RDBG_PATH: '/nowhere/rdbg' } });
    assert.equal(end.output, 'true\n');
    assert.ok(end.data.toolchain.includes(ruby));
  });

  it("a test finds its project's code and data without a cwd", async () => {
    write(bench.host, 'plain/lib/rates.rb', "RATE = File.read('rate.txt')");
    write(bench.host, 'plain/rate.txt', '20');
    const suite = "describe('Rates') { it('reads') { assert_equal '20', RATE } }";
    const script = write(
      bench.host,
      'plain/test/unit/rates_test.rb',
      lines("require 'minitest/autorun'", "require 'rates'", suite),
    );
    assert.match((await launch(script, { test: 'reads' })).output, /1 runs, 1 assertions, 0 failures/);
  });

  it('the program has the arguments, environment, load path and stack that it would have alone', async () => {
    const facts =
      '[$0, ARGV, ENV.keys.grep(/DEBUGMCP|RUBY/), $LOAD_PATH, caller, defined?(JSON), Gem.loaded_specs.keys]';
    const script = write(bench.host, 'facts.rb', `p ${facts}`);
    const args = ['-v', 'two words', '$HOME'];
    const alone = execFileSync('ruby', [script, ...args], { env: { ...process.env, ...bench.env }, encoding: 'utf8' });
    await launch(script, { args });
    assert.equal(await bench.host.output(), alone);
  });

  it('a breakpoint binds under a path that is not ASCII, whatever the locale', async () => {
    for (const LC_ALL of ['C', 'C.UTF-8']) {
      bench.sample.assertAt(
        await bench.start(['late'], { args: ['steps'], env: { LC_ALL }, stopOnEntry: true }),
        'first',
      );
      await bench.reach('continue_execution', 'late');
      await bench.host.call('close_debug_session');
    }
  });

  it('an entry of launch.json runs', async () => {
    const entry = {
      type: 'rdbg',
      name: 'Steps',
      request: 'launch',
      script: '${workspaceFolder}/main.rb',
      args: ['steps'],
      useBundler: false,
    };
    write(bench.sample, '.vscode/launch.json', JSON.stringify({ configurations: [entry] }));
    const end = await bench.host.move('start_debugging', { configuration: 'Steps', cwd: bench.sample.folder });
    assert.deepEqual([end.output, end.warning], ['6\n', undefined]);
  });

  it('RUBY_PATH comes before the PATH', async () => {
    const ruby = bench.env.RDBG_PATH.replace('rdbg', 'ruby');
    const env = { RUBY_PATH: ruby, RDBG_PATH: '/nowhere/rdbg', PATH: '/nowhere' };
    const { data } = await launch(bench.sample.path('main.rb'), { env, dryRunSpawn: true });
    assert.equal(data.argv[0], ruby);
  });

  it('a syntax error comes back in Ruby’s words', async () => {
    const end = await launch(write(bench.host, 'broken.rb', 'def (\n'));
    assert.equal(end.exitCode, 1);
    assert.match(end.output, /broken\.rb:1: syntax error/);
  });

  it('a Ruby that is too old, or has no debug gem, is named', async () => {
    for (const [version, fault] of [
      ['2.7.8', /2\.7\.8, which is too old/],
      ['3.3.0', /3\.3\.0, with no debug gem.*gem install debug/],
    ]) {
      const ruby = write(bench.host, `${version}/ruby`, lines('#!/bin/sh', 'echo debugmcp-probe', `echo ${version}`));
      chmodSync(ruby, 0o755);
      const args = { scriptPath: bench.sample.path('main.rb'), adapterLaunchConfig: { ruby } };
      assert.match(
        await bench.host.refuse('start_debugging', { ...args, timeout: 60_000 }, 'missing_toolchain'),
        fault,
      );
    }
  });
});
