import { condaToolchain, debianToolchain } from '../../../test/setup/toolchains.ts';

export const REGISTRY = '/usr/share/cargo/registry';

export const rust = () => condaToolchain('rust', ['rust=1.95']);
/** Their sources, for the sweep. */
export const crates = () =>
  debianToolchain(
    ['glob', 'humantime', 'semver', 'strsim'].map((crate) => `librust-${crate}-dev`),
    '/usr/share/doc/librust-strsim-dev',
  );
