// A worker that carries the inspector's protocol between one thread and the server's socket. Node's own way opens a
// port, and writes banners to stderr that nothing can take out of a file or a pipeline.
import { Session } from 'node:inspector';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { workerData } from 'node:worker_threads';
import { inAscii } from '../cdp/ascii.ts';
import { GATE, LINK, type RelayData } from './command-config.ts';

interface Request {
  id: number;
  method: string;
  params?: object;
}

/** The way to one thread's inspector. */
interface Target {
  send(request: Request): void;
  release(): void;
}

const RUN = 'Runtime.runIfWaitingForDebugger';
const { socket: path, greeting, gate, link } = workerData as RelayData;
const session = new Session();
let target: Target | undefined;
let hasLeft = false;

process.on('exit', () => setGate(GATE.open));
const socket = connect(path).on('error', leave).on('close', leave);
session.connectToMainThread();
Atomics.store(link, 0, LINK.open);
process.on('uncaughtException', leave);
setGate(GATE.connected);
const { waitAsync } = Atomics as unknown as {
  waitAsync: (...args: [Int32Array, number, number]) => { value: unknown };
};
void Promise.resolve(waitAsync(link, 0, LINK.open).value).then(leave);
if (greeting.threadId === 0) serve(mainThread());
else findWorker(serve);

function serve(found: Target): void {
  target = found;
  write(JSON.stringify(greeting));
  createInterface({ input: socket }).on('line', (line) => {
    if (hasLeft) return;
    const request = JSON.parse(line) as Request;
    // The thread waits at the gate, which Node knows nothing of.
    if (request.method === 'NodeRuntime.enable' && gate[0] !== GATE.open) {
      write(JSON.stringify({ method: 'NodeRuntime.waitingForDebugger' }));
    }
    if (request.method !== RUN) return found.send(request);
    write(JSON.stringify({ id: request.id, result: {} }));
    setGate(GATE.open);
  });
}

function mainThread(): Target {
  session.on('inspectorNotification', (message) => write(JSON.stringify(message)));
  return {
    send: ({ id, method, params }) =>
      session.post(method, params, (error, result) => {
        const message = error?.message.replace(/^Inspector error -?\d+: /, '');
        if (!hasLeft) write(JSON.stringify(error ? { id, error: { message } } : { id, result }));
      }),
    release() {},
  };
}

/** Only the main thread's inspector leads to a worker's. */
function findWorker(onFound: (target: Target) => void): void {
  let own: string | undefined;
  session.on('NodeWorker.receivedMessageFromWorker', ({ params }) => {
    if (params.sessionId === own) write(params.message);
  });
  session.on('NodeWorker.attachedToWorker', ({ params: { sessionId, workerInfo } }) => {
    const detach = (): void => session.post('NodeWorker.detach', { sessionId });
    // Only the title has the thread's id.
    if (/\d+/.exec(workerInfo.title)?.[0] !== String(greeting.threadId)) return detach();
    own = sessionId;
    const send = (request: Request): void =>
      session.post('NodeWorker.sendMessageToWorker', { sessionId, message: inAscii(JSON.stringify(request)) });
    const release = (): void => {
      send({ id: 0, method: 'Debugger.disable' });
      detach();
    };
    onFound({ send, release });
  });
  session.post('NodeWorker.enable', { waitForDebuggerOnStart: false }, (error) => {
    if (error) leave();
  });
}

function write(line: string): void {
  socket.write(`${line}\n`);
}

function setGate(state: number): void {
  Atomics.store(gate, 0, state);
  Atomics.notify(gate, 0);
}

function leave(): void {
  if (hasLeft) return;
  hasLeft = true;
  target?.release();
  session.disconnect();
  socket.destroy();
  setGate(GATE.open);
  Atomics.store(link, 0, LINK.closed);
  Atomics.notify(link, 0);
}
