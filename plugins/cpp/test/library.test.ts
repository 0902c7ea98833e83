// The same values and expressions, whichever compiler, standard library and engine it is.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { onEachEngine, valuesOf } from '../../native/test/suite.ts';
import { engines } from '../../native/test/toolchains.ts';
import { builtTwice } from './builds.ts';
import { where } from './where.ts';

const VALUES = {
  brief: '"abc"',
  lengthy: '"xxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"',
  wide: '"wïde"',
  sixteen: '"sïx"',
  thirty: '"thïrty"',
  eight: '"eïght"',
  wide_pointer: '"wïde"',
  wide_array: '"ab"',
  letter: "233 'é'",
  raw: '"number"',
  buffer: 'b"GET /"',
  binary: '[1, 2, 200]',
  bytes: 'b"ok"',
  bits: '[true, false, true]',
  queue: '[1, 2, 3]',
  chain: '[1, 2]',
  names: '["ann", "bob"]',
  primes: '{2, 3, 5}',
  ages: '{"ann": 31, "bob": 42}',
  words: '{1: "one"}',
  found: '→ ("bob", 42)',
  missed: 'end',
  three: '[7, 8, 9]',
  part: '[7, 8]',
  both: '(1, "b")',
  wait: '1500ms',
  seconds: '2.5s',
  when: '2023-11-14 22:13:20.25 UTC',
  code: 'generic:2 (No such file or directory)',
  path: '"/srv/a.txt"',
  out: '"n=4"',
  in: '"1 2"',
  either: '"right"',
  anything: '5',
  nothing: 'empty',
  function: 'ADDRESS <shop::twice(int)>',
  unset: 'nullptr',
  counter: '3',
  mask: '0b0101',
  some: '"yes"',
  none: 'nullopt',
  shape: 'ADDRESS → Square {tag: 9, width: 2.5}',
  gone: 'expired',
  refused: 'shop::Refused {what: "no", code: 7}',
  kept: 'std::out_of_range {what: "far"}',
  error: 'std::runtime_error {what: "outer", cause: std::invalid_argument {what: "inner"}}',
};

const ON_THE_LIBRARY = {
  'brief + "d" + \'e\'': '"abcde"',
  'brief == "abc" && "abd" > brief && brief != lengthy': 'true',
  'lengthy.substr(28).size()': '2',
  "brief.find('c')": '2',
  'brief.find("z") == std::string::npos': 'true',
  'brief.starts_with("ab") && brief.back() == \'c\'': 'true',
  'wide == L"wïde" && thirty.size() == 6': 'true',
  'strlen(brief.c_str())': '3',
  'bits[2] && !bits.at(1)': 'true',
  'queue.front() + queue.back() + queue[1]': '6',
  '*names.rbegin()': '"bob"',
  '*std::next(chain.begin())': '2',
  'primes.count(3) + primes.contains(4)': '1',
  '*primes.lower_bound(4)': '5',
  '*std::prev(primes.end())': '5',
  'std::any_cast<int>(anything) + std::stoi("2")': '7',
  'both == std::make_tuple(1, "b")': 'true',
  'ages.at("ann") + ages.find("bob")->second': '73',
  'ages.find("cy") == ages.end() && missed == ages.end() && found != ages.end()': 'true',
  'found->first': '"bob"',
  'words.find(1)->second': '"one"',
  'words.count(2)': '0',
  'three.back() + part.size()': '11',
  'std::get<1>(both)': '"b"',
  'std::get<std::string>(either)': '"right"',
  'std::holds_alternative<int>(either)': 'false',
  'wait > 1s && wait.count() == 1500': 'true',
  'wait + std::chrono::seconds(1)': '2500ms',
  'std::chrono::duration_cast<std::chrono::seconds>(wait)': '1s',
  'some.value_or("no")': '"yes"',
  'some == "yes" && none == std::nullopt && !none && some->size() == 3': 'true',
  'shape->area()': '6.25',
  'shape != nullptr && gone.expired()': 'true',
  'out.str()': '"n=4"',
  'in.eof()': 'false',
  'code.value()': '2',
  'code.message()': '"No such file or directory"',
  'path.string()': '"/srv/a.txt"',
  'counter + 1': '4',
  'mask.test(2)': 'true',
  'error.what()': '"outer"',
  'refused.what()': '"no"',
  'function(4)': '8',
  '!unset': 'true',
};

