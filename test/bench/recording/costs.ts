// npm run bench:recording -- [python] [javascript]. It prints Markdown, and needs Linux and bash.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { TestHost } from 'debugmcp-plugin-api/testing';
import { newest } from '../../../plugins/python/test/toolchains.ts';
import { lines, SERVER, write } from '../../support.ts';
import { table } from '../measure.ts';

/** `work N` makes about ten events in each of N passes, and then fails. `loop` has 20 million passes with a call. */
const SUBJECTS = {
  python: {
    run: 'python3 main.py',
    test: 'pytest -q -p no:cacheprovider test_main.py',
    files: {
      'main.py': lines(
        'import sys',
        'def price(item, count):',
        '    total = item["cost"] * count',
        '    label = item["name"] + str(count)',
        '    return total + len(label)',
        'def work(passes):',
        '    total = 0',
        '    for count in range(passes):',
        '        total += price({"name": "fig", "cost": 3}, count)',
        '    return total',
        'def half(number):',
        '    return number >> 1',
        'def loop():',
        '    total = 0',
        '    for number in range(20_000_000):',
        '        total += half(number)',
        'if sys.argv[1:] == ["loop"]:',
        '    loop()',
        'elif __name__ == "__main__":',
        '    assert work(int(sys.argv[1])) == 0',
      ),
      'test_main.py': lines('import main', 'def test_work():', '    assert main.work(500) == 0'),
    },
  },
  javascript: {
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
  },
};

/** Processor time, which other work on the machine changes far less than it does the clock's. */
const timed = (command: string) => `bash -c 'TIMEFORMAT="cpu %U %S"; time ${command} >/dev/null 2>&1'`;
const secondsIn = (output: string) =>
  /cpu (\S+) (\S+)/
    .exec(output)
    .slice(1)
    .reduce((sum, each) => sum + Number(each), 0);

async function measure(language: keyof typeof SUBJECTS): Promise<string[]> {
  const { run, test, files } = SUBJECTS[language];
  const env = { ...process.env, ...(language === 'python' && (await newest()).env) };
  const host = await TestHost.start({ command: [process.execPath, SERVER], env });
  const serverMs = () =>
    10 *
    readFileSync(`/proc/${host.pid}/stat`, 'utf8')
      .split(' ')
      .slice(13, 15)
      .reduce((sum, each) => sum + Number(each), 0);
  const compare = async (command: string, include?: string[]) => {
    const runPlainly = () =>
      secondsIn(spawnSync('sh', ['-c', timed(command)], { cwd: host.folder, env, encoding: 'utf8' }).stderr);
    const plain = Math.min(runPlainly(), runPlainly());
    const before = serverMs();
    const { output, recorded } = await host.call('record_run', { command: timed(command), include, timeout: 170_000 });
    return { plain, seconds: secondsIn(output), serverMs: serverMs() - before, ...recorded };
  };
  try {
    for (const [name, text] of Object.entries(files)) write(host, name, text);
    const include = [Object.keys(files)[0]];
    await compare(`${run} 1`);
    const [single, loop] = [await compare(test), await compare(`${run} loop`)];
    const [small, large] = [await compare(`${run} 10000`, include), await compare(`${run} 100000`, include)];
    const questions = [
      ['query_recording', { function: 'price', start: 5000 }],
      ['query_recording', { callId: 'c2' }],
      ['query_recording', { variable: 'total' }],
      ['query_recording', { contains: 'fig9999' }],
      ['query_recording', { file: include[0], statement: 'return total +' }],
      ['find_origin', { value: 'fig777' }],
    ] as const;
    let slowest = 0;
    for (const [tool, args] of questions) {
      const before = serverMs();
      await host.call(tool, args);
      slowest = Math.max(slowest, serverMs() - before);
    }
    const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${host.pid}/status`, 'utf8'))[1]) / 1024;
    const total = ({ seconds, serverMs: ms }) => seconds + ms / 1000;
    return [
      language,
      String(Math.round(large.lines / large.seconds)),
      `${(single.seconds / single.plain).toFixed(1)}×`,
      `${(loop.seconds / loop.plain).toFixed(1)}×`,
      `${large.calls} calls, ${large.lines} lines`,
      `${slowest} ms`,
      `${Math.round(peak)} MB`,
      `${(total(large) / total(small)).toFixed(1)}× for ${(large.lines / small.lines).toFixed(1)}×`,
    ];
  } finally {
    await host.close();
  }
}

const rows = [];
for (const language of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUBJECTS)) {
  if (!Object.hasOwn(SUBJECTS, language)) throw new Error(`Give any of: ${Object.keys(SUBJECTS).join(', ')}.`);
  rows.push(await measure(language as keyof typeof SUBJECTS));
}
console.log(
  table(
    ['', 'Lines a second', 'One test', '20 million passes', 'Large run', 'Slowest query', 'Server', 'Growth'],
    rows,
  ),
);
