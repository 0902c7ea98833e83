import assert from 'node:assert/strict';
import { cpSync, existsSync } from 'node:fs';
import { describe, it } from 'node:test';
import { byName, lines, where, write } from '../../../test/support.ts';
import { openTour } from './support.ts';
import { gradle, jdk17, junit, maven } from './toolchains.ts';

const [jdk, mavenTool, gradleTool, junitJars] = [await jdk17(), await maven(), await gradle(), await junit()];

const LIBRARY = lines(
  'package lib;',
  'public class Rates {',
  '    public static int vat(int net) {',
  '        return net / 5;',
  '    }',
  '}',
);
const MAIN = lines(
  'package app;',
  'public class Main {',
  '    public static void main(String[] args) throws Exception {',
  '        String greeting = new String(Main.class.getResourceAsStream("/greeting.txt").readAllBytes());',
  '        System.out.println(greeting + lib.Rates.vat(50));',
  '    }',
  '}',
);
const TEST = lines(
  'package app;',
  'class RatesTest {',
  '    @org.junit.jupiter.api.Test void vat() {',
  '        int vat = lib.Rates.vat(10);',
  '        org.junit.jupiter.api.Assertions.assertEquals(3, vat);',
  '    }',
  '}',
);

describe('projects', { skip: jdk.skip }, async () => {
  const { host, sample, path } = await openTour(jdk);

  /** Two modules, of which the program's needs the other, and a resource. */
  async function debugModules(root: string, env: object): Promise<void> {
    const library = write(sample, `${root}/lib/src/main/java/lib/Rates.java`, LIBRARY);
    const scriptPath = write(sample, `${root}/app/src/main/java/app/Main.java`, MAIN);
    write(sample, `${root}/app/src/main/resources/greeting.txt`, 'vat ');
    await host.move('start_debugging', { scriptPath, env, breakpoints: [{ line: 5 }] });
    const inside = await host.move('step_into');
    assert.deepEqual([inside.location.file, byName(inside.locals)], [library, { net: '50' }]);
    assert.equal((await host.move('continue_execution')).output, 'vat 10\n');

    const firstCommand = async () =>
      (await host.call('start_debugging', { scriptPath, env, dryRunSpawn: true })).data.argv[0];
    assert.equal(await firstCommand(), jdk.bin('java'));
    write(sample, `${root}/lib/src/main/java/lib/Rates.java`, LIBRARY.replace('5', '4'));
    assert.match(await firstCommand(), /(mvn|gradle)$/);
  }

  it(
    "Maven builds a module with those that it needs, and its tests run on the project's JUnit",
    { skip: mavenTool.skip ?? junitJars.skip },
    async () => {
      // Debian's repository serves offline, and has one version of each plugin.
      cpSync('/usr/share/maven-repo', path('repository'), { recursive: true });
      write(sample, 'maven/.mvn/maven.config', '--offline -Dmaven.repo.local=../repository');
      const id = (name: string) => `<groupId>shop</groupId><artifactId>${name}</artifactId><version>1</version>`;
      const pom = (body: string) => `<project><modelVersion>4.0.0</modelVersion>${body}</project>`;
      const plugins = Object.entries({ compiler: '3.10.1', resources: '3.3.0', dependency: '3.5.0' })
        .map(
          ([name, version]) =>
            `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`,
        )
        .join('');
      const properties = '<properties><maven.compiler.release>17</maven.compiler.release></properties>';
      const modules = '<packaging>pom</packaging><modules><module>app</module><module>lib</module></modules>';
      const jupiter =
        '<groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-engine</artifactId><version>debian</version><scope>test</scope>';
      const needs = `<dependencies><dependency>${id('lib')}</dependency><dependency>${jupiter}</dependency></dependencies>`;
      write(
        sample,
        'maven/pom.xml',
        pom(`${id('all')}${modules}${properties}<build><plugins>${plugins}</plugins></build>`),
      );
      write(sample, 'maven/lib/pom.xml', pom(`<parent>${id('all')}</parent>${id('lib')}`));
      write(sample, 'maven/app/pom.xml', pom(`<parent>${id('all')}</parent>${id('app')}${needs}`));
      const env = { MAVEN_OPTS: '-XX:TieredStopAtLevel=1' };
      await debugModules('maven', env);
      assert.ok(existsSync(path('maven/app/target/classes/app/Main.class')));

      const stop = await host.move('start_debugging', {
        scriptPath: write(sample, 'maven/app/src/test/java/app/RatesTest.java', TEST),
        test: 'vat',
        env,
      });
      assert.deepEqual([where(stop), byName(stop.locals).vat], ['RatesTest.vat:5', '2']);
    },
  );

  it('Gradle builds a module with those that it needs', { skip: gradleTool.skip }, async () => {
    write(sample, 'gradle/gradle.properties', 'org.gradle.jvmargs=-XX:TieredStopAtLevel=1');
    write(sample, 'gradle/settings.gradle', "include 'app', 'lib'");
    write(sample, 'gradle/lib/build.gradle', "plugins { id 'java-library' }");
    write(
      sample,
      'gradle/app/build.gradle',
      lines("plugins { id 'java' }", "dependencies { implementation project(':lib') }"),
    );
    await debugModules('gradle', { ...gradleTool.env, GRADLE_USER_HOME: `${host.folder}/gradle-home` });
  });

  it('a class path takes the place of the build tool, as its failure says', { skip: mavenTool.skip }, async () => {
    write(sample, 'broken/pom.xml', '<project>');
    const program = 'class A { public static void main(String[] args) { System.out.print(1); } }';
    const scriptPath = write(sample, 'broken/src/main/java/A.java', program);
    const error = await host.refuse('start_debugging', { scriptPath }, 'launch_failed');
    assert.match(error, /^Maven failed.*give classpath/s);
    assert.ok(!error.includes('\x1b'));
    const end = await host.move('start_debugging', { scriptPath, adapterLaunchConfig: { classpath: ['.'] } });
    assert.equal(end.output, '1');
  });

  it('a missing build tool is named, with the way around it', async () => {
    write(sample, 'bare/pom.xml', '<project/>');
    const args = { scriptPath: write(sample, 'bare/src/main/java/app/Main.java', MAIN), env: { PATH: sample.folder } };
    assert.match(
      await host.refuse('start_debugging', args, 'missing_toolchain'),
      /^Maven, which builds .* mainClass and classpath/,
    );
  });
});
