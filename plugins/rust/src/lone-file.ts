import { readFileSync } from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import { cachedBuild, compile, inputsOf } from 'debugmcp-native';
import type { Context } from 'debugmcp-plugin-api';
import type { BuildRequest } from './request.ts';
import type { Options } from './options.ts';

/** Compiles a file that belongs to no Cargo project, outside the user's tree. Returns the executable. */
export async function compileLoneFile(
  source: string,
  rustc: string,
  { env, test }: BuildRequest,
  context: Context<Options>,
): Promise<string> {
  const { compilerFlags = [] } = context.options;
  const run = (args: string[]): Promise<string> => compile(rustc, args, { cwd: dirname(source), env }, context);
  const crate = parse(source).name.replaceAll(/\W/g, '_');
  const name = `${crate}${process.platform === 'win32' ? '.exe' : ''}`;
  const has = (flag: string): boolean => compilerFlags.some((given) => given.startsWith(flag));
  const flags = ['-g', ...(has('--edition') ? [] : ['--edition=2021']), ...(test ? ['--test'] : []), ...compilerFlags];

  const folder = await cachedBuild(
    {
      // rustup chooses a compiler for each folder, so its own file says nothing.
      key: [rustc, await run(['-vV']), source, flags],
      async build(into) {
        context.progress(`Compiling ${basename(source)}`);
        await run([source, '--crate-name', crate, '--emit=link,dep-info', '--out-dir', into, ...flags]);
        const depfile = readFileSync(join(into, `${crate}.d`), 'utf8');
        // A flag can bring in libraries, and on macOS the debug information stays in the build's folder.
        const isCertain =
          compilerFlags.length === 0 && !depfile.includes('# env-dep:') && process.platform !== 'darwin';
        return isCertain ? inputsOf(depfile, dirname(source)) : undefined;
      },
    },
    context,
  );
  return join(folder, name);
}
