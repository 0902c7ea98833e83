import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { describe, it } from 'node:test';
import { TestHost } from 'debugmcp-plugin-api/testing';
import { lines, write } from '../../../test/support.ts';
import { openTour, PLUGIN } from './support.ts';
import { bothJdks } from './toolchains.ts';

const PATIENT = { timeout: 120_000 };

/** Each `show(…)` of a file, which ends at the parenthesis that matches. */
function shownIn(file: string): { file: string; line: number; source: string }[] {
  const text = readFileSync(file, 'utf8');
  return [...text.matchAll(/(?<=^ +show\()/gm)].map(({ index }) => {
    let end = index;
    for (let depth = 1; depth > 0; end++) depth += Number(text[end] === '(') - Number(text[end] === ')');
    return { file, line: text.slice(0, index).split('\n').length, source: text.slice(index, end - 1) };
  });
}

for (const [title, jdk] of await bothJdks()) {
  describe(`expressions that take the compiler, on ${title}`, { skip: jdk.skip }, async () => {
    const { host, sample, start, evaluate: evaluateSoon, tool, target, path } = await openTour(jdk);
    const evaluate = (expression: string) => evaluateSoon(expression, PATIENT);
    const refusal = (expression: string) =>
      host.refuse('evaluate_expression', { expression, ...PATIENT }, 'evaluation_failed');
    const newest = { skip: title !== 'JDK 25' };
    const proceed = () => host.move('continue_execution', PATIENT);

    async function agreesWithProgram(file: string, launch: (breakpoints: object[]) => ReturnType<typeof proceed>) {
      const shown = shownIn(file);
      const ours: string[] = [];
      for (let stop = await launch(shown.map(({ line }) => ({ file, line }))); stop.state === 'paused';) {
        const source = shown.find(({ line }) => line === stop.location.line)?.source;
        const { result, error } = await host.attempt('evaluate_expression', {
          expression: `"" + (${source})`,
          ...PATIENT,
        });
        ours.push(error ?? JSON.parse(result));
        // The line's own lambdas would stop there too.
        await host.call('remove_breakpoint', { breakpointId: stop.lastStop.breakpointIds[0] });
        stop = await proceed();
      }
      assert.equal(ours.length, shown.length);
      assert.deepEqual(ours, (await host.output('stdout')).trimEnd().split('\n'));
    }

    it('they mean what they mean in the program', () =>
      agreesWithProgram(sample.path('tour/Modern.java'), (breakpoints) => start('modern', breakpoints)));

    it('they run in rules, change variables, and fail with the real reason', newest, async () => {
      const round = sample.at('round');
      const condition = 'numbers.stream().anyMatch(n -> n * 1000 == i)';
      await start('change', [{ ...round, condition }, 'task'], PATIENT);
      const { result, type } = await host.call('evaluate_expression', {
        expression: 'numbers.stream().filter(i -> i > 1).count() + i',
      });
      assert.deepEqual([result, type], ['1002', 'long']);
      assert.equal(await evaluate('vaults.stream().map(v -> v.secret).collect(Collectors.toSet())'), '[42]');
      assert.equal(await evaluate('numbers.stream().map(n -> risky(n)).toList()'), '[1, 2, 3]');
      assert.equal(await evaluate('total = numbers.stream().mapToInt(n -> n).sum()'), '6');
      const printing = { expression: 'numbers.forEach(System.out::print)' };
      assert.equal((await host.call('evaluate_expression', printing)).output, '123');
      await host.call('set_variable', { name: 'step', value: 'n -> n + 2' });

      assert.match(await refusal('numbers.stream().map(n -> risky(-n)).toList()'), /threw.*IOException: below zero/);
      assert.match(await refusal('numbers.stream().map(n -> n.lenght())'), /cannot find symbol.*lenght/);
      assert.match(await refusal('numbers.forEach(n -> total += n)'), /cannot assign the variable total/);
      assert.match(await refusal('numbers.forEach(System::exit)'), /close_debug_session/);
      assert.match(await refusal('n -> n'), /cast it to an interface/);
      assert.match(await refusal('n -> n); f(1'), /not a Java expression/);
      const endless = { expression: 'Stream.iterate(1, n -> n).noneMatch(n -> n < 0)' };
      let error = '';
      for (let timeout = 500; !error.includes('was ended'); timeout *= 2) {
        error = await host.refuse('evaluate_expression', { ...endless, timeout }, 'timeout');
      }

      sample.assertAt(await proceed(), 'task');
      assert.match(await refusal('Optional.of(1).map(n -> n + unused)'), /keeps only the variables that it uses/);
      assert.equal((await proceed()).output, '2006 [1, 2, 3]\n');
    });

    it(
      "the file's other code need not compile, and an attach without a JDK says what it lacks",
      { skip: !newest.skip },
      async (t) => {
        write(host, 'partial/Absent.java', 'class Absent { static int size() { return 1; } @interface Mark {} }');
        const file = write(
          host,
          'partial/Partial.java',
          lines(
            'import java.util.List;',
            'class Partial { static Absent field; private static int offset = 1; static int other(List<Absent> all) { return Absent.size(); }',
            '  @Absent.Mark public static void main(String[] args) throws Exception {',
            '    int size = args.length > 0 ? Absent.size() : 2; if (size == 1) field = new Absent();',
            '    for (List<Integer> list = List.of(1, 2, 3); ; )',
            '      Thread.sleep(5); } }',
          ),
        );
        await tool('javac', '-g', '-d', path('partial'), file, file.replace('Partial', 'Absent'));
        for (const name of [path('partial/Absent.class'), path('partial/Absent$Mark.class')]) rmSync(name);
        const { port } = await target(t, ['-cp', path('partial'), 'Partial']);
        const attach = { language: 'java', port, sourcePaths: [file.replace('Partial.java', '')] };
        const expression = 'list.stream().filter(n -> n > size).toList()';

        const bare = await TestHost.start({ config: { plugins: [PLUGIN] }, env: { JAVA_HOME: '', PATH: host.folder } });
        t.after(() => bare.close());
        await bare.call('attach_to_process', attach);
        await bare.move('continue_execution', { to: { file, line: 6 } });
        assert.equal((await bare.call('evaluate_expression', { expression: 'list.get(size)' })).result, '3');
        assert.match(
          await bare.refuse('evaluate_expression', { expression }, 'evaluation_failed'),
          /A lambda takes a JDK/,
        );
        await bare.call('close_debug_session', { all: true });

        const second = await target(t, ['-cp', path('partial'), 'Partial']);
        await host.call('attach_to_process', { ...attach, port: second.port });
        await host.call('set_breakpoint', { file, line: 6, condition: 'list.stream().anyMatch(n -> n == size)' });
        await proceed();
        assert.equal(await evaluate(expression), '[3]');
        await host.call('close_debug_session');

        await host.call('attach_to_process', { ...attach, sourcePaths: [path('tour')] });
        await host.call('set_breakpoint', { file: 'Partial', line: 6 });
        await proceed();
        assert.equal(await evaluate('list.stream().map(n -> n * size + offset).toList()'), '[3, 5, 7]');
      },
    );

    it('patterns in a compact source file, under a command', newest, async () => {
      const file = write(
        host,
        'Compact.java',
        lines(
          'record Pair(Object left, List<String> right) {}',
          'boolean show(Object value) { IO.println(value); return true; }',
          'void main() {',
          '  Object pair = new Pair(3, List.of("a"));',
          '  show(pair instanceof Pair(Integer n, var rest) && n > rest.size());',
          '  show(switch (pair) { case Pair(Integer k, _) when k > 5 -> "big"; case Pair p -> p.right(); default -> 0; });',
          '  show(Duration.ofMinutes(90));',
          '  if (pair instanceof Pair(_, var names) &&',
          '    show(names.stream().map(String::toUpperCase).toList())) return;',
          '}',
        ),
      );
      const command = `${jdk.bin('java')} Compact.java`;
      await agreesWithProgram(file, (breakpoints) =>
        host.move('start_debugging', { command, breakpoints, ...PATIENT }),
      );
    });
  });
}
