// Checks the Python, Ruby, C#, Go, Java and C files that are given, or all that are not exempt. `--fix` corrects some.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { dotnetSdk } from '../../plugins/dotnet/test/toolchains.ts';
import { goToolchain } from '../../plugins/go/test/toolchains.ts';
import { AGENT_FLAGS } from '../../plugins/java/src/recorder/agent-flags.ts';
import { jdk17 } from '../../plugins/java/test/toolchains.ts';
import { condaToolchain, debianToolchain, npmPackages } from './toolchains.ts';
import { trackedFiles } from './tracked-files.ts';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { fix: { type: 'boolean' } } });
const exempt = new Set(readFileSync(new URL('lint-exempt.txt', import.meta.url), 'utf8').split(/\r?\n/));
const files = (positionals.length > 0 ? positionals : ['.']).flatMap(trackedFiles).filter((file) => !exempt.has(file));
const [python = [], ruby = [], csharp = []] = [/\.pyi?$/, /\.rb$/, /\.cs$/].map((ending) =>
  files.filter((file) => ending.test(file)),
);
/** Programs for the debugger to run are laid out for their breakpoints, and are often wrong on purpose. */
const pythonSource = python.filter((file) => !/(^|\/)(test|examples)\//.test(file));

function run(command: string, args: string[], { skip, env }: { skip?: string; env?: object } = {}): void {
  if (skip) return console.log(`Skipped: ${skip}`);
  const { status, error } = spawnSync(command, args, { stdio: 'inherit', env: { ...process.env, ...env } });
  if (error) throw error;
  if (status !== 0) process.exitCode = 1;
}

if (python.length > 0) {
  const ruff = await condaToolchain('ruff', ['ruff=0.16']);
  const quietly = ['--quiet', '--no-cache'];
  run(
    ruff.bin('ruff'),
    ['check', ...quietly, '--output-format=concise', ...(values.fix ? ['--fix'] : []), ...python],
    ruff,
  );
  if (pythonSource.length > 0) {
    run(ruff.bin('ruff'), ['format', ...quietly, ...(values.fix ? [] : ['--diff']), ...pythonSource], ruff);
    const pyright = join(await npmPackages('pyright', ['pyright@1.1.414']), 'node_modules/pyright/index.js');
    run(process.execPath, [pyright, '--warnings', '--project', '.pyrightconfig.json', ...pythonSource]);
  }
}
if (ruby.length > 0) {
  const rubocop = await debianToolchain(['rubocop'], '/usr/bin/rubocop');
  const args = ['--format', 'emacs', '--cache', 'false', ...(values.fix ? ['--autocorrect'] : [])];
  run(rubocop.bin('rubocop'), [...args, ...ruby], rubocop);
}
if (csharp.length > 0) {
  const sdk = await dotnetSdk();
  const args = ['format', 'whitespace', '--folder', ...(values.fix ? [] : ['--verify-no-changes'])];
  run(sdk.dotnet, [...args, '--include', ...csharp], { ...sdk, env: { ...sdk.env, DOTNET_NOLOGO: '1' } });
}
if (files.some((file) => file.startsWith('plugins/java/runtime/recorder/'))) {
  const [jdk, output] = [await jdk17(), mkdtempSync(join(tmpdir(), 'lint-'))];
  const agent = trackedFiles('plugins/java/runtime/recorder');
  run(jdk.bin('javac'), ['-Xlint:all', '-Werror', ...AGENT_FLAGS, '-d', output, ...agent], jdk);
  rmSync(output, { recursive: true });
}
const goSource = files.filter((file) => /^plugins\/go\/runtime\/.*\.go$/.test(file));
if (goSource.length > 0) {
  const go = await goToolchain();
  if (values.fix) run(go.bin('gofmt'), ['-w', ...goSource], go);
  else run(go.bin('gofmt'), ['-d', ...goSource], go);
  // The recorder reads the program's memory by address.
  run(go.bin('go'), ['vet', '-C', 'plugins/go/runtime/rewriter', '-unsafeptr=false', './...'], go);
}
if (process.platform === 'linux' && files.some((file) => file.startsWith('plugins/cobol/src/probes/'))) {
  // It includes the other C files of its folder.
  run('cc', ['-fsyntax-only', '-Wall', '-Wextra', '-Werror', 'plugins/cobol/src/probes/runtime.c']);
}
const nativeRecorder = files.filter((file) => /^plugins\/native\/src\/recorder\/runtime\/.*\.c$/.test(file));
if (process.platform === 'linux' && process.arch === 'x64' && nativeRecorder.length > 0) {
  run('cc', ['-fsyntax-only', '-Wall', '-Wextra', '-Werror', ...nativeRecorder]);
}
