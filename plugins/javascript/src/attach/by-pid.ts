import { setTimeout } from 'node:timers/promises';
import { DebugError, type Context } from 'debugmcp-plugin-api';
import { ignore } from '../cdp/cdp.ts';
import { findTargetPath, type Address } from '../cdp/connect.ts';
import { describeProcess, listeningAddresses, type ProcessFacts } from './process-facts.ts';

export interface Inspector {
  address: Address;
  path: string;
  /** Our signal has just opened it. */
  isNew?: boolean;
}

const DEFAULT_PORT = 9229;
const PROBE_MS = 1500;
const OPEN_MS = 3000;
const POLL_MS = 20;

/**
 * Finds the inspector of a process, and has Node open one if there is none. Only ports that the process owns are
 * tried, and its other ports, which serve its own clients, only as a last resort.
 */
export async function inspectorOf(pid: number, context: Context): Promise<Inspector> {
  const { isNode, flags } = await describeLiving(pid, context);
  const before = await listeningAddresses(pid, context);
  const named = [...flags.matchAll(/--(?:inspect(?:-brk|-wait|-port)?|debug-port)[= ](?:\S*:)?(\d+)\b/g)].map(
    ([, port]) => Number(port),
  );
  const likely = before.filter(({ port }) => named.includes(0) || [DEFAULT_PORT, ...named].includes(port));
  const open = await probe(likely, context);
  if (open) return open;
  // To most other programs the signal is fatal.
  if (!isNode)
    throw new DebugError(
      'invalid_argument',
      `Process ${pid} is not Node.js, or is not ready for a debugger`,
      'Check `processId`.',
    );

  (process as unknown as { _debugProcess(pid: number): void })._debugProcess(pid);
  const opened = await probe(await newAddresses(pid, before, context), context);
  if (opened) return { ...opened, isNew: true };
  const others = before.filter((each) => !likely.includes(each));
  const found = await probe(others, context);
  if (found) return found;
  const port = named.at(-1) ?? DEFAULT_PORT;
  throw new DebugError(
    'attach_failed',
    `It opened no inspector when signalled. Another process may have its port, ${port}`,
    'Free that port, or start the target with --inspect and another.',
  );
}

async function describeLiving(pid: number, context: Context): Promise<ProcessFacts> {
  const facts = await describeProcess(pid, context);
  if (facts) return facts;
  throw new DebugError('attach_failed', 'It has ended', 'Check `processId`.');
}

/** The system has no event for a new port. */
async function newAddresses(pid: number, before: Address[], context: Context): Promise<Address[]> {
  for (const deadline = Date.now() + OPEN_MS; Date.now() < deadline;) {
    await setTimeout(POLL_MS, undefined, { signal: context.signal });
    const added = (await listeningAddresses(pid, context)).filter(({ port }) =>
      before.every((each) => each.port !== port),
    );
    if (added.length > 0) return added;
    await describeLiving(pid, context);
  }
  return [];
}

function probe(addresses: Address[], context: Context): Promise<Inspector | undefined> {
  const answers = addresses.map(async (address) => ({ address, path: await findTargetPath(context, address) }));
  return Promise.race([Promise.any(answers).catch(ignore), setTimeout(PROBE_MS, undefined, { ref: false })]);
}
