import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter } from 'node:path';
import { after, describe, it } from 'node:test';
import { promisify } from 'node:util';
import { Sample, TestHost, type Reply } from 'debugmcp-plugin-api/testing';
import { lines, write } from '../../../test/support.ts';
import { PLUGIN } from './support.ts';
import { bothJdks, gradle, jacoco, jdk17, junit, maven, surefire, type Jdk } from './toolchains.ts';

const QUICK_START = '-XX:TieredStopAtLevel=1';
const lacksJUnit = (await junit()).skip;

async function open(jdk: Jdk, fixture: string) {
  const env = {
    ...jdk.env,
    PATH: jdk.bin('') + delimiter + process.env.PATH,
    LC_ALL: 'C.UTF-8',
    MAVEN_OPTS: QUICK_START,
  };
  const opening = TestHost.start({ config: { plugins: [PLUGIN] }, env });
  after(async () => (await opening).close());
  const host = await opening;
  const sample = new Sample(new URL(`fixtures/${fixture}`, import.meta.url), host.folder, 'my project');
  return {
    host,
    sample,
    record: (command: string, rest: object = {}): Promise<Reply> =>
      host.call('record_run', { command, cwd: sample.folder, timeout: 300_000, ...rest }),
    query: (question: object): Promise<Reply> => host.call('query_recording', question),
    plainly: async (command: string, more: object = {}): Promise<string> =>
      (
        await promisify(execFile)('sh', ['-c', command], {
          cwd: sample.folder,
          env: { ...process.env, ...env, ...more },
        })
      ).stdout,
  };
}

for (const [title, jdk] of await bothJdks()) {
  describe(`recording on ${title}`, { skip: jdk.skip }, async () => {
    if (jdk.skip) return;
    const { host, sample, record, query, plainly } = await open(jdk, 'recorded');
    await plainly(`javac -J${QUICK_START} -g -d out shop/*.java Links.java`);
    const hostile = (part: string, rest?: object) => record(`java -cp out shop.Hostile ${part}`, rest);
    const lineOf = (mark: string): number => sample.at(mark).line;

    it('follows a value through fields, arrays, collections, lambdas and threads', async () => {
      const { failure, origin, recorded } = await record('java -cp out shop.Writes');
      assert.deepEqual(
        [failure.text, failure.location.line],
        ['java.lang.IllegalStateException: no tax: 0', lineOf('fail')],
      );
      assert.equal(recorded.notRecorded, undefined);
      assert.ok((origin as Reply[]).some(({ how, line }) => how === 'mutated' && line === lineOf('holiday')));
      const changerOf = async (variable: string, callId: unknown = failure.callId): Promise<unknown> => {
        const hops = (await host.call('find_origin', { variable, callId })).origin as Reply[];
        return hops.find(({ how }) => how === 'mutated')?.line;
      };
      const [tax] = (await query({ function: 'tax' })).calls;
      assert.deepEqual(
        [await changerOf('corner'), await changerOf('size'), await changerOf('item.price', tax.id)],
        ['cell', 'remove', 'alias'].map(lineOf),
      );
      assert.match((await query({ callId: tax.id })).lines[1].code, /\* rate.*100;/s);
      assert.equal((await query({ variable: 'Writes.discount' })).writes[0].value, '0.5');
      // The second pass does not come to read the price.
      const guards = (await query(sample.at('guard'))).hits as Reply[];
      assert.deepEqual([guards[0]?.values['item.price'], guards[1]?.values], ['200', { item: 'null' }]);
      const gifts = (await query({ function: 'Writes$Gift.<init>' })).calls as Reply[];
      assert.deepEqual(
        gifts.map(({ returnValue, exception }): unknown => returnValue ?? exception),
        ['Gift{price=50}', 'IllegalArgumentException: "negative"'],
      );
      for (const mark of ['each', 'thread']) {
        const inLambda = ((await query(sample.at(mark))).hits as Reply[]).at(-1);
        assert.equal((await query({ callId: inLambda?.callId })).callers[0].line, lineOf(mark));
      }
    });

    it("shows values without running the program's code", async () => {
      assert.equal((await hostile('values')).output, 'touched 0\n');
      const shown = ((await query({ function: 'show' })).calls as Reply[]).map(({ args }): string => args.value);
      assert.deepEqual(shown.slice(0, 14), [
        '["é\\n\\""]',
        'UnmodifiableList',
        'Point[x=1, y=0.1]',
        "'c'",
        'DAYS',
        '1.50',
        '2020-01-02',
        'Optional[1]',
        'true',
        '[1, 2]',
        '"ж"',
        '{"a"="b"}',
        'IllegalStateException: "bad"',
        '{"self"=[Circular]}',
      ]);
      assert.deepEqual(shown.slice(16), [
        'b"naïve"',
        'HeapByteBuffer[pos=1 lim=3 cap=3] [1, 2]',
        '1970-01-01T00:00:01.500Z',
        'RuntimeException, caused by Error: "deep"',
      ]);
    });

    it('changes no message, stack trace, interrupt, lifetime or thread', async () => {
      assert.equal((await hostile('behaves')).output, await plainly('java -cp out shop.Hostile behaves'));
    });

    it('gives classes that the JVM verifies, for all of JUnit', { skip: lacksJUnit }, async () => {
      const command = 'java -cp out Links /usr/share/java/junit4.jar /usr/share/java/hamcrest.jar';
      const { output, recorded } = await record(command, { include: ['org', 'junit'] });
      assert.deepEqual([output, recorded.notRecorded], [await plainly(command), undefined]);
      assert.match(output, /^\{linked=\d{3}\}/);
    });

    if (title !== 'JDK 17') return;

    it('keeps threads apart', async () => {
      await hostile('threads');
      const { calls, total } = await query({ function: 'depth', count: 50 });
      assert.equal(total, 8 * 21);
      for (const { args, returnValue } of calls) assert.equal(returnValue, args.level);
    });

    it('backs off in hot code, but for a rare line, and comes back', async () => {
      const { recorded } = await hostile('hot');
      assert.equal(recorded.calls + recorded.dropped.calls, 3_000_003);
      assert.equal((await query(sample.at('rare'))).total, 1);
      assert.deepEqual((await query({ function: 'half', contains: '2999999' })).calls[0].returnValue, '-1');
    });

    it('keeps what came before a kill, and shows an endless loop', async () => {
      await hostile('killed');
      assert.equal((await query({ function: 'depth' })).total, 2);
      let run: Reply = {};
      for (let timeout = 2000; !run.hang?.repeating && timeout < 60_000; timeout *= 3)
        run = await hostile('endless', { timeout });
      assert.ok(
        (run.hang.repeating as Reply[]).some(({ line }) => line === lineOf('endless')),
        JSON.stringify(run),
      );
    });

    it('names what it cannot record in full, and takes a source file as it was saved', async () => {
      const sums = Array.from({ length: 9000 }, () => 'sum += step;');
      const text = lines(
        'public class Large {',
        '// café',
        'public static void main(String[] args) {',
        'int sum = 0, step = 1;',
        ...sums,
        'System.out.println(twice(sum));',
        '}',
        'static int twice(int n) {',
        '\treturn 2 * n;',
        '} }',
      );
      writeFileSync(sample.path('Large.java'), text.replaceAll('\n', '\r\n'), 'latin1');
      const { output, recorded } = await record('javac -encoding ISO-8859-1 -d out Large.java && java -cp out Large');
      assert.equal(output, '18000\n');
      assert.match(
        JSON.stringify(recorded.notRecorded),
        /no names.*javac -g.*Large\.main has no lines, as it is too large/,
      );
      assert.deepEqual((await query({ file: sample.path('Large.java'), line: 9008 })).hits[0].values, { arg0: '9000' });
    });
  });
}

