import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { describe, it, type TestContext } from 'node:test';
import { lines, startHost, where, write } from '../../../test/support.ts';
import { encodePacket } from '../src/wire/packets.ts';
import { openTour, PLUGIN } from './support.ts';
import { jdk17 } from './toolchains.ts';

const jdk = await jdk17();

describe('attaching', { skip: jdk.skip }, async () => {
  const { host, sample, tool, target } = await openTour(jdk);
  let building: Promise<unknown> | undefined;
  const ticker = async (t: TestContext, suspend?: string) => {
    await (building ??= tool('javac', '-g', '-encoding', 'UTF-8', '-d', 'classes', 'tour/Tour.java'));
    return target(t, ['-cp', 'classes', 'tour.Tour', 'ticker'], suspend);
  };
  const attach = (port: number, rest: object, to = host) =>
    to.move('attach_to_process', { language: 'java', port, ...rest });
  const { line } = sample.at('tick');

  it('a JVM that waits stops at its entry, and a path mapping finds the sources', async (t) => {
    const { port, target: program } = await ticker(t, 'y');
    const entry = await attach(port, { pathMappings: [{ localRoot: sample.folder, remoteRoot: '/app' }] });
    sample.assertAt(entry, 'entry');
    await host.call('set_breakpoint', { file: '/app/tour/Threads.java', line });
    sample.assertAt(await host.move('continue_execution'), 'tick');
    await host.call('detach_from_process', { terminateProcess: true });
    await assert.rejects(program.prints(/never/), /The target ended/);
  });

  it('after a detach, the program keeps nothing that was looked at or evaluated', async (t) => {
    const source = lines(
      'public class Held {',
      '    static Object held = new StringBuilder("held");',
      '    static volatile boolean isDetached;',
      '    public static void main(String[] args) throws Exception {',
      '        var weak = new java.lang.ref.WeakReference<>(held);',
      '        while (!isDetached) {',
      '            Thread.sleep(5);',
      '        }',
      '        held = null;',
      '        System.gc();',
      '        System.out.println("left " + weak.get() + " " + Thread.interrupted());',
      '    }',
      '}',
    );
    await tool('javac', '-g', '-d', 'held', write(sample, 'Held.java', source));
    const { port, target: program } = await target(t, ['-cp', 'held', 'Held']);
    await attach(port, { sourcePaths: [sample.folder], breakpoints: [{ file: 'Held', line: 7 }] });
    await host.call('get_local_variables', { depth: 3 });
    assert.equal((await host.call('evaluate_expression', { expression: 'weak.get()' })).result, '"held"');
    await host.call('set_watchpoint', { expression: 'held' });
    await host.call('set_variable', { name: 'isDetached', value: 'true' });
    await host.call('detach_from_process');
    await program.prints(/left null false/);
  });

  it('with no JDK and no source, a class name takes a breakpoint', async (t) => {
    const { port } = await ticker(t);
    const bare = await startHost(t, { config: { plugins: [PLUGIN] }, env: { PATH: '', JAVA_HOME: undefined } });
    const stop = await attach(port, { breakpoints: [{ file: 'tour.Threads', line }] }, bare);

    assert.match(where(stop), new RegExp(`^tour.Threads.lambda\\$ticker\\$\\d+:${line}$`));
    assert.equal((await bare.move('step_over')).location.line, line + 1);
    assert.equal((await bare.call('evaluate_expression', { expression: 'Long.signum(ticks)' })).result, '1');
  });

  const HELLO = Buffer.from('JDWP-Handshake');
  const reply = (data: Buffer) => encodePacket({ id: 1, isReply: true, code: 0, data });
  const IMPOSTORS: [string, (socket: Socket) => unknown, RegExp][] = [
    [
      'speaks HTTP',
      (socket) => socket.write('HTTP/1.1 400 Bad Request\r\n'),
      /not a working JDWP port: it answered "HTTP/,
    ],
    ['hangs up', (socket) => socket.end(), /hung up without a handshake/],
    ['stays silent', () => {}, /No debugger answered in 1000 ms/],
    [
      'stops inside a packet',
      (socket) => socket.end(Buffer.concat([HELLO, reply(Buffer.alloc(20)).subarray(0, 15)])),
      /closed in the middle of a packet/,
    ],
    [
      'sends a packet that lacks its data',
      (socket) => socket.once('data', () => socket.write(reply(Buffer.alloc(3)))).write(HELLO),
      /truncated packet/,
    ],
    ['sends garbage', (socket) => socket.write(Buffer.concat([HELLO, Buffer.alloc(40, 0xff)])), /impossible length/],
  ];
  for (const [deed, answer, cause] of IMPOSTORS) {
    it(`a port that ${deed} is a clear error`, async (t) => {
      const server = createServer((socket) => socket.on('error', () => {}).once('data', () => answer(socket))).listen(
        0,
        '127.0.0.1',
      );
      t.after(() => server.close());
      await once(server, 'listening');
      const args = {
        language: 'java',
        port: (server.address() as AddressInfo).port,
        timeout: deed === 'stays silent' ? 1000 : 60_000,
      };
      assert.match(await host.refuse('attach_to_process', args, 'attach_failed'), cause);
    });
  }
});
