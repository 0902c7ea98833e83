import { readFileSync } from 'node:fs';
import type { Recorder } from 'debugmcp-plugin-api';
import { commandFor } from '../launch/command.ts';
import { injected } from '../launch/injected-files.ts';
import type { Options } from '../options.ts';
import { resolveToolchain } from '../toolchain.ts';
import { SETTINGS_VARIABLE, WANTED_TEST_VARIABLE, type Settings, type WantedTest } from './settings.ts';

export const recorder: Recorder<Options> = {
  prepare({ folder, roots, include, exclude, maxBytes, deadline }) {
    const flag = `--require "${injected('recorder').replace(/["\\]/g, '\\$&')}"`;
    const settings: Settings = { folder, roots, include, exclude, maxBytes, deadline, flag };
    return Promise.resolve({
      set: { [SETTINGS_VARIABLE]: JSON.stringify(settings) },
      prepend: [{ name: 'NODE_OPTIONS', value: flag, separator: ' ' }],
    });
  },

  async command(request, context) {
    const toolchain = await resolveToolchain({ ...request, mode: 'launch' }, context);
    const { command, args, env } = await commandFor(request, toolchain, context);
    const { program, test } = request;
    const argv = [command, ...args];
    if (!program || !test) return { argv, env };
    const { testTitlesIn } = await import('../tests/titles.ts');
    const wanted: WantedTest = { name: test, known: testTitlesIn(readFileSync(program, 'utf8')).slice(0, 300) };
    return { argv, env: { ...env, [WANTED_TEST_VARIABLE]: JSON.stringify(wanted) } };
  },
};
