import { delimiter, join } from 'node:path';
import { condaToolchain, debianToolchain, type Toolchain } from '../../../test/setup/toolchains.ts';

export const gdb = () => condaToolchain('gdb', ['gdb=18']);
export const lldb = () => condaToolchain('lldb', ['lldb=21']);
export const debiansLldb = () => debianToolchain(['lldb-22'], '/usr/bin/lldb-dap-22');

/** A setting of the kit for each engine. `others` are more toolchains that the tests need on the PATH. */
export async function engines(...others: Toolchain[]) {
  // gdb's brings gdbserver, which both engines attach to.
  const needed = [await gdb(), ...others];
  return [settingOf('gdb 18', 'gdb', needed), settingOf('lldb-dap 21', 'lldb', [await lldb(), ...needed])];
}

/** Debian's newer lldb-dap, which is found by its versioned name. */
export async function debiansEngine(...others: Toolchain[]) {
  const needed = [await gdb(), ...others, await debiansLldb()];
  return settingOf('lldb-dap 22', 'lldb', needed);
}

function settingOf(title: string, engine: 'gdb' | 'lldb', needed: Toolchain[]) {
  return {
    title,
    skip: needed.find(({ skip }) => skip)?.skip,
    options: { engine },
    env: { PATH: [...needed.map(({ prefix }) => join(prefix, 'bin')), process.env.PATH].join(delimiter) },
  };
}

export const catch2 = () => debianToolchain(['catch2'], '/usr/include/catch2/catch.hpp');
export const doctest = () => debianToolchain(['doctest-dev'], '/usr/include/doctest/doctest.h');
