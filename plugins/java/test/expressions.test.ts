import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { byName } from '../../../test/support.ts';
import { openTour } from './support.ts';
import { bothJdks } from './toolchains.ts';

const RESULTS = {
  'n * 2 + numbers[1] + numbers.length': '19',
  'this.label + label + base.label + super.label + ((Base) this).label': '"ownownbasebasebase"',
  'greet() + base.greet() + super.greet()': '"ownownbase"',
  'LIMIT + Expressions.counter + tour.Expressions.LIMIT': '16',
  'Integer.MAX_VALUE + 1': '-2147483648',
  'Late.CONSTANT': '5',
  'to + record': '3',
  '(n) - 1 + (numbers.length) + (n & to) + 1': '11',
  'List.of(true, small, (short) 1, letter, 1, 1L, 1f, 1d)': "[true, 100, 1, 'a', 1, 1, 1.0, 1.0]",
  'floorMod(-1, n)': '6',
  'java.util.concurrent.TimeUnit.HOURS.toMinutes(2)': '120',
  'name + n + letter + ratio + nothing + null + list + boxed': '"seven7a0.5nullnull[5, 6, 7]1000"',
  'nothing + 1': '"null1"',
  'letter + 1': '98',
  '(char) (letter + 1)': "'b'",
  'boxed + 1 == 1001 && boxed == 1000': 'true',
  'nothing != null && nothing.isEmpty()': 'false',
  'name == "seven"': 'true',
  'copy == "seven"': 'false',
  'copy.equals("seven")': 'true',
  'object instanceof CharSequence && !(object instanceof Integer) && !(nothing instanceof String)': 'true',
  'object instanceof String s && s.length() == 4': 'true',
  'numbers instanceof int[] && list instanceof List<?>': 'true',
  '((String) object).toUpperCase()': '"TEXT"',
  'map.get("k").get(0).length()': '1',
  'onlyText(map.get("k").get(0))': '"v"',
  'pick(small) + pick(big) + pick(ratio) + pick(true)': '"intlongdoubleObject"',
  'pick(name) + pick(object) + pick((Object) name) + pick(boxed)': '"StringObjectObjectInteger"',
  'pick(1, 2, boxed)': '"varargs 2"',
  'String.format("%s-%03d", name, n)': '"seven-007"',
  'List.of(1, "a", 2.5)': '[1, "a", 2.5]',
  'Math.max(n, big)': '1099511627776',
  'Arrays.toString(numbers) + numbers.clone().length': '"[1, 2, 3]3"',
  'new BigDecimal("1.50").add(BigDecimal.ONE)': '2.50',
  'new StringBuilder(name).reverse().length()': '5',
  'list.stream().count()': '3',
  'Map.Entry.class.getSimpleName()': '"Entry"',
  'n > 5 ? 1 : 2.0': '1.0',
};

const REFUSALS = {
  nosuch: /no variable, field or class nosuch here/,
  'base.lable': /Expressions has no field lable. The nearest is label/,
  'name.lenght()': /String has no method lenght. The nearest is length/,
  'nothing.length()': /nothing is null, so it has no length/,
  'numbers[3]': /Index 3 is out of bounds for length 3/,
  'list[0]': /Only an array can be indexed, not ArrayList/,
  'n / 0': /ArithmeticException: \/ by zero/,
  '(Integer) object': /String cannot be cast to Integer/,
  'onlyText(1)': /No overload takes \(int\)\. There is onlyText\(String\)/,
  'pick(null)': /ambiguous/,
  'fail()': /fail threw an exception: java.lang.IllegalStateException: no\nCaused by: java.lang.Error: deeper/,
  'n = "x"': /String cannot be converted to int/,
  'name = list': /ArrayList cannot be converted to String/,
  'small = 200': /int cannot be converted to byte without a cast/,
  'Late.value': /value has no value yet, as Late is not initialized/,
  'LIMIT = 4': /LIMIT is a constant/,
  'System.exit(1)': /Use close_debug_session/,
  'new Nowhere()': /no class Nowhere/,
  'int x = 1': /not a Java expression/,
  'n); System.exit(1': /not a Java expression/,
};

for (const [title, jdk] of await bothJdks()) {
  describe(`expressions on ${title}`, { skip: jdk.skip }, async () => {
    const { host, sample, start, evaluate } = await openTour(jdk, { keepsSessions: true });
    /** On a busy machine, the time can be up before the call has begun. */
    const outOfTime = async (expression: string, timeout = 300): Promise<string> => {
      const error = await host.refuse('evaluate_expression', { expression, timeout }, 'timeout');
      return error.includes('was not started') ? outOfTime(expression, timeout * 2) : error;
    };

    it('they give what Java would', async () => {
      // No breakpoint in a method that an expression calls may stop it.
      await start('expressions', ['expressions', 'inner', { function: 'Expressions.pick' }]);
      const results: Record<string, string> = {};
      for (const expression of Object.keys(RESULTS)) {
        const { result, error } = await host.attempt('evaluate_expression', { expression });
        results[expression] = result ?? error;
      }
      assert.deepEqual(results, RESULTS);
    });

    it('what is wrong or unsupported is refused by name', async () => {
      for (const [expression, cause] of Object.entries(REFUSALS)) {
        assert.match(await host.refuse('evaluate_expression', { expression }, 'evaluation_failed'), cause);
      }
    });

    it('assignments convert as in Java', async () => {
      assert.deepEqual([await evaluate('n++'), await evaluate('n'), await evaluate('small += 100')], ['7', '8', '-56']);
      assert.deepEqual([await evaluate('boxed *= 2'), await evaluate('object = 1.5')], ['2000', '1.5']);
      assert.equal(await evaluate('list.remove(0) + " " + list.remove((Integer) 7) + list'), '"5 true[6]"');
      await host.call('set_variable', { name: 'numbers[n - 8]', value: 'letter' });
      await host.call('set_variable', { name: 'this.label', value: 'name + "!"' });
    });

    it('a call that spins, sleeps or waits is ended, and the next one works', async () => {
      // Loading its class takes calls too, which must not be the ones that are ended.
      await evaluate('new CountDownLatch(1)');
      assert.match(await outOfTime('spin()'), /the call of spin was ended/);
      assert.match(await outOfTime('Thread.sleep(600000)'), /the call of sleep was ended/);
      assert.match(await outOfTime('new CountDownLatch(1).await()'), /the call of await was ended/);
      assert.match(await outOfTime('holder.join()'), /the call of join was ended/);
      await evaluate('Thread.sleep(1)');
      assert.equal(await evaluate('Thread.currentThread().isInterrupted()'), 'false');
    });

    it("a call that waits for a stopped thread's lock leaves the frame readable", async () => {
      assert.match(await outOfTime('locked()'), /goes on when the program continues/);
      await host.call('set_variable', { name: 'mayUnlock', value: 'true' });
      assert.equal(await evaluate('n + 1'), '9');
      assert.match(
        await host.refuse('evaluate_expression', { expression: 'greet()' }, 'evaluation_failed'),
        /still blocked/,
      );
    });

    it('the program goes on, and an inner class sees what is around it', async () => {
      const stop = await host.move('continue_execution');
      sample.assertAt(stop, 'inner');
      assert.equal(byName(stop.locals).depth, '2');
      assert.match(stop.warning, /compared equal strings with ==/);
      assert.equal(await evaluate('own + depth + Expressions.this.label + greet()'), '"3seven!own"');
      const end = await host.move('continue_execution');
      assert.deepEqual([end.exitCode, end.output], [0, 'inner 12seven!\nn=8 numbers=[97, 2, 3] label=seven!\n']);
    });
  });
}
