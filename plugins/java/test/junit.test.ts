import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { byName, lines, write } from '../../../test/support.ts';
import { openTour } from './support.ts';
import { jdk25, junit } from './toolchains.ts';

const [jdk, jars] = [await jdk25(), await junit()];

describe('JUnit', { skip: jdk.skip ?? jars.skip }, async () => {
  const { host, sample } = await openTour(jdk);
  const jupiter = sample.at('fails').file;
  const run = (scriptPath: string, test: string, rest: object = {}) =>
    host.move('start_debugging', { scriptPath, test, ...rest });

  it('a failing assertion pauses in the test, which is found by its display name', async () => {
    sample.assertAt(await run(jupiter, 'a "total" (net) is 3.*', { stopOnEntry: true }), 'first');
    const stop = await host.move('continue_execution');
    sample.assertAt(stop, 'fails');
    assert.equal(stop.lastStop.text, 'org.opentest4j.AssertionFailedError: expected: <3> but was: <2>');
    assert.deepEqual([byName(stop.locals).total, stop.stack], ['2', []]);
    const end = await host.move('continue_execution');
    assert.equal(end.exitCode, 1);
    assert.match(end.output, /Tests run: 1, failed: 1\n$/);
  });

  it('a nested, parameterized test pauses on the run that throws', async () => {
    const stop = await run(jupiter, 'Inside.divides');
    sample.assertAt(stop, 'divides');
    assert.equal(byName(stop.locals).by, '0');
    assert.match((await host.move('continue_execution')).output, /Tests run: 2, failed: 1\n$/);
  });

  it("a class's name runs its tests", async () => {
    sample.assertAt(await run(jupiter, 'Inside'), 'divides');
    assert.match((await host.move('continue_execution')).output, /Tests run: 2, failed: 1\n$/);
  });

  it('an exception that the test expects, catches or aborts with does not pause', async () => {
    assert.equal((await run(jupiter, 'totalThrowsAsExpected')).exitCode, 0);
  });

  it('"*" runs all of a JUnit 4 file', async () => {
    const stop = await run(sample.at('vintage').file, '*');
    sample.assertAt(stop, 'vintage');
    assert.equal(byName(stop.locals).name, '"ann"');
    assert.match((await host.move('continue_execution')).output, /Tests run: 2, failed: 1\n$/);
  });

  it("the text of JUnit's comparisons is its own, and is read without running its code", async () => {
    const file = write(
      host,
      'texts/Texts.java',
      lines(
        'import static org.junit.Assert.*;',
        'public class Texts {',
        '  static class Kept extends Error { String text = "kept"; public String getMessage() { return text; } }',
        '  @org.junit.Test public void a() { assertEquals("why", "x".repeat(30) + "ab" + "y".repeat(30), "x".repeat(30) + "b" + "y".repeat(30)); }',
        '  @org.junit.Test public void b() { assertEquals("aa", "aaa"); }',
        '  @org.junit.Test public void c() { assertArrayEquals(new int[][] {{1, 2}}, new int[][] {{1, 3}}); }',
        '  @org.junit.Test public void d() { throw new Kept(); }',
        '}',
      ),
    );
    const texts: string[] = [];
    for (let stop = await run(file, '*'); stop.state === 'paused'; stop = await host.move('continue_execution')) {
      const { result } = await host.call('evaluate_expression', { expression: '$exception.getMessage()' });
      assert.equal(stop.lastStop.text.replace(/^\S+ /, ''), JSON.parse(result));
      texts.push(result);
    }
    assert.equal(new Set(texts).size, 4);
  });

  it("JUnit's own main class can be launched too", async () => {
    const adapterLaunchConfig = { mainClass: 'org.junit.runner.JUnitCore', classpath: '/usr/share/java/junit4.jar' };
    const end = await host.move('start_debugging', { language: 'java', args: ['NoSuchTest'], adapterLaunchConfig });
    assert.deepEqual([end.exitCode, /Could not find class \[NoSuchTest]/.test(await host.output())], [1, true]);
  });

  it('a name that matches nothing lists the near ones', async () => {
    const error = await host.refuse('start_debugging', { scriptPath: jupiter, test: 'totl' }, 'invalid_argument');
    assert.match(error, /The nearest are: "total", "Inside", "divides"/);
  });
});
