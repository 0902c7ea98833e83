import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter } from 'node:path';
import { after, afterEach, before, describe, it } from 'node:test';
import { promisify } from 'node:util';
import { Sample, TestHost, type Reply } from 'debugmcp-plugin-api/testing';
import which from 'which';
import { byName, lines, startHost, where, write } from '../../../test/support.ts';
import { PLUGIN } from './support.ts';
import { gradle, jdk17, jetty, junit, maven, surefire } from './toolchains.ts';

const [jdk, gradleTool, jettyJars] = [await jdk17(), await gradle(), await jetty()];
const lacksJUnit = (await junit()).skip;
const lacksMaven = (await maven()).skip ?? (await surefire()).skip ?? lacksJUnit;
const QUICK_START = '-XX:TieredStopAtLevel=1';

describe('commands', { skip: jdk.skip }, async () => {
  const env = {
    ...jdk.env,
    PATH: `${jdk.bin('')}${delimiter}${process.env.PATH}`,
    LC_ALL: 'C.UTF-8',
    MAVEN_OPTS: QUICK_START,
  };
  const host = await TestHost.start({ config: { plugins: [PLUGIN] }, env });
  const sample = new Sample(new URL('fixtures/shop', import.meta.url), host.folder, 'shop');
  afterEach(() => host.call('close_debug_session', { all: true }));
  after(() => host.close());

  const run = (command: string, rest: object = {}): Promise<Reply> =>
    host.move('start_debugging', { command, cwd: sample.folder, timeout: 300_000, ...rest });
  const plainly = (command: string, more: object = {}) =>
    promisify(execFile)('sh', ['-c', command], { cwd: sample.folder, env: { ...process.env, ...env, ...more } });
  const resume = (): Promise<Reply> => host.move('continue_execution', { timeout: 300_000 });
  const fates = ({ processes }: Reply): Record<string, string | true> =>
    Object.fromEntries(processes.map(({ name, debugged, reason }: Reply) => [name, debugged || reason]));

  describe('java', () => {
    before(() => plainly('javac -g -d out src/main/java/shop/Cart.java && jar cfe cart.jar shop.Cart -C out .'));

    it('a class and a jar stop, and print only what they print without us', async () => {
      const stop = await run('java -cp out shop.Cart 2; java -jar cart.jar 0', { stopOnEntry: true });
      sample.assertAt(stop, 'main');
      const crash = await resume();
      sample.assertAt(crash, 'share');
      assert.deepEqual(byName(crash.locals), { total: '6', people: '0' });
      assert.equal((await resume()).exitCode, 1);
      assert.equal(await host.output('stdout'), '3 null\n');
      assert.equal(await host.output('stderr'), (await plainly('java -jar cart.jar 0; true')).stderr);
    });

    it("the user's options apply, and their own agent is left alone", async () => {
      const breakpoints = [sample.at('share')];
      sample.assertAt(await run('JAVA_TOOL_OPTIONS=-Dunit=kg java -jar cart.jar 2', { breakpoints }), 'share');
      await resume();
      assert.equal(await host.output('stdout'), '3 kg\n');
      assert.equal(await host.output('stderr'), 'Picked up JAVA_TOOL_OPTIONS: -Dunit=kg\n');
      await host.call('close_debug_session');

      const JAVA_TOOL_OPTIONS = '-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0';
      const end = await run('java -jar cart.jar 2', { breakpoints, env: { JAVA_TOOL_OPTIONS } });
      assert.match(await host.output('stdout'), /^Listening .*\n3 null\n/);
      assert.match(String(fates(end)['cart.jar']), /JDWP agent of its own/);
    });

    it("a JVM that runs none of the user's classes is not debugged", { skip: lacksJUnit }, async () => {
      const end = await run('java -cp /usr/share/java/junit4.jar org.junit.runner.JUnitCore');
      assert.equal(end.exitCode, 0);
      assert.match(String(fates(end)['org.junit.runner.JUnitCore']), /no class whose source/);
    });

    it('a script starts as its first line says', async () => {
      const body = ['class Tool {', '  public static void main(String[] args) {', '    int zero = args.length;'];
      const text = lines('#!/usr/bin/env -S java -ea --source 17', ...body, '    assert zero > 0;', '  }', '}');
      const stop = await host.move('start_debugging', { scriptPath: write(sample, 'tool', text) });
      assert.deepEqual([where(stop), byName(stop.locals).zero], ['Tool.main:5', '0']);
      assert.equal((await resume()).exitCode, 1);
    });

    it(
      "a handler's or a servlet's exception is told of, and the server goes on",
      { skip: jettyJars.skip },
      async () => {
        const jars = ['server', 'servlet', 'util', 'http', 'io', 'security'].map((part) => `jetty9-${part}`);
        const classpath = ['servlet-api', ...jars].map((name) => `/usr/share/java/${name}.jar`).join(':');
        await plainly(`javac -g -d out -cp ${classpath} servers/Servers.java`);
        for (const [kind, mark] of Object.entries({ jdk: 'handler', jetty: 'servlet' })) {
          const end = await run(`java -cp out:${classpath} Servers ${kind}`);
          const [error] = end.handledErrors;
          sample.assertAt(error, mark);
          assert.match(error.text, /NumberFormatException: For input string: "seven"/);
          assert.equal(byName(error.locals).id, '"seven"');
          if (end.state !== 'stopped') assert.equal((await host.move('wait_for_stop')).exitCode, 0);
          assert.equal(await host.output('stdout'), 'refused\n');
          await host.call('close_debug_session');
        }
      },
    );
  });

  describe('Maven', { skip: lacksMaven }, () => {
    const repository = `${host.folder}/.repository`;
    const mvn = `mvn -B --offline -Dmaven.repo.local=${repository} test`;
    before(() => cpSync('/usr/share/maven-repo', repository, { recursive: true }));

    it('a passing suite never pauses, and only the fork is debugged', async () => {
      const end = await run(`${mvn} -Dtest='Passing*'`, { breakpoints: [sample.at('main')] });
      assert.equal(end.exitCode, 0, JSON.stringify(end));
      assert.match(await host.output('stdout'), /Tests run: 9, Failures: 0, Errors: 0, Skipped: 2/);
      assert.deepEqual([fates(end).Surefire, fates(end).Maven], [true, 'it is a build tool']);
    });

    it('parallel forks each pause at their failing assertion', async () => {
      const first = await run(`${mvn} -Dtest=VintageTest,JupiterTest -DforkCount=2 -DreuseForks=false`);
      assert.doesNotMatch(first.output ?? '', /Scanning for projects|T E S T S|---/);
      const second = await resume();
      assert.notEqual(first.sessionId, second.sessionId);
      const stops = [first, second].map((stop) => `${where(stop)} ${byName(stop.locals).each}`).sort();
      assert.deepEqual(stops, ['JupiterTest.shares:11 2', 'VintageTest.shares:11 3']);
      assert.equal((await resume()).exitCode, 1);
    });

    it('without a C compiler, `java` and the forks are still caught', async (t) => {
      const tools = `${host.folder}/.tools`;
      mkdirSync(tools);
      for (const name of ['sh', 'ls', 'expr', 'tr', 'uname', 'dirname', 'mvn'])
        symlinkSync(await which(name), `${tools}/${name}`);
      const bare = await startHost(t, {
        config: { plugins: [PLUGIN] },
        env: { ...env, PATH: `${jdk.bin('')}${delimiter}${tools}`, XDG_CACHE_HOME: `${host.folder}/.cache` },
      });
      const command = `java src/main/java/shop/Cart.java 0; ${mvn} -Dtest=VintageTest`;
      sample.assertAt(await bare.move('start_debugging', { command, cwd: sample.folder, timeout: 300_000 }), 'share');
      sample.assertAt(await bare.move('continue_execution', { timeout: 300_000 }), 'vintage');
      assert.equal((await bare.move('continue_execution', { timeout: 300_000 })).exitCode, 1);
    });

    it("tests in Maven's own JVM pause too", async () => {
      sample.assertAt(await run(`${mvn} -Dtest=VintageTest -DforkCount=0`, { stopOnEntry: true }), 'vintageStart');
      sample.assertAt(await resume(), 'vintage');
      assert.equal((await resume()).exitCode, 1);
    });
  });

  it(
    "Gradle's daemon keeps no hook, and does not hide the tests",
    { skip: gradleTool.skip ?? lacksJUnit },
    async (t) => {
      const gradleEnv = { ...gradleTool.env, GRADLE_USER_HOME: `${host.folder}/.gradle-home` };
      write(
        sample,
        'gradle.properties',
        lines(`org.gradle.jvmargs=${QUICK_START}`, 'org.gradle.configuration-cache=true'),
      );
      t.after(() => plainly('gradle --stop', gradleEnv));
      sample.assertAt(await run('gradle --offline test --tests JupiterTest', { env: gradleEnv }), 'jupiter');
      const printing = await host.call('evaluate_expression', { expression: 'System.out.print("é" + each)' });
      assert.equal(printing.output, 'é2');
      assert.equal((await resume()).exitCode, 1);
      await host.call('close_debug_session');

      const daemons = (): string[] =>
        readdirSync(`${gradleEnv.GRADLE_USER_HOME}/daemon`, { recursive: true, encoding: 'utf8' }).flatMap(
          (name) => /daemon-(\d+)\.out\.log$/.exec(name)?.[1] ?? [],
        );
      const [pid] = daemons();
      assert.doesNotMatch(readFileSync(`/proc/${pid}/environ`, 'utf8'), /DEBUGMCP_(JAVA|KEEP)|LD_PRELOAD/);
      assert.doesNotMatch(readFileSync(`/proc/${pid}/maps`, 'utf8'), /hook-\w+\.so|libjdwp/);

      sample.assertAt(
        await run('gradle --offline --configuration-cache test --tests VintageTest', { env: gradleEnv }),
        'vintage',
      );
      assert.equal((await resume()).exitCode, 1);
      assert.deepEqual([daemons(), existsSync(sample.path('.gradle/configuration-cache'))], [[pid], false]);
    },
  );
});
