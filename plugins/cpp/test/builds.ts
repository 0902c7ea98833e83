import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before } from 'node:test';
import { Sample } from 'debugmcp-plugin-api/testing';
import { clang } from './toolchains.ts';
import { where } from './where.ts';

/** Builds a program once for all engines: by GCC with libstdc++, and by Clang with libc++. */
export async function builtTwice(source: string) {
  const llvm = await clang();
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'builds-')));
  const sample = new Sample(where.programs, folder);
  const builds = [
    { name: 'GCC', compiler: 'g++', flags: [], skip: undefined },
    { name: 'Clang', compiler: llvm.bin('clang++-22'), flags: ['-stdlib=libc++'], skip: llvm.skip },
  ].map((each) => ({ ...each, scriptPath: join(folder, each.name) }));
  before(() => {
    for (const { compiler, flags, scriptPath } of builds.filter(({ skip }) => !skip)) {
      execFileSync(compiler, ['-g', '-std=c++20', ...flags, sample.path(source), '-o', scriptPath]);
    }
  });
  after(() => rmSync(folder, { recursive: true }));
  return { sample, builds };
}
