import { DebugError } from 'debugmcp-plugin-api';
import { requireListed } from '../safety/attach-hosts.ts';
import type { AttachSpec } from '../session/start-spec.ts';
import { ATTACH_TIMEOUT_MS, attachOptions, START_WAIT_MS, type AttachArguments } from './arguments.ts';
import { withConfiguration } from './launch-json.ts';
import { localFolder, resolveMappings, withBreakpoints, type StartPlan } from './plan.ts';
import { runOptionsReader } from './run-options.ts';
import { findTarget, type StartContext, type StartTarget } from './target.ts';

const readRunOptions = runOptionsReader(attachOptions);

export async function planAttach(
  asked: AttachArguments,
  context: StartContext,
  chosen?: StartTarget,
): Promise<StartPlan<AttachSpec>> {
  const { catalog, policy } = context;
  const { args: given, notes } = await withConfiguration(asked, 'attach', catalog);
  const file = given.breakpoints?.find((breakpoint) => breakpoint.file)?.file;
  const target = chosen ?? (await findTarget({ ...given, file }, context));
  const { manifest } = target.language;
  if (!manifest.attach) {
    throw new DebugError('unsupported', `The ${manifest.language} plugin cannot attach`, 'Use start_debugging.');
  }
  const {
    common,
    languages: [language = target.language],
    warnings,
    code,
  } = readRunOptions([target.language], { adapterConfig: given.adapterConfig }, catalog.config);
  const all = { ...common, ...given, ...(given.url && addressOf(given.url)) };
  const { host = '127.0.0.1', port, url, processId, justMyCode = true, ...rest } = all;
  if (port && processId) throw new DebugError('invalid_argument', 'Give `port` or `processId`, not both.');
  requireListed(host, policy.attachHosts);
  if (processId) requireOtherProcess(processId);
  else if (!port && Object.keys(language.options).length === 0) {
    throw new DebugError(
      'invalid_argument',
      ['Nothing says what to attach to.', ...warnings].join(' '),
      'Give `port` or `processId`.',
    );
  }

  const { workspaceRoot: cwd, executablePath } = target.setup;
  const stopOnEntry = rest.stopOnEntry ?? !given.breakpoints?.length;
  const sourcePaths = (rest.sourcePaths ?? []).map((path) => localFolder(path, cwd));
  const mappings = resolveMappings(rest.pathMappings, cwd);
  const spec: AttachSpec = {
    mode: 'attach',
    language,
    target: { mode: 'attach', cwd, env: process.env, executablePath, processId },
    request: { host, port, url, processId, justMyCode, stopOnEntry, sourcePaths, pathMappings: mappings },
    allowedHosts: policy.attachHosts,
    timeout: (given.timeout || ATTACH_TIMEOUT_MS) + (given.verifyTimeout ?? 0),
    breakOnExceptions: given.breakOnExceptions ?? 'none',
    bases: [cwd, ...mappings.map(({ localRoot }) => localRoot), ...sourcePaths],
  };
  const wait = { timeout: stopOnEntry || given.breakpoints?.length ? START_WAIT_MS : 0, detail: given.detail };
  const plan = { ...target, spec, code, warnings: [...notes, ...warnings], wait };
  return withBreakpoints(plan, given.breakpoints);
}

function addressOf(url: string): { host: string; port: number } {
  const { hostname, port } = URL.canParse(url) ? new URL(url) : { hostname: '', port: '' };
  if (hostname && port) return { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port) };
  throw new DebugError('invalid_argument', '`url` must have a host and a port, as in ws://127.0.0.1:9229/id.');
}

function requireOtherProcess(pid: number): void {
  if (pid === process.pid) {
    throw new DebugError(
      'invalid_argument',
      `Process ${pid} is this server, which a pause would freeze`,
      'Name another.',
    );
  }
  try {
    process.kill(pid, 0);
  } catch (error) {
    const isForeign = (error as NodeJS.ErrnoException).code === 'EPERM';
    const [cause, advice] = isForeign
      ? ['belongs to another user', 'Run debugmcp as that user.']
      : ['does not exist', 'Check the id.'];
    throw new DebugError('attach_failed', `Process ${pid} ${cause}`, advice);
  }
}
