import { PassThrough, type Readable } from 'node:stream';
import { DebugError, messageOf, type Child, type Exit, type SpawnOptions } from 'debugmcp-plugin-api';
import { within } from '../common/deadline.ts';
import { kindOf } from '../common/files.ts';
import { brief } from '../common/text.ts';
import { cleanUp, type GuardedProcess, type GuardOptions } from './clean-up.ts';
import { spawnProgram, type Spawned } from './spawn.ts';

const LAST_OUTPUT_BYTES = 3000;
/** How long a descendant that escaped may hold a dead process's pipes open. */
const DRAIN_MS = 500;

/** Starts a process as the leader of its own group, under the watchdog. */
export async function startChild(
  command: string,
  args: string[],
  { cwd, env }: SpawnOptions,
  role?: GuardOptions['role'],
): Promise<Child> {
  cleanUp.prepare();
  const since = Date.now();
  try {
    const started = await spawnProgram(command, args, { cwd, env, isLeader: true });
    return supervise(started, cleanUp.guardProcess(started.pid, { since, role }));
  } catch (error) {
    const [cause, advice] = explainFailure(error as NodeJS.ErrnoException, cwd);
    throw new DebugError('launch_failed', `Could not run ${brief(command, 200)}: ${cause}`, advice);
  }
}

function explainFailure(error: NodeJS.ErrnoException, cwd: string | undefined): [cause: string, advice: string] {
  // Node reports a missing folder as if the command were missing.
  if (cwd && kindOf(cwd) !== 'folder') return [`there is no folder ${brief(cwd, 200)} to run it in`, 'Check the path.'];
  if (error.code === 'E2BIG' || (error.code === 'ENAMETOOLONG' && process.platform === 'win32')) {
    return ['its arguments or environment are too long for this system', 'Pass large input in a file or on stdin.'];
  }
  if (error.code === 'ERR_INVALID_ARG_VALUE') return [brief(messageOf(error)), 'Correct that argument or variable.'];
  return [brief(messageOf(error), 200), 'Check its path and permissions.'];
}

function supervise(child: Spawned, guarded: GuardedProcess): Child {
  let alive = true;
  let lastOutput = Buffer.alloc(0);
  // A program need not read its input.
  child.stdin.on('error', () => {});
  const stdout = keep(child.stdout);
  const stderr = keep(child.stderr);
  child.stderr.on('data', (chunk: Buffer) => {
    lastOutput = Buffer.concat([lastOutput, chunk]).subarray(-LAST_OUTPUT_BYTES);
  });

  const drained = new Promise<void>((resolve) => child.once('close', () => resolve()));
  const ended = new Promise<Exit>((resolve) => {
    child.once('exit', (exitCode, signal) => resolve(signal ? { signal } : { exitCode: exitCode ?? undefined }));
  });
  const exited = ended.then(async (exit) => {
    alive = false;
    guarded.afterExit();
    guarded.release();
    await within(DRAIN_MS, drained, () => {
      child.stdout.destroy();
      child.stderr.destroy();
    });
    return exit;
  });

  return {
    pid: child.pid,
    stdin: child.stdin,
    stdout,
    stderr,
    exited,
    lastWords: () => lastOutput.toString(),
    kill: () => {
      if (alive) guarded.kill();
      // Output that nobody read would hold the pipes open.
      for (const stream of [stdout, stderr]) stream.resume();
    },
  };
}

/** Node discards the unread output of a process that ends. This keeps it for a reader that comes later. */
function keep(pipe: Readable): Readable {
  const kept = new PassThrough({ highWaterMark: 1024 * 1024 });
  pipe.pipe(kept, { end: false });
  pipe.on('error', () => {}).once('close', () => kept.end());
  return kept;
}
