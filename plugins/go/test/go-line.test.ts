import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatGoLine, parseGoFlags, parseGoLine } from '../src/command/go-line.ts';

test("the program's own arguments are never taken for the go tool's", () => {
  assert.deepEqual(parseGoLine(['-C', 'sub', 'run', '-tags', 'x', '--ldflags', '-s -w', '.', '-o', 'out']), {
    folder: 'sub',
    verb: 'run',
    flags: [['ldflags', '-s -w']],
    rest: ['-tags', 'x', '.', '-o', 'out'],
  });
  assert.deepEqual(parseGoLine(['test', './...', '-run', '-c', '-timeout=1s', '-args', '-o', 'out']), {
    verb: 'test',
    flags: [['timeout', '1s']],
    rest: ['./...', '-run', '-c', '-args', '-o', 'out'],
  });
  assert.deepEqual(parseGoFlags(`-mod=mod "-gcflags=all=-N -l" -trimpath`), [
    ['gcflags', 'all=-N -l'],
    ['trimpath', 'true'],
  ]);
});

test('a line means the same after it is written again', () => {
  const words = [
    '-o',
    '-o=a=b',
    '-c',
    '-v',
    '-tags',
    '-args',
    '--',
    '-',
    '.',
    'a b',
    '',
    '-exec',
    '--gcflags=',
    '-run',
  ];
  let seed = 18;
  const below = (limit: number) => (seed = (seed * 48_271) % 2_147_483_647) % limit;
  for (let round = 0; round < 2000; round++) {
    const args = [
      ['test', 'run', 'build'][below(3)],
      ...Array.from({ length: below(7) }, () => words[below(words.length)]),
    ];
    const line = parseGoLine(args);
    assert.deepEqual(parseGoLine(formatGoLine(line)), line, JSON.stringify(args));
  }
});
