import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { lock } from 'proper-lockfile';
import which from 'which';

export interface Toolchain {
  /** Why the tests that need it cannot run here. In CI that is a failure instead. */
  skip?: string;
  prefix: string;
  /** The path of one of its programs. */
  bin(name: string): string;
  /** Puts it first on the PATH. */
  env: { PATH: string };
}

const CACHE =
  process.env.DEBUGMCP_TOOLCHAINS ??
  join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'debugmcp-toolchains');
const run = promisify(execFile);

/**
 * conda-forge's packages, in a folder of their own under the cache. They are installed on first use.
 * `platform` names another system than this one, such as win-64.
 */
export async function condaToolchain(name: string, packages: string[], platform?: string): Promise<Toolchain> {
  const prefix = folderFor(name, packages);
  if (!isInstalled(prefix) && !(await which('micromamba', { nothrow: true }))) {
    return lacking(prefix, `${name} is missing. Install micromamba, and the tests will fetch: ${packages.join(' ')}`);
  }
  const channel = ['--override-channels', '--channel', 'conda-forge', ...(platform ? ['--platform', platform] : [])];
  await installOnce(prefix, 'micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, ...packages]);
  return toolchainAt(prefix);
}

/** npm packages that the project itself does not depend on. Returns the folder that has their node_modules. */
export async function npmPackages(name: string, packages: string[]): Promise<string> {
  const prefix = folderFor(name, packages);
  await installOnce(prefix, 'npm', ['install', '--prefix', prefix, '--ignore-scripts', '--no-audit', ...packages]);
  return prefix;
}

/** Debian's packages, known by a file that they bring. They change the system, so only CI installs them. */
export async function debianToolchain(packages: string[], file: string): Promise<Toolchain> {
  if (!existsSync(file) && process.env.CI) {
    const asRoot = process.getuid?.() === 0 ? [] : ['sudo'];
    const [command, ...apt] = [...asRoot, 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', '--yes'];
    await exclusively('apt', async () => {
      if (existsSync(file)) return;
      await run(command, [...apt, 'update']);
      await run(command, [...apt, 'install', '--no-install-recommends', ...packages]);
    });
  }
  if (existsSync(file)) return toolchainAt('/usr');
  return lacking('/usr', `${file} is missing. On Debian 12: apt-get install ${packages.join(' ')}`);
}

function folderFor(name: string, packages: string[]): string {
  return join(CACHE, `${name}-${createHash('sha256').update(packages.join()).digest('hex').slice(0, 8)}`);
}

function isInstalled(prefix: string): boolean {
  return existsSync(join(prefix, '.installed'));
}

async function installOnce(prefix: string, installer: string, args: string[]): Promise<void> {
  if (isInstalled(prefix)) return;
  await exclusively(installer, async () => {
    if (isInstalled(prefix)) return;
    rmSync(prefix, { recursive: true, force: true });
    await run(installer, args);
    writeFileSync(join(prefix, '.installed'), '');
  });
}

function toolchainAt(prefix: string): Toolchain {
  const folder = join(prefix, 'bin');
  return { prefix, bin: (name) => join(folder, name), env: { PATH: `${folder}${delimiter}${process.env.PATH}` } };
}

function lacking(prefix: string, skip: string): Toolchain {
  if (process.env.CI) throw new Error(skip);
  return { ...toolchainAt(prefix), skip };
}

/** Test files run side by side, and each installs what it needs. */
async function exclusively(name: string, work: () => Promise<void>): Promise<void> {
  mkdirSync(CACHE, { recursive: true });
  const retries = { retries: 4000, factor: 1, minTimeout: 250 };
  const release = await lock(join(CACHE, name), { realpath: false, stale: 120_000, retries });
  await work().finally(release);
}
