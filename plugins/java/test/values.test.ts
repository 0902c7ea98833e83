import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { byName } from '../../../test/support.ts';
import { openTour } from './support.ts';
import { bothJdks } from './toolchains.ts';

for (const [title, jdk] of await bothJdks()) {
  describe(`values on ${title}`, { skip: jdk.skip }, async () => {
    const { host, start } = await openTour(jdk, { keepsSessions: true });
    let stopping: Promise<Reply> | undefined;
    const locals = async (): Promise<Reply[]> => (await (stopping ??= start('values', ['values']))).locals;
    const children = async (name: string): Promise<Record<string, string>> => {
      const scope = (await locals()).find((each) => each.name === name)?.variablesReference;
      return byName((await host.call('get_variables', { scope, count: 200 })).variables);
    };

    it("the JDK's values and collections read as their toString prints them", async () => {
      const printed = Object.values(await children('printed')).map((text) => JSON.parse(text));
      const shown = Object.values(await children('all'));
      assert.ok(printed.length > 100);
      // An entry set is shown as its map.
      const entries = printed.indexOf('[1=10, 17=170, 2=20, 3=30]');
      assert.deepEqual(shown, printed.with(entries, '{1=10, 17=170, 2=20, 3=30}'));
    });

    it('text is quoted, and other objects show their fields', async () => {
      const { all: _all, printed: _printed, crowded: _crowded, unordered, pairs, ...rest } = byName(await locals());
      assert.deepEqual(rest, {
        letter: "'\\n'",
        text: '"naïve \\"样本\\" 😀\\t\\u0000"',
        builder: '"ab1"',
        nothing: 'null',
        grid: '[[1, 2], [3]]',
        places: '{"home"=Point[x=0, y=1], "work"=Point[x=2, y=3]}',
        trap: 'Trap{name="trap", next=[Circular]}',
        labelled: '[3, 1, 17, 2]',
        error: 'IllegalStateException: "bad"',
        date: '1970-01-02T00:00:00.123Z',
        task: "Values$$Lambda{arg$1='\\n'}",
        chars: '"hé"',
        bytes: 'b"naïve\\n" + 3 zeros',
        binary: '[1, -2, 65]',
        buffer: 'HeapByteBuffer[pos=1 lim=5 cap=5] b"ET /"',
        written: '[1, -2, 65]',
        wrapped: 'RuntimeException, caused by Exception: "outer", caused by NoSuchFileException: "a.txt"',
        futures:
          '[CompletableFuture[pending], CompletableFuture[done: 1], CompletableFuture[failed: IllegalStateException: "bad"]]',
        deep: '[[[[… 1 item]]]]',
      });
      assert.deepEqual(JSON.parse(unordered).sort(), [1, 2, 3]);
      assert.match(pairs, /^\{(1=2, 3=4|3=4, 1=2)\}$/);
    });

    it("a map's children are named by their keys, and a subclass's own fields follow its items", async () => {
      assert.deepEqual(await children('places'), { '"home"': 'Point[x=0, y=1]', '"work"': 'Point[x=2, y=3]' });
      assert.deepEqual(await children('labelled'), {
        '[0]': '3',
        '[1]': '1',
        '[2]': '17',
        '[3]': '2',
        size: '"large"',
      });
      const crowded = Array.from({ length: 12 }, (_, id) => [`Clash[id=${id}]`, String(id)]);
      assert.deepEqual(await children('crowded'), Object.fromEntries(crowded));
    });

    it('a page near the end of a linked collection is walked to from there', async () => {
      await locals();
      for (let index = 0; index < 6; index++) {
        const page = async (expression: string) => {
          const scope = (await host.call('evaluate_expression', { expression })).variablesReference;
          const { variables } = await host.call('get_variables', { scope, start: 1160, count: 30 });
          return variables.map(({ value }: Reply) => value);
        };
        assert.deepEqual(await page(`longOnes(${index})`), await page(`longOnes(${index}).toArray()`));
      }
    });

    it("looking runs none of the program's code", async () => {
      assert.deepEqual(await children('trap'), { name: '"trap"', next: '[Circular]' });
      assert.equal((await host.move('step_over')).output, 'touched 0\n');
    });

    it('a change that a preview hides marks its variable, and an evaluation shows it', async () => {
      const changed = async (): Promise<string[]> =>
        (await host.move('step_over')).locals.flatMap((each: Reply) => (each.changed ? each.name : []));
      assert.deepEqual([await changed(), await changed()], [['deep'], []]);
      assert.equal((await host.call('evaluate_expression', { expression: 'deep' })).result, '[[[[[2]]]]]');
      const cut = await host.call('evaluate_expression', { expression: 'longOnes(0)', maxLength: 100 });
      assert.match(cut.result, /^\[[-\d, ]{60,}… 1200 items]$/);
      assert.equal(cut.truncated, true);
    });
  });
}
