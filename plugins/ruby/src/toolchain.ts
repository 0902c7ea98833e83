import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join } from 'node:path';
import {
  digest,
  findExecutable,
  missingToolchain,
  publish,
  stampOf,
  type Context,
  type Target,
  type Toolchain,
} from 'debugmcp-plugin-api';
import type { Options } from './options.ts';
import { runtimePath } from './runtime.ts';
import { interpreterOf } from './shebang.ts';

export interface RubyToolchain extends Toolchain {
  /** Absent for an attach, which needs no local Ruby. */
  local?: { ruby: string; gemPaths: string[] };
}

interface Installation {
  version: string;
  gemVersion: string;
  gemPaths: string[];
}

const OLDEST_RUBY = '3.1';
const OLDEST_GEM = '1.4';
const INSTALL =
  'Install Ruby, or name one in `executablePath` of create_debug_session. If it lacks the gem, run: gem install debug';

export async function resolveToolchain(target: Target, context: Context<Options>): Promise<RubyToolchain> {
  if (target.mode === 'attach') return { description: "The target's own rdbg" };
  const name = await chooseRuby(target, context);
  const what = `Ruby ${OLDEST_RUBY} or later, with the debug gem ${OLDEST_GEM} or later,`;
  // Only the first, since that is the one that the project's gems are installed for.
  const ruby = await findExecutable({ what, candidates: [name], env: target.env, install: INSTALL }, context);
  const found = await inspect(ruby, target, context);
  const fault = faultOf(found);
  if (fault) throw missingToolchain({ what, lookedIn: [`${ruby} (${fault})`], install: INSTALL });
  const description = `Ruby ${found.version} (${ruby}) with the debug gem ${found.gemVersion}`;
  return { description, local: { ruby, gemPaths: found.gemPaths } };
}

/** A recording needs no debug gem. */
export async function findRuby(target: Omit<Target, 'mode'>, context: Context<Options>): Promise<string> {
  const candidates = [await chooseRuby(target, context)];
  return findExecutable(
    { what: `Ruby ${OLDEST_RUBY} or later`, candidates, env: target.env, install: INSTALL },
    context,
  );
}

async function chooseRuby(
  { executablePath, env, shebang = [] }: Omit<Target, 'mode'>,
  context: Context<Options>,
): Promise<string> {
  // A bare `ruby` asks for no Ruby in particular.
  const [wanted = ''] = shebang;
  const [ofScript] = wanted !== 'ruby' && basename(wanted).startsWith('ruby') ? await context.which(wanted, env) : [];
  const named = executablePath ?? context.options.ruby ?? env.RUBY_PATH ?? ofScript ?? env.RDBG_PATH ?? 'ruby';
  if (!basename(named).startsWith('rdbg')) return named;
  // An rdbg stands for the Ruby that it is installed in.
  const [rdbg] = await context.which(named, env);
  if (!rdbg) return named;
  const interpreter = await interpreterOf(rdbg);
  return interpreter && isAbsolute(interpreter) ? interpreter : join(dirname(rdbg), 'ruby');
}

function faultOf({ version, gemVersion }: Installation): string | undefined {
  const isOlder = (a: string, b: string): boolean => a.localeCompare(b, 'en', { numeric: true }) < 0;
  if (!/^\d/.test(version)) return version ? `${version}, which is not CRuby` : 'which did not run as Ruby';
  if (isOlder(version, OLDEST_RUBY)) return `${version}, which is too old`;
  if (!gemVersion) return `${version}, with no debug gem`;
  return isOlder(gemVersion, OLDEST_GEM) ? `its debug gem ${gemVersion} is too old` : undefined;
}

/** Asking takes as long as the launch itself, so a good answer is kept for as long as its files are there. */
async function inspect(ruby: string, { cwd, env }: Target, context: Context): Promise<Installation> {
  const record = join(await context.cacheDir(), digest(ruby, stampOf(ruby), env.GEM_HOME, env.GEM_PATH));
  const kept = parse(await readFile(record, 'utf8').catch(() => ''));
  if (kept.gemPaths.length > 0 && kept.gemPaths.every((path) => existsSync(path))) return kept;

  const outsideBundle = { ...env, RUBYOPT: undefined, BUNDLER_SETUP: undefined };
  const { stdout } = await context.run(ruby, [runtimePath('probe')], { cwd, env: outsideBundle, timeout: 30_000 });
  const found = parse(stdout);
  // A version manager's shim picks its Ruby anew each time.
  if (!faultOf(found) && basename(dirname(ruby)) !== 'shims') {
    await publish(record, (draft) => writeFile(draft, stdout)).catch(() => {});
  }
  return found;
}

function parse(printed: string): Installation {
  const [version = '', gemVersion = '', ...gemPaths] =
    printed
      .split(/debugmcp-probe\r?\n/)[1]
      ?.trim()
      .split(/\r?\n/) ?? [];
  return { version, gemVersion, gemPaths };
}
