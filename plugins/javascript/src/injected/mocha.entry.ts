// For `mocha --require`: keeps the wanted tests. Mocha's own --grep cannot tell a test's title from its suite's.
import { realpathSync, writeFileSync } from 'node:fs';
import { MOCHA_VARIABLE, type MochaSelection } from './preload-config.ts';

interface Suite {
  suites: Suite[];
  tests: { title: string; file?: string; titlePath(): string[] }[];
}

const { file, name, report } = JSON.parse(process.env[MOCHA_VARIABLE] ?? '{}') as MochaSelection;
delete process.env[MOCHA_VARIABLE];

/** A test answers to its own title and to each of its suites', alone or after the titles of those around it. */
function namesOf(path: string[]): string[] {
  return path.flatMap((title, index) => [title, ...[' ', ' > '].map((gap) => path.slice(0, index + 1).join(gap))]);
}

export const mochaHooks = {
  beforeAll(this: { test: { parent: Suite } }): void {
    const known: string[] = [];
    let matched = 0;
    const prune = (suite: Suite): void => {
      // A config's `spec` adds other files to the one that was named.
      const own = suite.tests.filter((test) => !test.file || realpathSync(test.file) === file);
      known.push(...own.map(({ title }) => title));
      suite.tests = own.filter((test) => name === '*' || namesOf(test.titlePath()).includes(name));
      matched += suite.tests.length;
      suite.suites.forEach(prune);
    };
    prune(this.test.parent);
    writeFileSync(report, JSON.stringify({ known, matched }));
  },
};