const ON_THE_PROGRAM = {
  '(char)65': "65 'A'",
  'static_cast<int>(colour) + (int)2.9 + int(1.5)': '4',
  'static_cast<Colour>(0)': 'Red',
  '(double)point.y / 4': '0.5',
  '(uint8_t)300': '44',
  '-7 / 2 + -7 % 2': '-4',
  'few - 4': '4294967295',
  'few > 2 ? 1 : 2.5': '1.0',
  'sizeof(Point) + sizeof box': '32',
  'colour == Colour::Green && size == Large && size != shop::Small': 'true',
  'kDozen + Shape::kMost': '20',
  'LIMIT * SQUARE(1 + 1)': '40',
  INT_MAX: '2147483647',
  'std::numeric_limits<short>::min()': '-32768',
  'text == "plain" && strcmp(text, "plain") == 0 && text != NULL': 'true',
  'dynamic_cast<Square *>(shape)->width': '2.5',
  'static_cast<Square *>(shape) == &square && shape == &square': 'true',
  'dynamic_cast<Tagged *>(shape)->tag': '9',
  '*shape': 'Square {tag: 9, width: 2.5}',
  'shape->area()': '6.25',
  'shape->kind() * 10 + square.kind()': '12',
  'square.tagged() + Shape::made()': '12',
  'twice(2)': '4',
  'twice(2.0)': '5.0',
  'half(9)': '4',
  'greet("bob")': '"hi bob"',
  'greet(greet(name)).size()': '13',
  'measure(name, "four")': '11',
  'grow(box, 1.5f)': '{width: 1.5, height: 2.0, depth: 4}',
  'weigh(mixed)': '{weight: 3.0, count: 2}',
  'weigh({2, 5}).count': '6',
  'point + Point{2, 2}': '{x: 3, y: 4}',
  'point != Point{1, 2}': 'false',
  'share(shared)->y': '2',
  'shared.use_count()': '1',
  'plus(1) * 100 + same(2) * 10 + negated(3)': '417',
  '*second + second[1] + (second - numbers.begin())': '4',
  'std::max(numbers[0], 2)': '3',
  '*std::max_element(numbers.begin(), numbers.end())': '4',
  'std::count_if(numbers.begin(), numbers.end(), [](int n) { return n > 1; })': '3',
  'std::accumulate(numbers.begin(), numbers.end(), 0)': '10',
  'std::find(numbers.begin(), numbers.end(), 9) == numbers.end()': 'true',
  'squares[50] + squares.rbegin()->first': '2599',
  'atoi("12")': '12',
  'errno == EINVAL': 'false',
  'numbers.push_back(5), numbers.size()': '5',
  'squares[200] = 1': '1',
  'point.x += 2': '3',
};

const REASONS = {
  'half(2.5)': /holds half only for \(int\)/,
  'point.unused()': /holds no shop::Point::unused: .*left it out/,
  'squares[500]': /no such key/,
  MODE: /MODE is a macro.*-g3/,
  '1 / 0': /division by zero/,
  'point.z': /shop::Point has no member z/,
};

const { sample, builds } = await builtTwice('library.cpp');

onEachEngine(await engines(), where, (suite) => {
  for (const { name, skip, scriptPath } of builds) {
    it(`with ${name}, shows values and evaluates as the source reads`, { skip }, async () => {
      const { host } = suite;
      const breakpoints = [
        ...['values', 'expressions'].map((mark) => sample.at(mark)),
        {
          ...sample.at('each'),
          condition: 'colour == Colour::Red && squares.count(n) && twice(n) < LIMIT',
          logMessage: '{name.substr(0, n)} {squares.at(n)}',
        },
        { ...sample.at('lambda'), condition: 'total + n == 8' },
      ];
      await host.move('start_debugging', { scriptPath, breakpoints });
      assert.deepEqual(valuesOf((await host.call('get_local_variables', { count: 100 })).variables), VALUES);
      await suite.assertResults(ON_THE_LIBRARY);

      await host.move('continue_execution');
      await suite.assertResults(ON_THE_PROGRAM);
      for (const [expression, reason] of Object.entries(REASONS)) {
        assert.match(await host.refuse('evaluate_expression', { expression }, 'evaluation_failed'), reason);
      }

      // The change is past the end of a preview.
      await host.move('step_over');
      const { locals } = await host.move('step_over');
      assert.deepEqual(Object.keys(valuesOf(locals.filter(({ changed }: Reply) => changed))), ['squares']);

      sample.assertAt(await host.move('continue_execution'), 'lambda');
      assert.equal(await host.output('console'), 'an 4\n');
      await suite.assertResults({ 'total + n + k': '9', 'this->total + doubled() + seen': '15' });
      const refusal = await host.refuse('evaluate_expression', { expression: 'outside' }, 'evaluation_failed');
      assert.match(refusal, /the lambda does not capture outside/);
    });
  }
});
