import { DebugError, type Child, type Context, type LaunchRequest, type Plan } from 'debugmcp-plugin-api';
import { findFunction } from '../breakpoints/function-names.ts';
import { startHeadless } from '../delve/headless.ts';
import { Engine, type Setting } from '../engine/engine.ts';
import type { Options } from '../options.ts';
import { CompiledRules } from '../rewriting/compiled-rules.ts';
import type { GoToolchain } from '../toolchain.ts';
import { build } from './build.ts';
import { openCore } from './core.ts';
import { sourcesOf } from './sources.ts';
import { planTests, testNameOf } from './tests.ts';

export async function launch(request: LaunchRequest, toolchain: GoToolchain, context: Context<Options>): Promise<Plan> {
  const { program, cwd, env } = request;
  const { go, dlv } = toolchain;
  if (!program || !dlv) throw new DebugError('invalid_argument', 'Nothing says what to run', 'Give `scriptPath`.');
  const { coreFile } = context.options;
  if (coreFile) return openCore({ program, coreFile, cwd, dlv }, context);

  const testName = testNameOf(program, request.test, context.options);
  if (testName && !go)
    throw new DebugError('invalid_argument', '`test` needs source', 'Give a _test.go file or its folder.');
  const tests = testName ? planTests(program, testName, request.args) : undefined;
  const isTest = tests !== undefined;
  const rules = new CompiledRules(context);
  const { breakpoints } = request;
  const binary = go
    ? await build({ go, env, isTest, breakpoints, rules, ...sourcesOf(program, { withTests: isTest }) }, context)
    : program;

  const args = [...(tests?.args ?? []), ...request.args];
  const withBoard = rules.all.length > 0 ? { ...env, DEBUGMCP_GO_RULES: await context.tempDir() } : env;
  const { delve, child } = await startHeadless(dlv, ['exec', binary, '--', ...args], { cwd, env: withBoard }, context);
  const { Pid: pid } = await delve.call('ProcessPid', {});
  const setting: Setting = {
    dlv,
    binary,
    local: { pid, child },
    rules: rules.all,
    traps: tests?.traps,
    async begin({ stops, control, packages }) {
      if (request.stopOnEntry)
        await stops.stopAtEntry(await findFunction(tests?.entry ?? 'main.main', delve, packages));
      control.continue();
    },
    async afterExit() {
      endGroup(pid);
      // Delve shares the program's pipes, so all of the output is here only once it has gone too.
      delve.close();
      await child.exited;
      const error = tests?.verdict();
      if (error) engine.events.emit({ event: 'failed', body: { error } });
    },
  };
  const engine = await Engine.open(delve, setting, context);
  engine.events.emit({ event: 'process', body: { name: binary, systemProcessId: pid } });
  forwardOutput(child, engine);
  if (!request.interactive) child.stdin.end(request.stdin);
  return { ...engine.plan, stdin: request.interactive ? child.stdin : undefined };
}

function forwardOutput(child: Child, { events }: Engine): void {
  for (const category of ['stdout', 'stderr'] as const) {
    child[category]
      .setEncoding('utf8')
      .on('data', (output: string) => events.emit({ event: 'output', body: { category, output } }));
  }
}

/** Delve makes the program the leader of a group, where its children would outlive it. */
function endGroup(leader: number): void {
  try {
    if (process.platform !== 'win32' && leader > 1) process.kill(-leader, 'SIGKILL');
  } catch {
    // It left none.
  }
}