const jdk = await jdk17();
const [gradleTool, lacksJacoco] = [await gradle(), (await jacoco()).skip];
const lacksMaven = (await maven()).skip ?? (await surefire()).skip;

describe('recording tests', { skip: jdk.skip ?? lacksJUnit }, async () => {
  if (jdk.skip) return;
  const { host, sample, record, query, plainly } = await open(jdk, 'shop');
  const assertExplained = async ({ tests }: Reply): Promise<void> => {
    assert.deepEqual([tests.passed, tests.failed.sort()], [7, ['JupiterTest.shares', 'VintageTest.shares']]);
    for (const [mark, people] of Object.entries({ Jupiter: '3', Vintage: '2' })) {
      const { failure, origin } = await query({ test: `${mark}Test.shares` });
      assert.equal(failure.location.line, sample.at(mark.toLowerCase()).line);
      assert.equal((origin as Reply[]).find(({ line }) => line === sample.at('share').line)?.values.people, people);
    }
  };

  it('under Maven, beside JaCoCo, whose data stays the same', { skip: lacksMaven ?? lacksJacoco }, async () => {
    const repository = `${host.folder}/.repository`;
    cpSync('/usr/share/maven-repo', repository, { recursive: true });
    await plainly('cd .. && jar xf /usr/share/java/org.jacoco.agent.jar jacocoagent.jar');
    const agent = `-javaagent:${host.folder}/jacocoagent.jar=destfile=target/covered,append=false,sessionid=s,includes=shop.*`;
    const command = `mvn -B --offline -Dmaven.repo.local=${repository} -DargLine=${agent} test`;
    // After the header and the session's times come each class's checksum and probes.
    const left = (): unknown => [
      readFileSync(sample.path('target/covered')).subarray(25),
      readFileSync(sample.path('target/classes/shop/Cart.class')),
      readdirSync(sample.folder, { recursive: true, encoding: 'utf8' }).sort(),
    ];
    await assertExplained(await record(command));
    const recorded = left();
    await plainly(`rm -r target; ${command}; true`);
    assert.deepEqual(recorded, left());
  });

  it('under Gradle', { skip: gradleTool.skip }, async (t) => {
    const env = { ...gradleTool.env, GRADLE_USER_HOME: `${host.folder}/.gradle-home` };
    write(sample, 'gradle.properties', `org.gradle.jvmargs=${QUICK_START}`);
    t.after(() => plainly('gradle --stop', env));
    await assertExplained(await record('gradle --offline test', { env }));
  });
});
