import { lines } from '../../../support.ts';
import type { Subject } from '../subject.ts';

export const subject: Subject = {
  run: 'node main.cjs',
  test: 'node --test main.test.cjs',
  files: {
    'main.cjs': lines(
      'function price(item, count) {',
      '  const total = item.cost * count;',
      '  const label = item.name + count;',
      '  return total + label.length;',
      '}',
      'function work(passes) {',
      '  let total = 0;',
      '  for (let count = 0; count < passes; count++) {',
      "    total += price({ name: 'fig', cost: 3 }, count);",
      '  }',
      '  return total;',
      '}',
      'const half = (number) => number >> 1;',
      'function loop() {',
      '  let total = 0;',
      '  for (let number = 0; number < 20_000_000; number++) total += half(number);',
      '}',
      // Each function backs off by itself, so a large run needs many.
      ...Array.from({ length: 24 }, (_, n) =>
        lines(
          `function price${n}(item, count) {`,
          '  const sum = item.cost * count;',
          '  const label = item.name + count;',
          '  return sum + label.length;',
          '}',
          `function work${n}(passes, sum = 0) {`,
          `  for (let count = 0; count < passes; count++) sum += price${n}({ name: 'fig', cost: 3 }, count);`,
          '  return sum;',
          '}',
        ),
      ),
      `const all = (passes) => work(passes)${Array.from({ length: 24 }, (_, n) => ` + work${n}(passes)`).join('')};`,
      'exports.work = work;',
      "if (process.argv[2] === 'loop') loop();",
      "else if (require.main === module) require('node:assert').equal(all(process.argv[2] / 25), 0);",
    ),
    'main.test.cjs':
      "require('node:test')('work', () => require('node:assert').equal(require('./main.cjs').work(500), 0));\n",
  },
};
