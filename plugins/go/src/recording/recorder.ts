import { basename, delimiter, join } from 'node:path';
import {
  buildFailure,
  DebugError,
  fileContains,
  messageOf,
  type Context,
  type EnvironmentHook,
  type PlainCommand,
  type ProgramRequest,
  type Recorder,
  type RecordRequest,
} from 'debugmcp-plugin-api';
import { GateLink, hookOf, openGate, type Arrival, type Gate } from '../command/gate.ts';
import {
  formatGoLine,
  keepsBinary,
  lastValue,
  parseGoLine,
  purposeOf,
  quoteWords,
  splitWords,
} from '../command/go-line.ts';
import { openShim } from '../command/shim.ts';
import { Twins } from '../command/twins.ts';
import { assertProgram, userFlags } from '../launch/build.ts';
import { sourcesOf } from '../launch/sources.ts';
import { planTests, testNameOf } from '../launch/tests.ts';
import type { Options } from '../options.ts';
import { isSource } from '../recognize.ts';
import { findGo } from '../toolchain.ts';
import { planRecordedBuild } from './recorded-build.ts';

export const recorder: Recorder<Options> = { prepare, command };

function refuseWindows(): void {
  if (process.platform === 'win32')
    throw new DebugError('unsupported', 'Go is not recorded on Windows', 'Use start_debugging.');
}

async function prepare(request: RecordRequest, context: Context<Options>): Promise<EnvironmentHook> {
  refuseWindows();
  const set = { DEBUGMCP_GO_RECORD: [request.deadline, request.maxBytes, request.folder].join() };
  const twins = new Twins((call) => planRecordedBuild(call, request, context), context);
  const link = new GateLink(context);

  const runGoTool = async (arrival: Arrival): Promise<void> => {
    const { path: go, argv, cwd, env } = arrival;
    const line = parseGoLine(argv.slice(1));
    const call = { go, line, cwd, env };
    const purpose = purposeOf(line);
    if (purpose === 'build') twins.noteBuild(call);
    if (purpose !== 'run') return;
    if (keepsBinary(line)) throw new Error('it keeps the binary that it runs. Leave out -o and the profiles');
    const plan = await planRecordedBuild(call, request, context);
    if (!plan) return;
    // With `-exec`, Go takes no test's result from its cache.
    const exec = quoteWords([plan.rewriter, 'exec', ...splitWords(lastValue(plan.given, 'exec') ?? '')]);
    const saved = Object.fromEntries(Object.keys(plan.env).map((name) => [name, env[name] ?? null]));
    arrival.release({
      argv: [argv[0] ?? go, ...formatGoLine({ ...line, flags: [...plan.flags, ['exec', exec]] })],
      env: { ...plan.env, DEBUGMCP_GO_RESTORE: JSON.stringify(saved) },
    });
  };

  const runProgram = async (arrival: Arrival, gate: Gate): Promise<void> => {
    const twin = await twins.of(arrival.path);
    if (twin) return arrival.release({ path: twin });
    if (await fileContains(arrival.path, ['debugmcp/recorder.'])) return;
    const folders = request.roots.map((root) => `\0${join(root, '/')}`);
    if (!(await fileContains(arrival.path, folders))) return arrival.release({ env: await link.to(gate, arrival.env) });
    throw new Error('it was built earlier, or asks for its own path. Use `go run` or `go test`');
  };

  const handle = async (arrival: Arrival, gate?: Gate): Promise<void> => {
    const name = basename(arrival.path);
    await (name === 'go' || !gate ? runGoTool(arrival) : runProgram(arrival, gate)).catch((error: unknown) =>
      context.warn(`${name} ran unrecorded, as ${messageOf(error)}`),
    );
  };
  const gate = await openGate(context, handle);
  if (gate) return hookOf(gate, set);
  const shim = await openShim(request.env, context, handle);
  return { set, prepend: shim ? [{ name: 'PATH', value: shim, separator: delimiter }] : [] };
}

async function command(request: ProgramRequest, context: Context<Options>): Promise<PlainCommand> {
  refuseWindows();
  const { program, env } = request;
  if (!program || !isSource(program))
    throw new DebugError(
      'invalid_argument',
      'Go is recorded from its source',
      'Give a file or the folder of a package.',
    );
  const testName = testNameOf(program, request.test, context.options);
  const tests = testName ? planTests(program, testName, request.args) : undefined;
  const isTest = tests !== undefined;
  const { folder, patterns } = sourcesOf(program, { withTests: isTest });
  const binary = join(await context.tempDir(), `${basename(folder) || 'main'}${isTest ? '.test' : ''}`);
  const verb = isTest ? ['test', '-c', '-vet=off'] : ['build'];
  const line = parseGoLine([...verb, '-o', binary, '-buildvcs=false', ...userFlags(context.options), ...patterns]);
  const { path: go } = await findGo(request, context);
  const call = { go, line, cwd: folder, env: { ...env, PWD: folder } };
  const plan = await planRecordedBuild(call, request.scope, context).catch((error: unknown) => {
    throw new DebugError('unsupported', `It cannot be recorded, as ${messageOf(error)}`, 'Use start_debugging.');
  });
  context.progress(`Building ${folder}`);
  const args = formatGoLine({ ...line, flags: plan?.flags ?? line.flags });
  const result = await context.run(go, args, { cwd: folder, env: { ...call.env, ...plan?.env } });
  if (result.exitCode !== 0) throw buildFailure(`The build failed, in ${folder}`, result.stderr + result.stdout);
  const complaint = /^debugmcp: (.*)/m.exec(result.stderr)?.[1];
  if (complaint) context.warn(`${basename(folder)}: ${complaint}`);
  await assertProgram(binary, { folder, isTest });
  return { argv: [binary, ...(tests?.args ?? []), ...request.args], env: { DEBUGMCP_GO_SUBTEST: tests?.subtest } };
}
