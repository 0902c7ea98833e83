import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, realpath, symlink, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import type { Context, Environment, EnvironmentHook } from 'debugmcp-plugin-api';
import { RUNTIME } from '../launch/project.ts';

/** Puts a script in the place of `java`, on the PATH and for Surefire's forks. Nothing where there is no Java. */
export async function installShim(env: Environment, context: Context): Promise<EnvironmentHook['prepend']> {
  const [onPath] = await context.which('java', env);
  const java = onPath ?? (env.JAVA_HOME && join(env.JAVA_HOME, 'bin', 'java'));
  if (!java || !existsSync(java) || process.platform === 'win32') return undefined;
  const folder = join(await context.tempDir(), 'debugmcp-java');
  const [bin, jdk, forks] = [join(folder, 'bin'), join(folder, 'jdk'), join(folder, 'surefire')];
  await mkdir(bin, { recursive: true });
  await Promise.all([
    mirrorJdk(java, jdk),
    mirrorJdk(java, forks),
    symlink(join(jdk, 'bin', 'java'), join(bin, 'java')),
    symlink(process.execPath, join(folder, 'node')),
    symlink(join(RUNTIME, 'ask.mjs'), join(folder, 'ask.mjs')),
  ]);
  // `-Djvm` would override a JDK that Maven's toolchains choose, and MAVEN_OPTS has no way to quote a space.
  const reachesForks = !existsSync(join(env.HOME ?? homedir(), '.m2', 'toolchains.xml')) && !/\s/.test(forks);
  return [
    ...(onPath ? [{ name: 'PATH', value: bin, separator: delimiter }] : []),
    ...(reachesForks ? [{ name: 'MAVEN_OPTS', value: `-Djvm=${join(forks, 'bin', 'java')}`, separator: ' ' }] : []),
  ];
}

/** Scripts find the JDK by following the links of `java`, so the shim lies among links to the rest of it. */
async function mirrorJdk(java: string, copy: string): Promise<void> {
  const home = dirname(dirname(await realpath(java)));
  await mkdir(join(copy, 'bin'), { recursive: true });
  await writeFile(join(copy, 'bin', 'java'), await readFile(join(RUNTIME, 'java-shim.sh')), { mode: 0o755 });
  if (!existsSync(join(home, 'release'))) return;
  const tools = (await readdir(join(home, 'bin'))).map((name) => join('bin', name));
  const names = [...(await readdir(home)), ...tools].filter((name) => name !== 'bin' && name !== 'bin/java');
  await Promise.all(names.map((name) => symlink(join(home, name), join(copy, name))));
}
