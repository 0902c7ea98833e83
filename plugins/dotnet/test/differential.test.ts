import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { differential } from 'debugmcp-plugin-api/testing';
import { dotnetSdk } from './toolchains.ts';

const { skip, env, dotnet } = await dotnetSdk();

differential(
  {
    plugin: new URL('..', import.meta.url),
    sample: new URL('fixtures/differential', import.meta.url),
    programs: ['Program.cs'],
    async plain({ folder, env: given }) {
      await promisify(execFile)(dotnet, ['build', '--disable-build-servers'], { cwd: folder, env: given });
      return { command: dotnet, args: ['bin/Debug/Plain.dll'] };
    },
  },
  { title: '.NET 10', skip, env },
);
