import { existsSync } from 'node:fs';
import { copyFile, mkdtemp, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { buildFailure } from './build-failure.ts';
import { digest, publish } from './cache.ts';
import type { Context } from './context.ts';

export interface CSource {
  /** The start of the built file's name. */
  name: string;
  text: string;
  /** A library by default. */
  isProgram?: boolean;
  /** They go after the source, so they may name libraries. */
  flags?: string[];
}

/**
 * Builds a small C helper once, and gives a path that LD_PRELOAD can hold. It gives nothing off Linux, or with no `cc`,
 * and rejects if the compiler fails.
 */
export async function compileC(source: CSource, context: Context): Promise<string | undefined> {
  if (process.platform !== 'linux') return undefined;
  const { name, text, isProgram, flags = [] } = source;
  const cached = join(await context.cacheDir(), `${name}-${digest(source, process.arch)}${isProgram ? '' : '.so'}`);
  const newFolder = async (): Promise<string> => mkdtemp(join(await context.tempDir(), 'c-'));
  if (!existsSync(cached)) {
    const [compiler] = await context.which('cc');
    if (!compiler) return undefined;
    const file = join(await newFolder(), `${name}.c`);
    await writeFile(file, text);
    await publish(cached, async (draft) => {
      const kind = isProgram ? [] : ['-shared', '-fPIC'];
      const { exitCode, stderr } = await context.run(compiler, [...kind, '-o', draft, file, ...flags]);
      if (exitCode !== 0) throw buildFailure(`${compiler} could not build the ${name} helper`, stderr);
    });
  }
  // LD_PRELOAD has no way to quote a space.
  if (!/[\s:]/.test(cached)) return cached;
  const copy = join(await newFolder(), basename(cached));
  await copyFile(cached, copy);
  return copy;
}
