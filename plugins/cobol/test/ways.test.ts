import assert from 'node:assert/strict';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { describe, it } from 'node:test';
import { Target, type Reply } from 'debugmcp-plugin-api/testing';
import { Workbench, lineOf, stopOf } from './helpers.ts';
import { cobc, pairs } from './toolchains.ts';

const BATCH = { copybookPaths: ['copy'], modules: ['rates.cobol'], sources: ['halve.c'] };

for (const pair of (await pairs()).slice(0, 2)) {
  describe(`ways in: ${pair.title}`, { skip: pair.skip }, () => {
    const bench = new Workbench(pair, 'fixtures/ways');
    const refusal = (program: string, code: 'launch_failed' | 'file_not_found', adapterLaunchConfig = {}) =>
      bench.host.refuse(
        'start_debugging',
        { ...bench.launchOf(program), language: 'cobol', adapterLaunchConfig },
        code,
      );

    it('a fixed source with CRLF and sequence numbers, a copybook, a free module and C', async () => {
      const { host, sample } = bench;
      const first = await bench.start('BATCH.CBL', ['copy/BUMP.cpy:1', 'using'], { adapterLaunchConfig: BATCH });
      const second = await bench.move('continue_execution');
      const leading = ({ locals: [{ name, value }] }: Reply) => `${name} ${value}`;
      assert.deepEqual([first, second].map(stopOf), ['BUMP.cpy:1', 'BUMP.cpy:1']);
      assert.deepEqual([first, second].map(leading), ['APPLES 0.5', 'PEARS 5']);
      await bench.expect({ 'FEW-APPLES AND APPLES = 1.5': 'true' });

      const names = ['batch.fruit', 'FRUIT OF Tax-Rate', 'IDLE'];
      const answers = await Promise.all(names.map((name) => host.call('set_breakpoint', { function: name })));
      assert.deepEqual(
        answers.map(({ verified }) => verified),
        [true, false, false],
      );
      assert.match(
        JSON.stringify(answers),
        /No paragraph, section or program is named FRUIT OF.*IDLE has no statements/,
      );

      assert.equal(stopOf(await bench.move('continue_execution')), 'BATCH.CBL:16');
      const inModule = await bench.move('step_into');
      sample.assertAt(inModule, 'rate');
      assert.deepEqual([inModule.location.function, inModule.stack.map(lineOf)], ['Tax-Rate', ['BATCH.CBL:16']]);
      assert.equal(stopOf(await bench.move('step_out')), 'BATCH.CBL:18');
      const afterC = await bench.move('step_into');
      sample.assertAt(afterC, 'shown');
      assert.equal(leading(afterC), 'PEARS 4');
    });

    it('an entry of launch.json', async () => {
      const { host, sample } = bench;
      const entry = {
        name: 'batch',
        type: 'superbol-gdb',
        request: 'launch',
        target: '${workspaceFolder}/BATCH.CBL',
        arguments: '',
      };
      mkdirSync(sample.path('.vscode'));
      const configurations = [{ ...entry, group: ['rates.cobol'], copybookPaths: ['copy'] }];
      writeFileSync(sample.path('.vscode/launch.json'), JSON.stringify({ configurations }));
      await host.call('close_debug_session', { all: true });
      const args = { configuration: 'batch', cwd: sample.folder, breakpoints: [sample.at('rate')] };
      sample.assertAt(await bench.move('start_debugging', args), 'rate');
    });

    it('a missing program pauses, and says how to add it', async () => {
      const stop = await bench.start('BATCH.CBL', ['rate'], { adapterLaunchConfig: { copybookPaths: ['copy'] } });
      assert.deepEqual(
        [stopOf(stop), stop.lastStop.text],
        ['BATCH.CBL:16', "Runtime error: module 'Tax-Rate' not found"],
      );
      assert.match(stop.warning, /adapterLaunchConfig.sources/);
      assert.match((await bench.move('continue_execution')).missedBreakpoints[0].reason, /file never loaded/);
    });

    it('an executable and a module that are built already', async () => {
      const { sample } = bench;
      for (const folder of ['work', 'bin']) mkdirSync(sample.path(folder));
      cobc(['-x', '-I', '../copy', '-o', '../bin/batch', '../BATCH.CBL', '../halve.c'], sample.path('work'), pair.env);
      cobc(['-m', '-free', '-o', '../bin/Tax-Rate.so', '../rates.cobol'], sample.path('work'), pair.env);
      const env = { COB_LIBRARY_PATH: 'bin' };
      const stop = await bench.start('bin/batch', [{ function: 'tax-rate' }], { env });
      sample.assertAt(stop, 'rate');
      assert.equal(stop.locals[0].value, '6');

      renameSync(sample.path('work'), sample.path('moved'));
      assert.match(
        await refusal('bin/batch', 'launch_failed'),
        /files that cobc generated for BATCH.*generatedPaths.*Rebuild it with/,
      );
      sample.assertAt(
        await bench.start('bin/batch', ['shown'], { env, adapterLaunchConfig: { generatedPaths: ['moved'] } }),
        'shown',
      );
      rmSync(sample.path('moved'), { recursive: true });
    });

    it('a module that cobcrun runs, by process id', async () => {
      const { host, sample } = bench;
      await host.call('close_debug_session', { all: true });
      writeFileSync(
        sample.path('waiter.cob'),
        'PROGRAM-ID. waiter.\nPROCEDURE DIVISION.\nDISPLAY "ready" CALL "C$SLEEP" USING 600.\n',
      );
      cobc(['-m', '-free', 'waiter.cob'], sample.folder, pair.env);
      const target = new Target({ command: 'cobcrun', args: ['waiter'], env: pair.env }, sample.folder);
      try {
        await target.prints(/ready/);
        const stop = await bench.move('attach_to_process', { language: 'cobol', processId: target.pid });
        assert.deepEqual([stopOf(stop), stop.warning], ['waiter.cob:3', undefined]);
      } finally {
        await target.kill();
      }
    });

    it('a binary that lacks what is needed says how to rebuild it', async () => {
      const { sample } = bench;
      writeFileSync(sample.path('tiny.cob'), 'PROGRAM-ID. TINY.\nPROCEDURE DIVISION.\nDISPLAY "hi".\n');
      const needed = ['-g', '-fno-gen-c-line-directives', '-fdump=ALL'];
      const builds = [
        [[], /no debug information/],
        [['-g'], /without the flags/],
        [[...needed, '-O2'], /is optimised/],
      ] as const;
      for (const [flags, cause] of builds) {
        cobc(['-x', '-free', 'tiny.cob'], sample.folder, pair.env, [...flags]);
        const error = await refusal('tiny', 'launch_failed');
        assert.match(error, cause);
        assert.match(
          error,
          /Rebuild it with `COBC_GEN_DUMP_COMMENTS=1 cobc -x -g -fno-gen-c-line-directives -fdump=ALL -debug/,
        );
      }
    });

    it("a compile error comes in cobc's words, with its line", async () => {
      writeFileSync(bench.sample.path('broken.cob'), 'PROGRAM-ID. BROKEN.\nPROCEDURE DIVISION.\nDISPLAY NOSUCH.\n');
      assert.match(await refusal('broken.cob', 'launch_failed'), /broken\.cob:3: error: 'NOSUCH' is not defined/);
      assert.match(
        await refusal('broken.cob', 'launch_failed', { format: 'fixed' }),
        /broken\.cob:1: error: invalid indicator/,
      );
      assert.match(await refusal('BATCH.CBL', 'file_not_found', { sources: ['gone.cob'] }), /gone\.cob does not exist/);
    });

    it('a line that an edit has moved is refused, and a step ends on a logpoint', async () => {
      const { host, sample } = bench;
      const lines = ['PROGRAM-ID. EDITED.', 'PROCEDURE DIVISION.', 'DISPLAY 1', 'CONTINUE', 'DISPLAY 2', 'STOP RUN.\n'];
      writeFileSync(sample.path('edited.cob'), lines.join('\n'));
      await bench.start('edited.cob', ['edited.cob:3', { ...bench.place('edited.cob:4'), logMessage: 'passed' }]);
      writeFileSync(sample.path('edited.cob'), lines.toSpliced(3, 0, '*> A new line').join('\n'));
      const { verified, message } = await host.call('set_breakpoint', bench.place('edited.cob:5'));
      assert.equal(verified, false);
      assert.match(message, /has changed since the build/);
      assert.equal(stopOf(await bench.move('step_over')), 'edited.cob:4');
      assert.equal(await host.output('console'), 'passed\n');
    });

    it('a missing copybook names the option, and its folder that does not exist', async () => {
      const error = await refusal('BATCH.CBL', 'launch_failed', { copybookPaths: ['cpy'] });
      assert.match(error, /BUMP.*: No such file/);
      assert.ok(error.includes(`${bench.sample.path('cpy')} (which does not exist)`), error);
      assert.match(error, /in the copybookPaths option/);
    });

    it('without runtime checks, bad data passes, and steps still work', async () => {
      const data = 'DATA DIVISION.\nWORKING-STORAGE SECTION.\n01 G VALUE "x".\n05 N PIC 9.\n01 M PIC 9V9.';
      writeFileSync(
        bench.sample.path('lax.cob'),
        `PROGRAM-ID. LAX.\n${data}\nPROCEDURE DIVISION.\nADD N TO M\nCONTINUE\nEXIT PROGRAM.\n`,
      );
      const stops = [
        await bench.start('lax.cob', [], { stopOnEntry: true, adapterLaunchConfig: { runtimeChecks: false } }),
      ];
      while (stops.length < 4) stops.push(await bench.move('step_over'));
      assert.deepEqual(stops.map(stopOf), ['lax.cob:8', 'lax.cob:9', 'lax.cob:10', 'exit']);
    });
  });
}
