import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Declaration } from 'debugmcp-plugin-api/testing';

export const declaration: Declaration = {
  plugin: new URL('..', import.meta.url),
  sample: new URL('fixtures/kit', import.meta.url),
  program: 'Main.java',
  cannot: ['attachByPid', 'memory', 'disassembly', 'instructionSteps', 'rawCommand'],
  names: { watched: 'passes' },
  expected: { endless: 'forever()' },
  test: { program: 'MainTest.java', name: 'adds' },
  command: 'LC_ALL=C.UTF-8 java Main.java',
  interactive: true,
  hasCommonPreviews: true,
  async target({ port, folder, env: { JAVA_HOME } }) {
    const tool = (name: string) => (JAVA_HOME ? join(JAVA_HOME, 'bin', name) : name);
    const env = { LC_ALL: 'C.UTF-8' };
    const options = { cwd: folder, env: { ...process.env, ...env } };
    if (!existsSync(join(folder, 'classes'))) {
      await promisify(execFile)(tool('javac'), ['-g', '-d', 'classes', 'Main.java'], options);
    }
    const agent = `-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:${port}`;
    return { command: tool('java'), args: [agent, '-cp', 'classes', 'Main', 'spin'], env };
  },
};
