import { readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { upwardsFrom } from 'debugmcp-plugin-api';
import { filesUnder } from '../sources/tree.ts';
import type { LauncherChanges } from './hook.ts';
import type { Invocation } from './invocation.ts';

export interface Role {
  name: string;
  /** A `tool` runs none of the user's code. Nor does a `daemon`, which also outlives the command. */
  kind: 'program' | 'tool' | 'daemon';
  /** What a tool needs to pass the hook on. */
  changes?: LauncherChanges;
}

const MAVEN =
  /^(org\.codehaus\.plexus\.classworlds\.launcher\.Launcher|org\.apache\.maven\.wrapper\.MavenWrapperMain)$/;
const GRADLE = /^(org\.gradle\.(launcher\.GradleMain|wrapper\.GradleWrapperMain)|gradle-[\w.-]*\.jar)$/;
const DAEMONS = /^org\.(gradle\..*\.GradleDaemon|jetbrains\.kotlin\.daemon\.KotlinCompileDaemon)$/;

/** Settings and goals with which Maven runs the project's classes in its own JVM. */
const IN_PROCESS_SETTING =
  /(forkCount|fork\.count)\s*[=>]\s*(0(?![.\d])|\$\{)|forkMode\s*[=>]\s*(never|none)|<goal>java</;
const IN_PROCESS_GOAL = /(^exec|exec-maven-plugin.*):java\b|(jetty|tomcat\d*|spring-boot)[^\s=]*:run/;

/** That cache can hold a test's whole environment: an old entry would hide the tests, and a new one would keep our hook. */
const CACHE_PROPERTIES = ['configuration-cache', 'unsafe.configuration-cache', 'unsafe.isolated-projects'];
const NO_CONFIGURATION_CACHE = {
  add: CACHE_PROPERTIES.map((name) => `-Dorg.gradle.${name}=false`),
  remove: ['--configuration-cache', ...CACHE_PROPERTIES.map((name) => `-Dorg.gradle.${name}=true`)],
};

export async function roleOf(invocation: Invocation, cwd: string): Promise<Role> {
  const { main, programArgs } = invocation;
  if (MAVEN.test(main)) return { name: 'Maven', kind: (await runsProjectItself(invocation, cwd)) ? 'program' : 'tool' };
  if (GRADLE.test(main)) return { name: 'Gradle', kind: 'tool', changes: NO_CONFIGURATION_CACHE };
  if (DAEMONS.test(main)) return { name: main.replace(/.*\./, ''), kind: 'daemon' };
  if (main.endsWith('.GradleWorkerMain')) {
    const name = programArgs.join(' ').replace(/'| \d+/g, '');
    return { name, kind: name.includes('Daemon') ? 'daemon' : 'program' };
  }
  const isSurefire = /^surefirebooter|\.surefire\.booter\.ForkedBooter$/.test(main);
  return { name: isSurefire ? 'Surefire' : main, kind: 'program' };
}

/** A JVM takes the debug agent only as it starts, so this has to be told from the line and the POMs. */
async function runsProjectItself({ vmArgs, programArgs }: Invocation, cwd: string): Promise<boolean> {
  if (programArgs.some((word) => IN_PROCESS_GOAL.test(word))) return true;
  const fileOption = programArgs.findIndex((word) => word === '-f' || word === '--file');
  const named = fileOption < 0 ? [] : [resolve(cwd, programArgs[fileOption + 1] ?? '')];
  const folder = named.map((path) => (path.endsWith('.xml') ? dirname(path) : path))[0] ?? cwd;
  const files = [
    ...named,
    ...upwardsFrom(folder).flatMap((each) => [join(each, 'pom.xml'), join(each, '.mvn', 'maven.config')]),
    ...(await filesUnder([folder], (name) => name === 'pom.xml')),
  ];
  const texts = await Promise.all(files.map((file) => readFile(file, 'utf8').catch(() => '')));
  return [...vmArgs, ...programArgs, ...texts].some((text) => IN_PROCESS_SETTING.test(text));
}
