import {
  connectDap,
  DebugError,
  requireAddress,
  type AttachRequest,
  type Context,
  type Dap,
  type Plan,
  type Toolchain,
} from 'debugmcp-plugin-api';
import type { Options } from './options.ts';
import { planFor } from './plan.ts';
import { ENGINE_PARTS, runtimeText } from './runtime.ts';
import { findSocket } from './sockets.ts';

/** The innermost frames may be C methods, where nothing can be evaluated. */
const FRAMES_TO_TRY = 8;

export async function attach(request: AttachRequest, _toolchain: Toolchain, context: Context<Options>): Promise<Plan> {
  const socket = await context.connect(addressOf(request, context.options));
  const dap = connectDap(socket, socket);
  await handOver(dap);
  return planFor(dap, { justMyCode: request.justMyCode });
}

function addressOf(request: AttachRequest, { socketPath, debugPort }: Options): Parameters<Context['connect']>[0] {
  const named = socketPath ?? debugPort;
  if (!named || request.port || request.processId) return requireAddress(request);
  const [, host = request.host, port] = (!socketPath && /^(?:(.+):)?(\d+)$/.exec(named)) || [];
  return port ? { host, port: Number(port) } : { path: findSocket(named) };
}

/** Has rdbg load the engine into the program, and give it this connection. Every version knows these requests. */
async function handOver(rdbg: Dap): Promise<void> {
  // With a listener, its greeting and its own stop are not kept for the host.
  rdbg.onEvent(() => {});
  await rdbg.request('initialize', { adapterID: 'ruby' });
  await rdbg.request('pause', { threadId: 1 });
  // It holds this request until the program has stopped.
  const { stackFrames } = await rdbg.request('stackTrace', { threadId: 1, levels: FRAMES_TO_TRY });
  const expression = bootstrap();
  let answer = 'it has no frame';
  for (const { id: frameId } of stackFrames.slice(0, FRAMES_TO_TRY)) {
    answer = (await rdbg.request('evaluate', { expression, frameId, context: 'watch' })).result;
    if (!answer.includes('handed over')) continue;
    // rdbg is already waiting for one more request of its own.
    await rdbg.request('threads', {});
    return;
  }
  await rdbg.request('disconnect', {});
  throw new DebugError(
    'attach_failed',
    `rdbg could not load the engine: ${answer.slice(0, 300)}`,
    'The target needs Ruby 3.1 or later, and rdbg 1.4 or later.',
  );
}

function bootstrap(): string {
  const loads = [...ENGINE_PARTS.map((part) => `engine/${part}`), 'attach'].map((name) => {
    const encoded = Buffer.from(runtimeText(name)).toString('base64');
    return `['${encoded}', '(debugmcp)/${name}.rb']`;
  });
  // Compiled apart, so that the engine's constants and variables meet none of the frame's.
  const load = `::Module.new.then { |engine| [${loads.join(', ')}].map { |text, name| engine.module_eval(text.unpack1('m').force_encoding('UTF-8'), name) }.last }`;
  return `::RubyVM::InstructionSequence.compile(%q(${load}), '(debugmcp)').eval`;
}
