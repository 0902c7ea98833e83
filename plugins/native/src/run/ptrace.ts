import { DebugError, messageOf, procPath } from 'debugmcp-plugin-api';
import { readText } from '../files.ts';

const REFUSED = /not permitted|ptrace|already (being )?(traced|debugged)|not allowed/i;
/** LLDB says this of a refusal, and also when its helper has died. */
const CUT_OFF = /lost connection|exited during/i;
const LIKELY: Refusal =
  process.platform === 'darwin'
    ? {
        cause: 'the target may not be debugged',
        advice: 'Run DevToolsSecurity -enable, and sign the target with the get-task-allow entitlement.',
      }
    : {
        cause: 'the server lacks the capability',
        advice: 'In a container, add SYS_PTRACE (docker run --cap-add=SYS_PTRACE).',
      };

interface Refusal {
  cause: string;
  advice: string;
}

/** The system gives one error for every reason to refuse a debugger. This finds which it is. */
export function explainRefusal(pid: number, error: unknown): unknown {
  const message = messageOf(error);
  if (!REFUSED.test(message) && !CUT_OFF.test(message)) return error;
  const found = refusalOf(pid, readText);
  if (found) return new DebugError('attach_failed', `The system refused ptrace: ${found.cause}`, found.advice);
  const verdict = REFUSED.test(message) ? 'The system refused ptrace:' : `${message}. If ptrace was refused,`;
  return new DebugError('attach_failed', `${verdict} ${LIKELY.cause}`, LIKELY.advice);
}

/** Nothing, if the system shows no cause. */
export function refusalOf(
  pid: number,
  read: (path: string) => string | undefined,
  uid = process.getuid?.(),
): Refusal | undefined {
  const status = read(procPath(pid, 'status')) ?? '';
  const numberAt = (field: string): number => Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(status)?.[1]);
  const scope = Number(read('/proc/sys/kernel/yama/ptrace_scope') ?? 0);
  const tracer = numberAt('TracerPid');
  if (tracer > 0) return { cause: `process ${tracer} is debugging it already`, advice: 'Detach that first.' };
  if (scope === 3)
    return {
      cause: 'kernel.yama.ptrace_scope is 3, which forbids attaching until the next boot',
      advice: 'Use start_debugging.',
    };
  if (uid !== 0 && status && numberAt('Uid') !== uid) {
    return { cause: `it belongs to user ${numberAt('Uid')}`, advice: 'Run the server as that user, or as root.' };
  }
  if (uid !== 0 && scope > 0) {
    return {
      cause: `kernel.yama.ptrace_scope is ${scope}`,
      advice: 'Run: sudo sysctl kernel.yama.ptrace_scope=0, or use start_debugging.',
    };
  }
  return undefined;
}
