import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, it } from 'node:test';
import { productsOf } from '../src/command/cobc-line.ts';
import { Workbench } from './helpers.ts';
import { pairs } from './toolchains.ts';

const SCRIPT = `set -e
cobc -m -free -o Tax-Rate.so rates.cobol
cobc -c -x -Icopy BATCH.CBL
cobc -x -o batch BATCH.o halve.c
./batch
`;

it('reads what a line of cobc’s makes', () => {
  const made = (line: string) => productsOf(line.split(' '), '/p').map(({ kind, path }) => `${kind} ${path}`);
  assert.deepEqual(made('-xj a.cob b.cob'), ['executable /p/a']);
  assert.deepEqual(made('-Wall src/a.cob b.cob'), ['module /p/a.so', 'module /p/b.so']);
  assert.deepEqual(made('-x -fsyntax-only a.cob'), []);
  assert.deepEqual(productsOf('-x -O2 -F -std=ibm -I c -Llib -lm -debug -t a.lst a.cob'.split(' '), '/p')[0]?.options, {
    format: 'free',
    std: 'ibm',
    copybookPaths: ['/p/c'],
    cobcFlags: ['-L', '/p/lib', '-l', 'm', '-debug'],
  });
});

for (const pair of (await pairs()).slice(0, 2)) {
  describe(`commands: ${pair.title}`, { skip: pair.skip }, () => {
    const bench = new Workbench(pair, 'fixtures/ways');
    const run = (command: string, marks: string[]) =>
      bench.host.move('start_debugging', {
        command,
        cwd: bench.sample.folder,
        env: { COB_CC: 'gcc' },
        breakpoints: marks.map((mark) => bench.sample.at(mark)),
        timeout: 120_000,
      });

    it('a script that compiles objects and a module, and runs them, leaves only its own plain build', async () => {
      const { sample } = bench;
      writeFileSync(sample.path('run.sh'), SCRIPT);
      const before = readdirSync(sample.folder);
      sample.assertAt(await run('sh run.sh', ['rate', 'shown']), 'rate');
      await bench.expect({ RATE: '6' });
      sample.assertAt(await bench.move('continue_execution'), 'shown');
      const end = await bench.host.move('continue_execution');
      assert.deepEqual([end.exitCode, end.output], [0, '4\n']);
      const added = readdirSync(sample.folder).filter((name) => !before.includes(name));
      assert.deepEqual(added.toSorted(), ['BATCH.o', 'Tax-Rate.so', 'batch']);
      assert.doesNotMatch(readFileSync(sample.path('batch'), 'latin1'), /END OF DUMP/);
    });

    it('a plain build that the command did not compile runs, and the reply says why it was not debugged', async () => {
      const end = await run('./batch', ['shown']);
      assert.equal(end.output, '4\n');
      assert.match(end.processes[0].reason, /this command did not compile it/);
    });

    it('cobcrun stops in the module that was compiled for it', async () => {
      writeFileSync(bench.sample.path('HI.cob'), 'PROGRAM-ID. HI.\nPROCEDURE DIVISION.\n  CALL "nosuch".\n');
      const stop = await run('cobc -free -frelax-syntax-checks HI.cob && cobcrun HI', []);
      assert.deepEqual([stop.location.line, stop.lastStop.reason], [3, 'exception']);
    });
  });
}
