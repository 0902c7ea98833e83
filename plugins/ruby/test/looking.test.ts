import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { it } from 'node:test';
import { byName, lines, write } from '../../../test/support.ts';
import { onEach } from './bench.ts';

onEach('values', (bench) => {
  const run = (program: string[], rest = {}) =>
    bench.host.move('start_debugging', { scriptPath: write(bench.host, 'program.rb', lines(...program)), ...rest });

  it("the standard library's values read as their own inspect has them", async () => {
    const values = [
      ['1.5', '2**70', '2r', '1 + 2i', ':"a b"', '/a/i', "'ab'.match(/(b)/)", '(1...)', "(..'z')", 'Comparable'],
      ['Time.utc(2024, 2, 29, 12)', 'Date.new(2024, 2, 29)', "Pathname('/a')", "URI('http://localhost/a')"],
      ['OpenStruct.new(a: [1])', "IPAddr.new('127.0.0.1')", "BigDecimal('1.5')", "Gem::Version.new('1.2')"],
      ['[1, 2].each', '(1..3).lazy.map { 1 }', '1.step(9, 2)', '$stdin', 'Encoding::UTF_8', "KeyError.new('k')"],
      ['1.method(:+)', 'self'],
    ].flat();
    const program = [
      '%w[bigdecimal date ipaddr ostruct pathname uri].each { require _1 }',
      `values = [${values.join(', ')}]`,
      'puts values.map(&:inspect)',
    ];
    const { locals } = await run(program, { breakpoints: [{ line: 3 }] });
    const scope = locals.find(({ name }) => name === 'values').variablesReference;
    const { variables } = await bench.host.call('get_variables', { scope, count: 100 });
    await bench.host.move('continue_execution');
    assert.equal(lines(...variables.map(({ value }) => value)), await bench.host.output('stdout'));
  });

  it("only an expression's result uses the program's inspect", async () => {
    const { locals } = await run(
      [
        "require 'ostruct'",
        'class Rows',
        '  def initialize(queue) = @queue = queue',
        '  def inspect = "Rows(#{@queue.shift})"',
        'end',
        'rows = Rows.new([1, 2, 3])',
        'held = OpenStruct.new(rows: rows)',
        'puts',
      ],
      { breakpoints: [{ line: 8 }] },
    );
    assert.deepEqual(byName(locals), {
      rows: '#<Rows @queue=[1, 2, 3]>',
      held: '#<OpenStruct @table={rows: #<Rows @queue=[1, 2, 3]>}>',
    });
    assert.equal(await bench.evaluate('[rows]'), '[Rows(1)]');
  });

  it("an exception's own message runs only when it is asked for", async () => {
    const { lastStop } = await run([
      'class Counted < StandardError',
      '  def message = "asked #{@times = @times.to_i + 1}"',
      'end',
      "raise Counted, 'given'",
    ]);
    assert.equal(lastStop.text, 'Counted: given (its own message method was not run: evaluate _raised.message)');
    assert.equal(await bench.evaluate('_raised.message'), '"asked 1"');

    const standard = await run(["require 'optparse'", "OptionParser.new.parse(['--nope'])"]);
    assert.equal(standard.lastStop.text, 'OptionParser::InvalidOption: invalid option: --nope');
    const missing = await run(['class Loud; def inspect = exit!(9); end', 'Loud.new.nothing']);
    assert.match(missing.lastStop.text, /^NoMethodError: undefined method .nothing' for .*Loud/);
  });

  it('a deadlock stops where the main thread waits, and ends the program', async () => {
    const stop = await run(['worker = Thread.new { Queue.new.pop }', 'worker.join']);
    assert.equal(stop.location.line, 2);
    assert.match(stop.lastStop.text, /^fatal: No live threads left\. Deadlock\?\s+2 threads, 2 sleeps/);
    assert.equal((await bench.host.move('continue_execution')).exitCode, 1);
  });

  it('a pause does not end a wait on a condition variable', async () => {
    const program = [
      'lock = Mutex.new',
      'Thread.new do',
      '  Thread.pass until Thread.main.stop?',
      '  sleep',
      'end',
      'lock.synchronize { ConditionVariable.new.wait(lock) }',
      "puts 'woken'",
    ];
    await run(program, { breakpoints: [{ line: 4 }] });
    await bench.host.call('continue_execution', { timeout: 0 });
    assert.equal((await bench.host.move('pause_execution')).location.line, 6);
    await bench.host.call('continue_execution', { timeout: 0 });
    assert.equal((await bench.host.move('pause_execution')).location.line, 6);
    assert.equal(await bench.host.output('stdout'), '');
  });

  it('a method that a throw leaves has no result, and one that returns nil has', async () => {
    const program = ['def leave(far)', '  throw :out if far', 'end', 'leave(false)', 'catch(:out) { leave(true) }'];
    await run(program, { breakpoints: [{ line: 2 }] });
    assert.equal((await bench.host.move('step_out')).returnValue.value, 'nil');
    await bench.host.move('continue_execution');
    assert.equal((await bench.host.move('step_out')).returnValue, undefined);
  });

  it('a method with no code of its own is not verified', async () => {
    await run(['class Box; attr_reader :size; end', 'puts'], { breakpoints: [{ line: 2 }] });
    assert.equal((await bench.host.call('set_breakpoint', { function: 'Box#size' })).verified, false);
  });

  it('lines end where Ruby ends them', async () => {
    for (const program of [
      ['x = 1 # a\r# b', 'y = 22', 'z = 333', 'puts z'],
      ['x = 1\r\r', 'y = 22\r\r', 'z = 333\r\r', 'puts z\r\r'],
    ]) {
      const { locals } = await run(program, { breakpoints: [{ line: 3 }] });
      assert.deepEqual(byName(locals), { x: '1', y: '22', z: 'nil' });
    }
  });

  it('a program can load the socket library, use Ractors and run with warnings on', async () => {
    const script = write(
      bench.host,
      'plain.rb',
      lines(
        'p defined?(TCPSocket)',
        "require 'socket'",
        'near, far = UNIXSocket.pair',
        "near.puts 'sent'",
        'Warning[:experimental] = false',
        'ractor = Ractor.new { Class.new { include Comparable; def a = 1 }.new.a + Thread.list.size }',
        'p far.gets, ractor.respond_to?(:value) ? ractor.value : ractor.take',
      ),
    );
    const env = { RUBYOPT: '-w' };
    const alone = execFileSync('ruby', [script], { env: { ...process.env, ...bench.env, ...env }, encoding: 'utf8' });
    await bench.host.move('start_debugging', { scriptPath: script, env });
    assert.equal(await bench.host.output(), alone);
  });
});
