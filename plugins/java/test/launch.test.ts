import assert from 'node:assert/strict';
import { mkdirSync, readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, it } from 'node:test';
import { byName, lines, where, write } from '../../../test/support.ts';
import { openTour } from './support.ts';
import { jdk17 } from './toolchains.ts';

const jdk = await jdk17();

const MAIN = lines(
  '// package wrong;',
  'package shop;',
  'public class Main {',
  '    int count = 3;',
  '    String show(long id, String name) {',
  '        String text = name + id;',
  '        return text + Prices.TAX;',
  '    }',
  '    public static void main(String[] args) {',
  '        System.out.println(new Main().show(1, System.getProperty("name", "é")) + String.join("|", args));',
  '    }',
  '}',
);
const prices = (tax: number) => `package shop; class Prices { static final int TAX = ${tax}; }`;

describe('launching', { skip: jdk.skip }, async () => {
  const { host, sample, tool, path } = await openTour(jdk);
  const run = (args: object) => host.move('start_debugging', args);
  const main = write(sample, 'app/src/shop/Main.java', MAIN);
  write(sample, 'app/src/shop/Prices.java', prices(7));
  let building: Promise<unknown> | undefined;
  /** Without -g, so there are lines but no names. */
  const built = () =>
    (building ??= tool('javac', '-encoding', 'UTF-8', '-d', 'app/classes', '-sourcepath', 'app/src', main));

  it("a file is compiled outside the user's tree, and again only when it or what it needs has changed", async () => {
    assert.equal((await run({ scriptPath: main, args: ['a b', '$x'] })).output, 'é17a b|$x\n');
    assert.deepEqual(readdirSync(dirname(main)), ['Main.java', 'Prices.java']);
    const [command, agent] = (await host.call('start_debugging', { scriptPath: main, dryRunSpawn: true })).data.argv;
    assert.equal(command, jdk.bin('java'));
    assert.match(agent, /server=n,.*address=127\.0\.0\.1:\d+$/);

    const tax = 19;
    write(sample, 'app/src/shop/Prices.java', prices(tax));
    assert.equal((await run({ scriptPath: main })).output, `é1${tax}\n`);
    write(sample, 'app/src/shop/Prices.java', prices(7));
  });

  it('sources may have a byte order mark, CRLF or comments in another encoding, and lie outside their package', async () => {
    const scriptPath = write(sample, 'flat/Main.java', `\ufeff${MAIN.replaceAll('\n', '\r\n')}`);
    const other = write(sample, 'flat/Prices.java', Buffer.from(`${prices(7)} // in £`, 'latin1'));
    const stop = await run({ scriptPath, breakpoints: [{ line: 7 }] });
    assert.deepEqual([stop.location.file, byName(stop.locals).text], [scriptPath, '"é1"']);
    assert.equal((await host.move('continue_execution')).output, 'é17\n');

    write(sample, 'flat/Prices.java', Buffer.from(prices(7).replace('int TAX = 7', 'String TAX = "//£"'), 'latin1'));
    const unreadable = await host.refuse('start_debugging', { scriptPath }, 'launch_failed');
    assert.ok(unreadable.includes(`${other}:1: error: unmappable character`), unreadable);
    assert.match(unreadable, /Save that file as UTF-8/);

    write(sample, 'flat/Prices.java', prices(7).replace('7', 'seven'));
    const error = await host.refuse('start_debugging', { scriptPath }, 'launch_failed');
    assert.ok(error.includes(`${other}:1: error: cannot find symbol`), error);
  });

  it('mainClass runs as it is, and a class without -g shows this and its arguments', async () => {
    await built();
    const adapterLaunchConfig = { mainClass: 'shop.Main', classpath: 'app/classes', vmArgs: '-ea -Dname="a b"' };
    const breakpoints = [{ file: 'shop.Main', line: 7 }];
    const stop = await run({
      scriptPath: path('app'),
      language: 'java',
      cwd: sample.folder,
      adapterLaunchConfig,
      breakpoints,
    });
    assert.deepEqual([stop.location.file, where(stop)], [main, 'Main.show:7']);
    assert.deepEqual(byName(stop.locals), { this: 'Main{count=3}', arg0: '1', arg1: '"a b"' });
    assert.match(stop.warning, /Compile it with javac -g/);
    assert.equal((await host.call('evaluate_expression', { expression: 'arg0 + count' })).result, '4');
  });

  it('a jar stops at its entry, in the sources around it', async () => {
    await built();
    mkdirSync(path('app/target'));
    await tool(
      'jar',
      '--create',
      '--file',
      'app/target/app.jar',
      '--main-class',
      'shop.Main',
      '-C',
      'app/classes',
      '.',
    );
    const stop = await run({ scriptPath: path('app/target/app.jar'), stopOnEntry: true });
    assert.deepEqual([stop.lastStop.reason, stop.location.file, where(stop)], ['entry', main, 'Main.main:10']);
  });

  it("launch.json's main class is built from its source, or run from its classPaths", async () => {
    await built();
    const entry = { type: 'java', request: 'launch', mainClass: 'shop.Main', args: 'a "b c"', vmArgs: '-Dname=x' };
    const configurations = [
      { ...entry, name: 'Source' },
      { ...entry, name: 'Classes', classPaths: ['${workspaceFolder}/classes'] },
    ];
    write(sample, 'app/.vscode/launch.json', JSON.stringify({ configurations }));
    for (const [configuration, name] of Object.entries({ Source: 'name', Classes: 'arg1' })) {
      const stop = await run({ configuration, cwd: path('app'), breakpoints: [{ file: main, line: 7 }] });
      assert.equal(byName(stop.locals)[name], '"x"');
      assert.equal((await host.move('continue_execution')).output, 'x17a|b c\n');
    }
  });

  it('what cannot start is an error that says why', async () => {
    await built();
    const failure = (args: object) =>
      host.refuse('start_debugging', { language: 'java', cwd: sample.folder, ...args }, 'launch_failed');
    const withClass = (mainClass: string, vmArgs: string[] = []) =>
      failure({ adapterLaunchConfig: { mainClass, classpath: ['app/classes'], vmArgs } });
    assert.match(await withClass('shop.Mian'), /Could not find or load main class shop.Mian/);
    assert.match(await withClass('shop.Prices'), /Main method not found in class shop.Prices/);
    assert.match(await withClass('shop.Main', ['-Xnonsense']), /Unrecognized option: -Xnonsense/);
    assert.match(await failure({ scriptPath: write(sample, 'bad.jar', 'text') }), /Invalid or corrupt jarfile/);
    assert.match(await failure({ scriptPath: path('app/src/shop/Prices.java') }), /Main method not found/);
    assert.match(
      await host.refuse('start_debugging', { language: 'java', scriptPath: sample.folder }, 'invalid_argument'),
      /Java cannot run/,
    );
  });
});
