import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { translateNativeEntry } from 'debugmcp-native';
import type { LaunchEntry } from 'debugmcp-plugin-api';

interface CargoBlock {
  args?: unknown;
  cwd?: string;
  env?: object;
  filter?: { name?: string; kind?: string };
}

const TEXT = { type: 'string' } as const;
const KINDS = ['bin', 'example', 'test', 'bench'];
/** Cargo's options that take a value. */
const OPTIONS = {
  ...Object.fromEntries([...KINDS, 'manifest-path', 'target', 'target-dir', 'profile', 'config'].map((k) => [k, TEXT])),
  'message-format': TEXT,
  color: TEXT,
  package: { ...TEXT, short: 'p' },
  features: { ...TEXT, short: 'F' },
  jobs: { ...TEXT, short: 'j' },
};
/** The plugin chooses the target, and sets these itself. */
const OWN =
  /^(manifest-path|package|lib|bins?|examples?|tests?|bench|no-run|workspace|all|message-format|color|q|quiet)$/;
const OWN_TEST_FLAG = /^--(exact|no-?capture|(test-threads|color)=.*)$/;

/** CodeLLDB's `cargo` block names a target to build, in place of a program. */
export function translateLaunchEntry(written: LaunchEntry, workspace: string): LaunchEntry {
  const { cargo, ...entry } = translateNativeEntry(written, workspace);
  if (!cargo) return entry;
  const block: CargoBlock = Array.isArray(cargo) ? { args: cargo } : cargo;
  const words = [block.args ?? []].flat().map(String);
  const end = words.includes('--') ? words.indexOf('--') : words.length;
  const line = { args: words.slice(0, end), options: OPTIONS, strict: false, tokens: true } as const;
  const { values, positionals, tokens } = parseArgs(line);
  const given = values as Record<string, string | undefined>;
  const [verb, filter] = positionals;
  const kind = KINDS.find((each) => given[each]);
  const wanted = block.filter?.kind ?? kind ?? (given.lib && 'lib');
  const cargoFlags = tokens.flatMap((token) =>
    token.kind === 'option' && !OWN.test(token.name) ? [token.rawName, token.value ?? []].flat() : [],
  );
  const extra = words.slice(end + 1);
  const args = typeof entry.args === 'string' ? entry.args : [extra, entry.args ?? []].flat().map(String);
  return {
    ...entry,
    language: 'rust',
    program: resolve(workspace, block.cwd ?? '.', given['manifest-path'] ?? 'Cargo.toml'),
    cargoTarget: {
      package: given.package,
      kind: wanted && (KINDS.includes(wanted) ? wanted : 'lib'),
      name: block.filter?.name ?? (kind && given[kind]),
    },
    cargoFlags: cargoFlags.length > 0 ? cargoFlags : undefined,
    env: { ...block.env, ...(entry.env as object) },
    ...(verb === 'test' || verb === 'bench' ? forTests(args, filter) : { args }),
  };
}

/** A harness takes a test's name first, and refuses a flag that it is given twice. */
function forTests(given: string | string[], filter: string | undefined): LaunchEntry {
  const words = typeof given === 'string' ? given.split(/\s+/).filter(Boolean) : given;
  const args = words
    .join('\0')
    .replace(/(--test-threads|--color)\0/g, '$1=')
    .split('\0')
    .filter((word) => word && !OWN_TEST_FLAG.test(word));
  return { test: filter ?? (args[0]?.startsWith('-') ? undefined : args.shift()) ?? '*', args };
}
