// Each plugin's route for macOS, with Linux's engines. no-proc.test.ts has the host's clean-up.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { assertGone, descendantsOf } from 'debugmcp-plugin-api/testing';
import { debians as cobol } from '../../plugins/cobol/test/toolchains.ts';
import { dotnetSdk } from '../../plugins/dotnet/test/toolchains.ts';
import { goToolchain } from '../../plugins/go/test/toolchains.ts';
import { jdk17 } from '../../plugins/java/test/toolchains.ts';
import { lldb } from '../../plugins/native/test/toolchains.ts';
import { newest as python } from '../../plugins/python/test/toolchains.ts';
import { newest as ruby } from '../../plugins/ruby/test/toolchains.ts';
import { rust } from '../../plugins/rust/test/toolchains.ts';
import { packageIn, ROOT } from '../packaging/workshop.ts';
import { debianToolchain } from '../setup/toolchains.ts';
import { SERVER, startHost, write } from '../support.ts';

const PRELOAD = fileURLToPath(new URL('fixtures/as-macos.mjs', import.meta.url));
const [ps, engine] = [await debianToolchain(['procps'], '/usr/bin/ps'), await lldb()];
const ONLY_LINUX = /only on Linux|on Linux only/;

interface Case {
  language: string;
  toolchain?: { skip?: string; env: Record<string, string> };
  /** What runs the file under a command. Without it, a command is refused with a warning. */
  runner?: string;
  records?: boolean;
}

const CASES: Case[] = [
  { language: 'javascript', runner: 'node', records: true },
  { language: 'python', toolchain: await python(), runner: 'python', records: true },
  { language: 'ruby', toolchain: await ruby(), runner: 'ruby', records: true },
  { language: 'java', toolchain: await jdk17(), runner: 'java', records: true },
  { language: 'go', toolchain: await goToolchain(), records: true },
  { language: 'cpp' },
  { language: 'rust', toolchain: await rust() },
  { language: 'cobol', toolchain: await cobol() },
  { language: 'dotnet', toolchain: await dotnetSdk() },
];

for (const { language, toolchain, runner, records } of CASES) {
  const skip = ps.skip ?? engine.skip ?? toolchain?.skip;
  test(`as on macOS, ${language} works or says why not`, { skip }, async (t) => {
    const host = await startHost(t, {
      command: [process.execPath, '--import', PRELOAD, SERVER],
      env: { ...toolchain?.env, PATH: `${toolchain?.env.PATH ?? process.env.PATH}:${engine.bin('')}` },
    });
    const { files, line } = packageIn(`${ROOT}/plugins/${language}`).debugmcp.liveCheck;
    const [file] = Object.entries<string>(files).map(([name, text]) => write(host, name, text));
    const breakpoints = [{ file, line }];
    const stopAndClose = async (launch: object): Promise<void> => {
      const stop = await host.move('start_debugging', { ...launch, breakpoints });
      assert.equal(stop.location?.line, line, JSON.stringify(stop));
      const started = descendantsOf(host.pid);
      await host.call('close_debug_session', { sessionId: stop.parentSessionId ?? stop.sessionId });
      await assertGone(started);
    };

    if (language !== 'dotnet') await stopAndClose({ scriptPath: file });
    else assert.match(await host.refuse('start_debugging', { scriptPath: file }, 'missing_toolchain'), /netcoredbg/);

    if (runner) await stopAndClose({ command: `${runner} ${file}` });
    else assert.match(JSON.stringify(await host.move('start_debugging', { command: 'true', breakpoints })), ONLY_LINUX);

    if (!records) return assert.match(await host.refuse('record_run', { scriptPath: file }, 'unsupported'), ONLY_LINUX);
    const reply = await host.move('record_run', { scriptPath: file });
    assert.ok(reply.recorded.lines > 0, JSON.stringify(reply));
  });
}
