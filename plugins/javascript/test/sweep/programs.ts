// npm's own semver, and the TypeScript sources that @jridgewell's packages ship, which come with Babel.
import { cpSync, mkdirSync, readdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Sweep } from '../../../../test/sweep/sweep.ts';
import { compilers } from '../toolchains.ts';
import { sitesIn } from './expressions.ts';

export const goal = 0.98;

const packages = await compilers();

const VERSIONS = `const semver = require('./semver');
const versions = ['1.2.3', '2.0.0-beta.1', '1.10.0+build.5', '0.4.1'];
for (const range of ['^1.2.0', '~0.4 || >=2.0.0-beta', '1.x', '1.0.0 - 1.9']) {
  semver.maxSatisfying(versions, range), semver.minVersion(range), semver.subset(range, '>=0'), semver.intersects(range, '<2');
}
semver.sort(versions), semver.inc('1.2.3-a.1', 'prerelease'), semver.coerce('v3.4'), semver.diff('1.0.0', '1.1.0');
`;
const MAPS = `import { TraceMap, allGeneratedPositionsFor, eachMapping, encodedMappings, generatedPositionFor, originalPositionFor } from './src/trace-mapping';
import { FlattenMap } from './src/flatten-map';
const map = { version: 3 as const, sources: ['a.ts'], names: ['x'], mappings: 'AAAAA,IAAI;IACA,FAAE;AACF' };
const traced = new TraceMap(map, 'out/a.js.map');
originalPositionFor(traced, { line: 2, column: 3 });
generatedPositionFor(traced, { source: 'a.ts', line: 2, column: 4 });
allGeneratedPositionsFor(traced, { source: 'a.ts', line: 1, column: 1 });
eachMapping(traced, () => {});
encodedMappings(new FlattenMap({ version: 3, sections: [{ offset: { line: 1, column: 2 }, map }] }));
`;

function plan(folder: string, sources: string, main: string, text: string): Sweep {
  writeFileSync(join(folder, 'package.json'), '{}');
  writeFileSync(join(folder, main), text);
  const files = readdirSync(join(folder, sources), { recursive: true, encoding: 'utf8' }).filter((each) =>
    /\.[jt]s$/.test(each),
  );
  return {
    launch: { scriptPath: join(folder, main) },
    sites: files.flatMap((each) => sitesIn(join(folder, sources, each), packages)),
    // The line tests for it first.
    isProgramsOwn: (error) => /^TypeError: Cannot read properties of (undefined|null) \(reading '[^#]/.test(error),
  };
}

export const programs = {
  async semver(folder: string): Promise<Sweep> {
    const npm = join(dirname(realpathSync(process.execPath)), '../lib/node_modules/npm');
    cpSync(join(npm, 'node_modules/semver'), join(folder, 'semver'), { recursive: true });
    return plan(folder, 'semver', 'main.js', VERSIONS);
  },
  async 'trace-mapping (TypeScript, through tsx)'(folder: string): Promise<Sweep> {
    cpSync(join(packages, 'node_modules/@jridgewell/trace-mapping/src'), join(folder, 'src'), { recursive: true });
    mkdirSync(join(folder, 'node_modules'));
    for (const name of ['tsx', '@jridgewell'])
      symlinkSync(join(packages, 'node_modules', name), join(folder, 'node_modules', name));
    return plan(folder, 'src', 'main.ts', MAPS);
  },
};
