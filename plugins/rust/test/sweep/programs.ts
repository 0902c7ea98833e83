// Crates that Debian ships, each with a few lines that use it. DEBUGMCP_SWEEP_ENGINE=lldb sweeps with LLDB.
import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sweep } from '../../../../test/sweep/sweep.ts';
import { engines } from '../../../native/test/toolchains.ts';
import { crates, REGISTRY, rust } from '../toolchains.ts';
import { sitesOf } from './sites.ts';

const engine = process.env.DEBUGMCP_SWEEP_ENGINE ?? 'gdb';

export const goal = 0.9;
export const env = async () => (await engines(await rust(), await crates()))[engine === 'gdb' ? 0 : 1].env;

/** An operand that the line tests first, and a call that takes a value from the program, which is an effect. */
const isProgramsOwn = (error: string): boolean => /would panic|would return early|would move a/.test(error);

const using =
  (crate: string, edition: string, ...main: string[]) =>
  async (folder: string): Promise<Sweep> => {
    const environment = { ...process.env, ...(await env()) };
    const rustc = (...args: string[]) => execFileSync('rustc', ['-g', ...args], { cwd: folder, env: environment });
    const source = join(REGISTRY, readdirSync(REGISTRY).find((each) => each.startsWith(`${crate}-`)) ?? crate, 'src');
    const flags = [`--edition=${edition}`, '--cap-lints=allow', '--cfg=feature="std"'];
    rustc(join(source, 'lib.rs'), '--crate-type=rlib', `--crate-name=${crate}`, ...flags);
    writeFileSync(join(folder, 'swept.rs'), `fn main() {\n${main.join('\n')}\n}\n`);
    rustc('swept.rs', '--edition=2021', '-Awarnings', `--extern=${crate}=lib${crate}.rlib`);
    const files = readdirSync(source).filter((each) => each.endsWith('.rs'));
    const sites = sitesOf(
      files.map((each) => join(source, each)),
      environment,
    );
    return {
      launch: {
        scriptPath: join(folder, 'swept'),
        adapterLaunchConfig: { engine },
        dapLaunchArgs: { justMyCode: false },
      },
      sites,
      isProgramsOwn,
    };
  };

export const programs = {
  glob: using(
    'glob',
    '2015',
    'let pattern = glob::Pattern::new("src/**/[a-m!]?*.rs").unwrap();',
    'pattern.matches("src/deep/lib.rs");',
    'glob::Pattern::new("a[!0-9]").unwrap().matches_path(std::path::Path::new("ab"));',
    'glob::Pattern::escape("a*");',
    `glob::glob("${REGISTRY}/glob-*/**/*.rs").unwrap().count();`,
  ),
  humantime: using(
    'humantime',
    '2018',
    'let wait = humantime::parse_duration("2h 37min 15ms").unwrap();',
    'let when = humantime::parse_rfc3339("2018-02-14T00:28:07.25Z").unwrap();',
    'format!("{} {}", humantime::format_duration(wait), humantime::format_rfc3339(when));',
    'humantime::parse_duration("3 fortnights").unwrap_err().to_string();',
  ),
  semver: using(
    'semver',
    '2018',
    'let version = semver::Version::parse("1.2.3-alpha.1+build.5").unwrap();',
    'for text in [">=1.2.3-alpha, <1.8.0", "~1.2", "^1.0", "1.*", "=1.2.3"] {',
    '    let wanted = semver::VersionReq::parse(text).unwrap();',
    '    format!("{wanted} {version} {}", wanted.matches(&version));',
    '}',
    'version > semver::Version::parse("1.2.3-alpha.beta").unwrap();',
  ),
  strsim: using(
    'strsim',
    '2015',
    'let (a, b) = ("kitten", "sitting");',
    '(strsim::hamming(a, "mitten"), strsim::jaro_winkler(a, b), strsim::normalized_levenshtein(a, b));',
    '(strsim::osa_distance(a, b), strsim::normalized_damerau_levenshtein(a, b), strsim::sorensen_dice(a, b));',
  ),
};
