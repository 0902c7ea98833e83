// Runs the test files whose paths contain one of the arguments, or all of them. `--quick` runs the quick tier and those.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { condaToolchain } from './toolchains.ts';

/** These run the server on both the oldest and the newest Node that we support. The rest use the Node at hand. */
const ON_BOTH_NODES = /^(test\/host|plugins\/(mock|javascript))\//;
const NODES = ['20', '24'];
/** The quick tier: the host, the contract and the mock plugin, which need no toolchain, on the Node at hand. */
const QUICK = /^(test\/(host|properties|design|compatibility|faults)|plugin-api|plugins\/mock)\//;
/** These take minutes, and would keep one core busy after all else has ended. */
const FIRST = /^test\/(packaging|ecosystem)\//;
/** A third keeps two cores busy while a test waits for a download or a deadline. */
const AT_ONCE = 3;

interface Job {
  title: string;
  node: string;
  file: string;
  env?: object;
}

function testFilesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = folder === '.' ? entry.name : `${folder}/${entry.name}`;
    if (!entry.isDirectory()) return path.endsWith('.test.ts') ? [path] : [];
    return /^(\.|(node_modules|dist|fixtures|template)$)/.test(entry.name) ? [] : testFilesIn(path);
  });
}

async function jobsFor(files: string[], nodes: string[]): Promise<Job[]> {
  const jobs: Job[] = files.map((file) => ({ title: file, node: process.execPath, file }));
  const again = files.filter((file) => ON_BOTH_NODES.test(file));
  for (const major of nodes.filter((each) => again.length > 0 && !process.version.startsWith(`v${each}.`))) {
    const { skip, prefix, env } = await condaToolchain(`node${major}`, [`nodejs=${major}`]);
    const node = join(prefix, 'bin', 'node');
    if (skip) console.log(`Skipped on Node ${major}: ${skip}`);
    else jobs.push(...again.map((file) => ({ title: `${file} on Node ${major}`, node, file, env })));
  }
  return jobs.toSorted((a, b) => Number(FIRST.test(b.file)) - Number(FIRST.test(a.file)));
}

async function run({ title, node, file, env }: Job): Promise<{ passed: boolean; report: string }> {
  const child = spawn(node, ['--import', 'tsx', '--test-reporter=spec', file], {
    stdio: ['ignore', 'pipe', 'pipe'],
    env: { ...process.env, ...env },
  });
  let report = `\n${title}\n`;
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (report += text));
  const [status] = await once(child, 'close');
  return { passed: status === 0, report };
}

const { values, positionals: filters } = parseArgs({ allowPositionals: true, options: { quick: { type: 'boolean' } } });
const isInTier = (file: string): boolean => (values.quick ? QUICK.test(file) : filters.length === 0);
const files = testFilesIn('.').filter((file) => isInTier(file) || filters.some((part) => file.includes(part)));
if (files.length === 0) throw new Error(`No test file's path contains ${filters.join(' or ')}.`);

const waiting = await jobsFor(files, values.quick ? [] : NODES);
const counts = { pass: 0, fail: 0, cancelled: 0, skipped: 0 };
const failures: string[] = [];

async function work(): Promise<void> {
  for (let job; (job = waiting.shift());) {
    const { passed, report } = await run(job);
    for (const name in counts) counts[name] += Number(new RegExp(`^ℹ ${name} (\\d+)$`, 'm').exec(report)?.[1] ?? 0);
    const withoutCounts = report.replace(/^ℹ \w+ [\d.]+\n/gm, '');
    process.stdout.write(withoutCounts);
    if (!passed) failures.push(withoutCounts);
  }
}

await Promise.all(Array.from({ length: AT_ONCE }, work));
if (failures.length > 0) console.log(`\nThese files failed:\n${failures.join('')}`);
console.log(`\nOn Node ${process.version}:`, counts);
process.exitCode = failures.length > 0 ? 1 : 0;
