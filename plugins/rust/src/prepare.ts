import { dirname } from 'node:path';
import { DebugError, type Context } from 'debugmcp-plugin-api';
import type { BuildRequest } from './request.ts';
import { Cargo } from './cargo/cargo.ts';
import { owningTargets, targetToRun, testTargets } from './cargo/targets.ts';
import { compileLoneFile } from './lone-file.ts';
import type { Options } from './options.ts';
import { chooseTests, type Harness } from './tests.ts';
import type { Builders } from './toolchain.ts';

type Changes = Partial<BuildRequest>;

/** Builds what the request means, and says how the request changes with that. */
export async function prepare(request: BuildRequest, toolchain: Builders, context: Context<Options>): Promise<Changes> {
  const { program, test } = request;
  const { rustc, project } = toolchain;
  if (!program) return {};
  if (!rustc) return test ? chooseTests(request, [{ executable: program }], context) : {};

  const cargo = project && new Cargo(project, request, context);
  const targets = (await cargo?.targets()) ?? [];
  const isFile = program.endsWith('.rs');
  if (!cargo && !isFile) {
    throw new DebugError(
      'invalid_argument',
      `${program} is no Rust source, Cargo project or executable`,
      'Fix `scriptPath`.',
    );
  }
  if (!cargo || (isFile && owningTargets(program, targets).length === 0)) {
    const executable = await compileLoneFile(program, rustc, request, context);
    return test ? chooseTests(request, [{ executable, root: program }], context) : { program: executable };
  }

  if (!test) {
    const [built] = await cargo.build([targetToRun(program, targets, context.options)]);
    return { program: built?.executable, env: { ...built?.env, ...request.env } };
  }
  const built = await cargo.build(testTargets(program, targets, context.options));
  const harnesses = built.map(({ executable, target, env }): Harness => {
    // Cargo runs a test in its package's folder.
    const isDefault = !context.options.cargoTarget && [dirname(program), program].includes(request.cwd);
    const cwd = isDefault ? target.folder : request.cwd;
    return { executable, root: target.root, cwd, env: { ...env, ...request.env } };
  });
  return chooseTests(request, harnesses, context);
}
