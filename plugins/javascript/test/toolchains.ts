import { condaToolchain, npmPackages } from '../../../test/setup/toolchains.ts';

const BABEL = ['core', 'register', 'preset-typescript', 'plugin-transform-modules-commonjs'];

export const compilers = () =>
  npmPackages('js-compilers', [
    'typescript@5.9.3',
    'tsx@4',
    'ts-node@10',
    'rollup@4',
    ...BABEL.map((name) => `@babel/${name}@7`),
  ]);

export const pnpm = () => npmPackages('pnpm', ['pnpm@10']);

export const runners = () => npmPackages('js-runners', ['vitest@4', 'jest@30', 'mocha@11']);

export const laterNode = (major: 22 | 24) => condaToolchain(`node${major}`, [`nodejs=${major}`]);
