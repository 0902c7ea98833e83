import { existsSync, readdirSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { DebugError, digest, publish, type Context, type Recorder } from 'debugmcp-plugin-api';
import type { Options } from '../options.ts';
import { runtimeText } from '../runtime.ts';
import { chooseInterpreter, withUtf8Streams } from '../toolchain/interpreters.ts';

const PACKAGE = '_debugmcp_recorder';

export const recorder: Recorder<Options> = {
  /** The settings are written into the hook, so that PYTHONPATH is all that a child process needs. */
  async prepare({ folder, roots, include, exclude, maxBytes }, context) {
    const hook = join(await context.tempDir(), 'python-recorder');
    const settings = { library: await installLibrary(context), hook, folder, roots, include, exclude, maxBytes };
    // This JSON is also a Python literal, as it has only texts and numbers.
    const source = runtimeText('recorder/sitecustomize').replace('= {}', () => `= ${JSON.stringify(settings)}`);
    await mkdir(hook, { recursive: true });
    await writeFile(join(hook, 'sitecustomize.py'), `# coding: utf-8\n${source}`);
    return { prepend: [{ name: 'PYTHONPATH', value: hook, separator: delimiter }] };
  },

  async command({ args, test, ...target }, context) {
    const { executable } = await chooseInterpreter({ ...target, mode: 'launch' }, context);
    const { program } = target;
    const env = withUtf8Streams(target.env);
    const { module, testRunner = 'any', pythonArgs = [] } = context.options;
    if (program && test !== undefined) {
      const runner = join(await installLibrary(context), PACKAGE, 'run_tests.py');
      return { argv: [executable, ...pythonArgs, runner, testRunner, program, test, ...args], env };
    }
    if (module) return { argv: [executable, ...pythonArgs, '-m', module, ...args], env };
    if (program) return { argv: [executable, ...pythonArgs, program, ...args], env };
    throw new DebugError(
      'invalid_argument',
      'Nothing says what to run',
      'Give `scriptPath` or `adapterLaunchConfig.module`.',
    );
  },
};

/** A copy in the cache, where Python may keep its compiled form. Returns the folder to import it from. */
async function installLibrary(context: Context): Promise<string> {
  const own = readdirSync(new URL('../runtime/recorder', import.meta.url)).filter((name) => name.endsWith('.py'));
  const files = own.map((name) => [name, runtimeText(`recorder/${name.slice(0, -3)}`)] as const);
  files.push(['run_tests.py', runtimeText('boot/run_tests')]);
  const library = join(await context.cacheDir(), `recorder-${digest(files)}`);
  if (existsSync(library)) return library;
  await publish(library, async (draft) => {
    await mkdir(join(draft, PACKAGE), { recursive: true });
    await Promise.all(files.map(([name, text]) => writeFile(join(draft, PACKAGE, name), text)));
  });
  return library;
}
