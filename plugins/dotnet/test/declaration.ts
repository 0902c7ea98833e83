import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Declaration } from 'debugmcp-plugin-api/testing';

export const declaration: Declaration = {
  plugin: new URL('..', import.meta.url),
  sample: new URL('fixtures/kit', import.meta.url),
  program: 'Program.cs',
  command: 'dotnet run --disable-build-servers --',
  interactive: true,
  hasCommonPreviews: true,
  names: { add: 'Add' },
  expected: { endless: 'Endless()' },
  cannot: ['attachByPort', 'tests', 'watchpoints', 'memory', 'disassembly', 'instructionSteps', 'rawCommand'],
  async target({ folder, env }) {
    const assembly = join(folder, 'bin/Debug/Kit.dll');
    // An earlier check has usually had it built.
    if (!existsSync(assembly))
      await promisify(execFile)('dotnet', ['build', '--disable-build-servers'], { cwd: folder, env });
    // The runtime's pipes outlive a target that is killed, so they go where the kit cleans up.
    return { command: 'dotnet', args: [assembly, 'spin'], env: { TMPDIR: join(folder, 'obj') } };
  },
};
