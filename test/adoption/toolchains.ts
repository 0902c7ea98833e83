import { condaToolchain, debianToolchain, npmPackages } from '../setup/toolchains.ts';

export const kubernetes = () =>
  condaToolchain('kubernetes', ['kubernetes-server=1.34', 'kubernetes-client=1.34', 'etcd']);
export const chromium = () => debianToolchain(['chromium'], '/usr/bin/chromium');
export const browserDriver = () => npmPackages('browser-driver', ['playwright-core@1']);
export const linters = () => condaToolchain('actionlint', ['actionlint', 'shellcheck']);
