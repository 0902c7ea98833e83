// The SDK comes with no C# source to speak of, so these are the plugin's own: its rewriter, and the recorder's previews.
import { execFile } from 'node:child_process';
import { cp, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Site, Sweep } from '../../../../test/sweep/sweep.ts';
import { dotnetSdk } from '../toolchains.ts';

export const goal = 0.95;
export const env = async () => (await dotnetSdk()).env;

/** An operand that the statement tests first. A name or a form that is not known is the debugger's failure. */
export const isProgramsOwn = (error: string): boolean =>
  /^(Cannot read \w+ of null|The index -?\d+ is out of range)/.test(error) ||
  /^threw [\w.]+\.(NullReference|Argument\w*|InvalidCast|InvalidOperation|IndexOutOfRange|KeyNotFound)Exception/.test(
    error,
  );

const running =
  (part: string) =>
  async (parent: string): Promise<Sweep> => {
    const folder = join(await realpath(parent), 'swept');
    const copy = (from: string, to: string): Promise<void> =>
      cp(new URL(from, import.meta.url), join(folder, to), {
        recursive: true,
        filter: (path) => !/rewriter.(Program\.cs|Rewriter\.csproj|bin|obj)$/.test(path),
      });
    await copy('project', '');
    await copy('../../rewriter', 'rewriter');
    await copy('../../runtime/Values', 'previews');
    const options = { cwd: folder, env: { ...process.env, ...(await env()) }, maxBuffer: 1 << 26 };
    const dotnet = (...args: string[]) => promisify(execFile)('dotnet', args, options);
    await dotnet('build', '--disable-build-servers', '-maxCpuCount:1');
    const scriptPath = join(folder, 'bin/Debug/Swept.dll');
    const sites = JSON.parse((await dotnet(scriptPath, 'sites', scriptPath, join(folder, part))).stdout) as Site[];
    return { launch: { scriptPath, args: [part, folder] }, sites, isProgramsOwn };
  };

export const programs = { rewriter: running('rewriter'), previews: running('previews') };
