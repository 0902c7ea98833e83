// How to run a script or a test file.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { upwardsFrom } from 'debugmcp-plugin-api';

type Runner = 'rspec' | 'minitest';

export function testOf(script: string, asked: string | undefined): { name: string; runner: Runner } | undefined {
  const name = asked ?? (script.endsWith('_spec.rb') ? '*' : undefined);
  return name ? { name, runner: runnerOf(script) } : undefined;
}

function runnerOf(script: string): Runner {
  const source = readFileSync(script, 'utf8');
  if (/\bminitest\b/i.test(source)) return 'minitest';
  return script.endsWith('_spec.rb') || /\bRSpec\b/.test(source) ? 'rspec' : 'minitest';
}

/** With the load path that `rake test` or `rspec` would have in the project's root. */
export function commandFor(script: string, runner: Runner | undefined): string[] {
  if (!runner && !/(_test|[\\/]test_\w+)\.rb$/.test(script)) return [script];
  const tests = upwardsFrom(dirname(script)).find((folder) => /[\\/](test|spec)$/.test(folder));
  const includes = (tests ? [join(dirname(tests), 'lib'), tests] : []).flatMap((folder) => ['-I', folder]);
  return runner === 'rspec' ? [...includes, '-e', 'RSpec::Core::Runner.invoke', '--', script] : [...includes, script];
}

/** As Bundler looks for it, but from the script as well as from the working directory. */
export function gemfileFor(script: string, cwd: string): string | undefined {
  return [...upwardsFrom(dirname(script)), ...upwardsFrom(cwd)]
    .flatMap((folder) => [join(folder, 'gems.rb'), join(folder, 'Gemfile')])
    .find((path) => existsSync(path));
}

/** Bundler's message, without its backtrace. */
export function complaintIn(stderr: string): string {
  const [first = ''] = stderr.split('\n').filter((line) => line.trim() && !/^\s+from /.test(line));
  return first.replace(/^.*?:\d+:in [`'].*?': /, '').slice(0, 300);
}
