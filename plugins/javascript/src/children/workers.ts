import type { EventChannel, Events, Plan } from 'debugmcp-plugin-api';
import { inAscii } from '../cdp/ascii.ts';
import { Cdp, ignore } from '../cdp/cdp.ts';
import { release } from '../cdp/waiting.ts';
import { planFor } from '../engine/plan.ts';
import type { SharedSettings, Settings } from '../engine/settings.ts';
import { localFiles } from '../scripts/files.ts';
import { pathOf } from '../scripts/paths.ts';

type Offer = (child: Events['child']) => void;

/** The threads of Node's module hooks and of esbuild, which only compile the program. */
const MACHINERY = /^node:|\/node_modules\/esbuild\//;

const STAYS_ATTACHED =
  "Node does not let go of a worker when its debugger dies. If this server is killed outright, a worker's breakpoints " +
  'stay, and can freeze it. A detach is safe.';

/** The plan for a process. Its workers are offered to `offer`, or else as children of its own. */
export function planForProcess(
  cdp: Cdp,
  shared: SharedSettings,
  own: Omit<Settings, keyof SharedSettings>,
  offer?: Offer,
): { plan: Plan; emit: EventChannel['emit'] } {
  const beforeRun = async (): Promise<void> => {
    if (shared.autoAttachChildren)
      await watchWorkers(cdp, shared, offer ?? ((body) => made.emit({ event: 'child', body })));
  };
  const made = planFor(cdp, { ...shared, ...own, beforeRun });
  return made;
}

async function watchWorkers(cdp: Cdp, shared: SharedSettings, offer: Offer): Promise<void> {
  const { workerSessions } = cdp;
  cdp.on('NodeWorker.receivedMessageFromWorker', ({ sessionId, message }) =>
    workerSessions.get(sessionId)?.receive(message),
  );
  cdp.on('NodeWorker.detachedFromWorker', ({ sessionId }) => workerSessions.get(sessionId)?.close());
  cdp.on('NodeWorker.attachedToWorker', ({ sessionId, workerInfo: { title, url }, waitingForDebugger: isWaiting }) => {
    // These requests fail only if the worker has ended, which is told apart.
    const worker = new Cdp({
      send: (text) =>
        void cdp.send('NodeWorker.sendMessageToWorker', { sessionId, message: inAscii(text) }).catch(ignore),
      close() {
        workerSessions.delete(sessionId);
        cdp.send('NodeWorker.detach', { sessionId }).catch(ignore);
      },
    });
    workerSessions.set(sessionId, worker);
    if (MACHINERY.test(url)) return void (isWaiting ? release(worker) : worker.close());
    if (shared.isAttached && !cdp.guardWorkers()) shared.warn(STAYS_ATTACHED);
    const path = pathOf(url);
    const entry = shared.testFile ?? (path && (localFiles.find(path) ?? path));
    const { plan } = planFor(worker, { ...shared, isWaiting, entry, isWorker: true, stopOnEntry: false });
    offer({ name: `${title} ${path ?? ''}`.trim(), plan });
  });
  await cdp.send('NodeWorker.enable', { waitForDebuggerOnStart: true });
}
