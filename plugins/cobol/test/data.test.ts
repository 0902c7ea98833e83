import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { Workbench, stopOf } from './helpers.ts';
import { pairs } from './toolchains.ts';

for (const pair of (await pairs()).slice(0, 2)) {
  // One run, which each test takes further.
  describe(`data: ${pair.title}`, { skip: pair.skip }, () => {
    const bench = new Workbench(pair, 'fixtures/data');
    const refusal = (tool: string, args: object) => bench.host.refuse(tool, args, 'evaluation_failed');
    const set = async (name: string, value: string) => (await bench.host.call('set_variable', { name, value })).value;

    it('shows every kind of item with its type', async () => {
      await bench.start('shapes.cob', ['filled'], {
        adapterLaunchConfig: { cobcFlags: ['-fcomplex-odo', '-fodoslide'] },
      });
      const all = {
        ...(await bench.scope('FILE')),
        ...(await bench.scope('LOCAL-STORAGE')),
        ...(await bench.scope('WORKING-STORAGE')),
      };
      const wanted = {
        'SHARED-REC': ['{SHARED-KEY: "K1", SHARED-QTY: 12}', 'GROUP'],
        'SHORT-REC': ['"x0"', 'PIC X(2)'],
        'ORDER-REC': ['{AMOUNT: -1.5, FILLER: "Y", CITY: "O""Hare", CODE-RIGHT: " "}', 'GROUP'],
        'ORDER-BLANK': ['false', '88'],
        'IS-DEBIT': ['true', '88'],
        'IS-MIDDLING': ['false', '88'],
        'IS-FLAGGED': ['true', '88'],
        'FLAG-AND-CITY': ['"O""Hare      "', 'RENAMES'],
        DIGITS: ['[1, 2, 5, 0]', 'PIC 9 OCCURS 4'],
        INHERITED: ['7', 'PIC 999 COMP-3'],
        'GRID-ROW': ['[{GRID-CELL: ["n", "n"]}, {GRID-CELL: ["y", "n"]}]', 'GROUP OCCURS 5 DEPENDING ON ROW-COUNT'],
        'IS-MARKED(2,1)': ['true', '88'],
        'IS-MARKED(2,2)': ['false', '88'],
        'ROW-IX': ['2', 'INDEX'],
        SLIDING: ['{HEAD: ["aa", "bb"], TAIL: "tail"}', 'GROUP'],
        CENTS: ['0', 'PIC 9(4) COMP'],
        'IS-FREE': ['true', '88'],
        'SHORT-FLOAT': ['0.1', 'COMP-1'],
        'DECIMAL-FLOAT': ['-12.75', 'FLOAT-DECIMAL-16'],
        'WIDE-FLOAT': ['1234567890123456789.5', 'FLOAT-DECIMAL-34'],
        EDITED: ['"$1,234.50CR"', 'PIC $$,$$9.99CR'],
        WIDE: [pair.version === '3.2' ? '"ab "' : '"ab    "', 'PIC N(3)'],
        NARROW: ['"cd    "', 'PIC N(3)'],
        MIXED: ['"Aé" & X"00FF" & "B"', 'PIC X(6)'],
        LOOSE: ['<no storage>', 'GROUP'],
        OUTSIDE: ['77', 'PIC 99'],
        'BAD-PACKED': ['<invalid: X"12A45C">', 'PIC S9(5) COMP-3'],
        'SCRATCH-DIGIT': ['4', 'PIC 9'],
        'ON-BOUNDARY': ['77', 'PIC 9(4) COMP-5'],
        MARK: ['[" ", "*", " "]', 'PIC X OCCURS 3'],
        'IS-STAR(2)': ['true', '88'],
        'SECOND-BYTE': ['"*"', 'PIC X'],
        'LAST-TABLE': ['{LAST-ONE: [" ", "*"]}', 'GROUP'],
        LONER: ['"*"', 'PIC X'],
      };
      assert.deepEqual(
        Object.fromEntries(Object.keys(wanted).map((name) => [name, [all[name]?.value, all[name]?.type]])),
        wanted,
      );
      assert.equal((await bench.host.call('read_memory', { address: 'TARGET', count: 6 })).text, 'O"Hare');

      const { variables, notFound } = await bench.host.call('get_local_variables', { names: ['shared-qty', 'NOSUCH'] });
      assert.deepEqual([variables.map(({ value }: Reply) => value), notFound], [['12'], ['NOSUCH']]);
    });

    it('evaluates expressions', async () => {
      await bench.expect({
        'amount of refund': '12.50',
        'AMOUNT IN ABSENT-FILE': '45',
        'grid-cell of grid (row-ix, row-count - 1)': '"y"',
        'GRID-CELL (2 1) (1:1)': '"y"',
        'GRID-CELL (1)': '["n", "n"]',
        'CITY (3:)': '"Hare  "',
        'SLIDING (1:)': '"aabbtail"',
        '(AMOUNT OF REFUND + AMOUNT OF ORDER-REC) * -2 ** 2 / 8': '5.5',
        '2 / 3': `0.${'6'.repeat(38)}`,
        '99999999999999999999 * 10 + 0.1 + 0.2': '999999999999999999990.3',
        'LIMIT-HIGH - LIMIT-LOW + RETURN-CODE': '14',
        'INHERITED > 1 AND < 7': 'false',
        'INHERITED = 1 OR 7': 'true',
        'INHERITED = 1 OR IS-DEBIT': 'true',
        'INHERITED IS NOT GREATER THAN OR EQUAL TO 8': 'true',
        'NOT (IS-MARKED (1, 1) OR AMOUNT OF ORDER-REC IS POSITIVE)': 'true',
        "CITY = 'O\"Hare' AND CODE-RIGHT = SPACES AND OUTSIDE NOT = SPACES": 'true',
        'BAD-PACKED NUMERIC OR CITY ALPHABETIC': 'false',
        'WIDE = N"ab" AND MIXED (2:2) = "é"': 'true',
        'TARGET = ADDRESS OF CITY AND ADDRESS OF LOOSE = NULL': 'true',
        'LENGTH OF GRID + FUNCTION LENGTH (GRID-ROW)': '7',
        'FUNCTION MOD (-1, 3)': '2',
        'FUNCTION UPPER-CASE (FUNCTION TRIM (CITY))': '"O""HARE"',
      });
      const errors = {
        AMOUNT: /ambiguous. It can be AMOUNT OF LONG-REC OF ABSENT-FILE, or AMOUNT OF ORDER-REC, or AMOUNT OF Refund/,
        CITI: /not defined in shapes \(the nearest name is CITY\)/,
        'ROW-IX-1': /a minus needs a space/,
        'GRID-ROW (3)': /subscript 3 of GRID-ROW is outside 1 to 2/,
        'GRID-CELL (1) = "n"': /needs 2 subscript/,
        'CITY (8:2)': /outside the item, whose length is 8/,
        'BAD-PACKED + 1': /not numeric: it is <invalid: X"12A45C">/,
        'LOOSE-TEXT': /no storage/,
        'CITY * 2': /is not a number/,
        '1 / (OUTSIDE - 77)': /divides by zero/,
        '9 ** 999999999': /at most 2000 digits/,
        'CITY = ': /Expected a name or a literal, but found the end/,
      };
      for (const [expression, error] of Object.entries(errors))
        assert.match(await refusal('evaluate_expression', { expression }), error);
    });

    it('sets what fits, and only that', async () => {
      const refused = [
        ['AMOUNT OF ORDER-REC', '1000', /holds -999.9 to 999.9, in steps of 0.1/],
        ['AMOUNT OF ORDER-REC', '1.25', /does not fit/],
        ['INHERITED', '-1', /holds 0 to 999/],
        ['INHERITED', '"1"', /not a number/],
        ['CITY', '"Amsterdam"', /9 bytes, and does not fit the 8/],
        ['EDITED', '10000', /does not fit/],
        ['IS-MIDDLING', 'FALSE', /no FALSE value/],
        ['LIMIT-LOW', '1', /Only a data item/],
      ] as const;
      for (const [name, value, error] of refused) assert.match(await refusal('set_variable', { name, value }), error);
      await bench.expect({ 'AMOUNT OF ORDER-REC': '-1.5', INHERITED: '7', CITY: '"O""Hare  "' });

      assert.equal(await set('IS-DEBIT', 'false'), 'false');
      assert.equal(await set('AMOUNT OF ORDER-REC', 'AMOUNT OF ORDER-REC + LIMIT-LOW + 2.5'), '12.5');
      assert.equal(await bench.evaluate('IS-MIDDLING'), 'true');
      assert.equal(await set('BAD-PACKED', 'X"00123D"'), '-123');
      assert.match(await set('WIDE', 'N"né"'), /^"né +"$/);
      assert.equal(await set('TARGET', 'NULL'), 'NULL');
      const changes = {
        CITY: '"Oslo"',
        'CITY (7:)': 'ALL "!"',
        'CODE-RIGHT': '"ab"',
        'IS-MARKED (1 2)': 'TRUE',
        'DECIMAL-FLOAT': '2.5',
        EDITED: '-7.2',
      };
      for (const [name, value] of Object.entries(changes)) await set(name, value);
    });

    it('sees GLOBAL and ANY LENGTH items in a nested program, and drops a watch on its LOCAL-STORAGE', async () => {
      bench.sample.assertAt(await bench.move('step_into'), 'inner');
      await bench.expect({ 'ANY-TEXT': '"Oslo  !!"', AMOUNT: '12.5' });
      assert.match(await refusal('evaluate_expression', { expression: 'INHERITED' }), /not defined in inner/);
      await bench.move('step_into');
      await bench.host.call('set_watchpoint', { expression: 'PASSES' });
      assert.equal((await bench.move('continue_execution')).lastStop.newValue, '1');
      const stop = await bench.runTo('text');
      bench.sample.assertAt(stop, 'text');
      assert.match(stop.warning, /PASSES went out of scope/);
      assert.equal(stop.output, '+012.5|Oslo  !!|  ab|ny|2.5|    $7.20CR\n');
    });

    it('stops a watchpoint at the statement that wrote, with the whole value', async () => {
      const { host, sample } = bench;
      assert.match(await refusal('set_watchpoint', { expression: 'ORDER-REC (1:17)' }), /outside the item/);
      await host.call('clear_breakpoints');
      for (const expression of ['CITY (1:5)', 'INHERITED', 'amount of refund'])
        await host.call('set_watchpoint', { expression });
      await host.call('set_breakpoint', sample.at('after'));
      const seen = [];
      for (const tool of ['continue_execution', 'step_over', 'step_over', 'continue_execution', 'continue_execution']) {
        const stop = await bench.move(tool);
        seen.push(
          [stop.location.line, stop.lastStop.reason, stop.lastStop.oldValue, stop.lastStop.newValue].filter(Boolean),
        );
      }
      const line = (mark: string) => sample.at(mark).line;
      assert.deepEqual(seen, [
        [line('text'), 'data breakpoint', '"Oslo "', '"Paris"'],
        [line('add'), 'step'],
        [line('add'), 'data breakpoint', '7', '8'],
        [line('after'), 'breakpoint'],
        [line('after'), 'data breakpoint', '12.50', '25.00'],
      ]);
    });

    it('pauses on a file error at its statement', async () => {
      const stop = await bench.move('continue_execution');
      assert.deepEqual([stopOf(stop), stop.stack], [`shapes.cob:${bench.sample.at('open').line}`, []]);
      assert.match(stop.lastStop.text, /^Runtime error: file does not exist \(status = 35\).*ABSENT-FILE/);
      assert.equal(stop.locals[0].name, 'SHORT-REC');
      const end = await bench.move('step_over');
      assert.equal(end.exitCode, 1, JSON.stringify(end));
    });
  });
}
