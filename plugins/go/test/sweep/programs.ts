// Packages of Go's standard library, under their own tests.
import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Sweep } from '../../../../test/sweep/sweep.ts';
import { goToolchain } from '../toolchains.ts';

export const goal = 0.95;
export const env = async () => (await goToolchain()).env;

/** An operand that the line tests first, such as an index or a pointer. */
const isProgramsOwn = (error: string): boolean => /^(It would panic|The call panicked): /.test(error);

const underItsTests =
  (importPath: string, ...args: string[]) =>
  async (): Promise<Sweep> => {
    const finder = fileURLToPath(new URL('sites.go', import.meta.url));
    const options = { encoding: 'utf8', env: { ...process.env, ...(await env()) }, maxBuffer: 1 << 26 } as const;
    const sites = JSON.parse(execFileSync('go', ['run', finder, importPath], options));
    const launch = { scriptPath: dirname(sites[0].file), test: '*', args, dapLaunchArgs: { justMyCode: false } };
    return { launch, sites, isProgramsOwn, limit: 400 };
  };

export const programs = {
  'encoding/csv': underItsTests('encoding/csv'),
  'net/url': underItsTests('net/url'),
  'text/template/parse': underItsTests('text/template/parse'),
  'go/constant': underItsTests('go/constant'),
  slices: underItsTests('slices', '-test.short'),
};
