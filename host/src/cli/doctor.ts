import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from 'debugmcp-plugin-api';
import { VERSION } from '../common/version.ts';
import type { Flags } from '../config/overrides.ts';
import { checkAvailability, type Availability } from '../plugins/availability.ts';
import type { Catalog, Usable } from '../plugins/catalog.ts';
import { loadCatalog, Toolbox } from '../tools/toolbox.ts';
import { ownRequest, prepareProcess } from './process.ts';

interface Finding {
  language?: string;
  package: string;
  version: string;
  origin?: string;
  refused?: string;
  launch?: Availability;
  attach?: Availability;
  live?: { passed: boolean; detail: string };
}

const PTRACE_SCOPES = [
  'any process of this user can be attached to',
  'only descendants can be attached to. To attach by pid: sudo sysctl kernel.yama.ptrace_scope=0',
  'attaching by pid needs root or CAP_SYS_PTRACE',
  'attaching is off until the next boot',
];
const CAP_SYS_PTRACE = 1n << 19n;
const LIVE_TIMEOUT_MS = 120_000;

/** With a language named, or with `live`, the exit status says whether all is well. */
export async function doctor(
  language: string | undefined,
  flags: Flags & { json?: boolean; live?: boolean },
): Promise<void> {
  const { json, live } = flags;
  const catalog = await loadCatalog({ ...flags, mode: 'full' });
  prepareProcess(catalog.config);
  const plugins: Finding[] = [];
  // One at a time, so that a small machine does not make the probes slow.
  for (const plugin of language ? [catalog.byName(language)] : catalog.usable) {
    const { manifest, name, version, origin } = plugin;
    const modes = await checkAvailability(catalog, plugin);
    const liveResult = live && modes.launch.available ? await checkLive(catalog, plugin, flags) : undefined;
    plugins.push({ language: manifest.language, package: name, version, origin, ...modes, live: liveResult });
  }
  for (const { manifest, name, version, origin, refusal } of language ? [] : catalog.refused) {
    plugins.push({ language: manifest?.language, package: name, version, origin, refused: refusal });
  }

  const { config, waitingForTrust } = catalog;
  const report = {
    version: VERSION,
    node: process.version,
    configFiles: config.files,
    waitingForTrust,
    ptrace: ptracePermissions(),
    plugins,
  };
  if (json) console.log(JSON.stringify(report, null, 2));
  else {
    const head = [
      `debugmcp ${VERSION}, on Node ${process.version}`,
      `Config: ${config.files.join(', ') || 'no file'}`,
      waitingForTrust,
      report.ptrace && `ptrace: ${report.ptrace}`,
    ];
    console.log([head.filter(Boolean).join('\n'), ...plugins.map(describe)].join('\n\n'));
  }
  if (plugins.some((each) => each.live?.passed === false || (language && !each.launch?.available)))
    process.exitCode = 1;
}

function describe({ language, package: name, version, origin, refused, launch, attach, live }: Finding): string {
  const stateOf = ({ supported, available, toolchain, reason }: Availability): string => {
    if (!supported) return 'not supported';
    return available ? `ready: ${toolchain}` : `${available === false ? 'missing' : 'not known'}: ${reason}`;
  };
  return [
    `${language ?? name} (${[`${name} ${version}`.trim(), origin].filter(Boolean).join(', ')})`,
    refused && `  refused: ${refused}`,
    launch && `  launch  ${stateOf(launch)}`,
    attach && `  attach  ${stateOf(attach)}`,
    live && `  live    ${live.passed ? 'passed' : 'FAILED'}: ${live.detail}`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** Stops the plugin's own tiny program at a breakpoint. */
async function checkLive(
  catalog: Catalog,
  { manifest: { language, liveCheck } }: Usable,
  flags: Flags,
): Promise<Finding['live']> {
  if (!liveCheck) return undefined;
  const folder = mkdtempSync(join(tmpdir(), 'debugmcp-'));
  const toolbox = new Toolbox(flags, catalog.config);
  try {
    for (const [name, text] of Object.entries(liveCheck.files)) writeFileSync(join(folder, name), text);
    const { line, files } = liveCheck;
    const [program = ''] = Object.keys(files);
    const launch = { language, scriptPath: join(folder, program), breakpoints: [{ line }], timeout: LIVE_TIMEOUT_MS };
    const reply: { success: boolean; error?: string; state?: string; location?: { line: number } } = await toolbox.call(
      'start_debugging',
      launch,
      ownRequest('deny'),
    );
    if (reply.location?.line === line) return { passed: true, detail: `stopped at ${program}:${line}` };
    return { passed: false, detail: reply.error ?? `it did not stop at ${program}:${line}, and is ${reply.state}` };
  } catch (error) {
    return { passed: false, detail: messageOf(error) };
  } finally {
    await toolbox.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

function ptracePermissions(): string | undefined {
  if (process.platform !== 'linux') return undefined;
  const read = (file: string): string => {
    try {
      return readFileSync(file, 'utf8');
    } catch {
      // A kernel without Yama has no such file, and no limit.
      return '';
    }
  };
  const scope = Number(read('/proc/sys/kernel/yama/ptrace_scope'));
  const capabilities = BigInt(`0x${/^CapEff:\s*(\w+)/m.exec(read('/proc/self/status'))?.[1] ?? 0}`);
  return scope < 3 && (capabilities & CAP_SYS_PTRACE) !== 0n ? 'any process can be attached to' : PTRACE_SCOPES[scope];
}
