// The watchdog's own process. It follows the descendants of what the host starts, and ends them when the host says so, or dies.
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { signal } from '../signal.ts';
import { listProcesses } from './list-processes.ts';
import { ProcessTree } from './process-tree.ts';
import type { Report, Request } from './watchdog-messages.ts';

/** A program starts most of its children early, and a listing costs a process. */
const LOOK_MS = { first: 500, last: 5000 };
const MAX_KILL_ROUNDS = 5;

const [, , , cscript = ''] = process.argv;
const ownFolder = mkdtempSync(join(tmpdir(), 'debugmcp-'));
const folders = new Set([ownFolder]);
const trees = new Map<number, ProcessTree>();
let queue: Promise<unknown> = Promise.resolve();
let timer: NodeJS.Timeout | undefined;

function report(message: Report): void {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}

/** Listings must be applied in the order that they were made. */
function enqueue(work: () => Promise<unknown>): Promise<unknown> {
  return (queue = queue.then(work).catch(() => {}));
}

async function look(also: ProcessTree[] = []): Promise<void> {
  const followed = new Set([...trees.values(), ...also]);
  const rows = await listProcesses(cscript, ownFolder);
  for (const tree of followed) tree.update(rows);
  report({ kind: 'members', rows: [...followed].flatMap(({ members }) => members) });
}

function lookAfter(wait: number): void {
  clearTimeout(timer);
  timer = setTimeout(() => {
    if (trees.size > 0) void enqueue(() => look().then(() => lookAfter(Math.min(wait * 1.5, LOOK_MS.last))));
  }, wait);
}

/** A process can start another between a listing and its own end, so this goes on until a listing shows none. */
async function kill(doomed: ProcessTree[]): Promise<void> {
  for (let round = 0; round < MAX_KILL_ROUNDS && doomed.some(({ hasEnded }) => !hasEnded); round++) {
    await look(doomed);
    for (const { pid } of doomed.flatMap(({ members }) => members)) signal(pid, 'SIGKILL');
  }
}

function handle(request: Request): void {
  if (request.kind === 'hold') {
    trees.set(request.pid, new ProcessTree(request.pid, request));
    lookAfter(LOOK_MS.first);
  } else if (request.kind === 'kill') {
    const tree = trees.get(request.pid);
    void enqueue(async () => {
      if (request.exitedAt) tree?.noteRootExit(request.exitedAt);
      const failure = await (tree && kill([tree]).then(() => undefined, String));
      report({ kind: 'killed', failure });
    });
  } else if (request.kind === 'release') trees.delete(request.pid);
  else if (request.kind === 'holdFolder') folders.add(request.path);
  else folders.delete(request.path);
}

process.stdout.on('error', () => {});
try {
  for await (const line of createInterface({ input: process.stdin })) handle(JSON.parse(line) as Request);
} catch {
  // The host died in the middle of a line.
}
await enqueue(() => kill([...trees.values()]));
// A file stays locked for a moment after its process has ended.
await Promise.allSettled([...folders].map((path) => rm(path, { recursive: true, force: true, maxRetries: 5 })));
process.exit();
