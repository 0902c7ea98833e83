import { condaToolchain, debianToolchain } from '../../../test/setup/toolchains.ts';

export const newest = () => condaToolchain('python', ['python=3.13', 'debugpy=1.8', 'pytest']);
export const gevent = () => condaToolchain('python-gevent', ['python=3.12', 'debugpy=1.8', 'gevent']);
export const frames = () => condaToolchain('python-pandas', ['python=3.13', 'debugpy=1.8', 'pandas']);
export const debians = () => debianToolchain(['python3-debugpy'], '/usr/lib/python3/dist-packages/debugpy');
export const gdb = () => debianToolchain(['gdb'], '/usr/bin/gdb');
export const iproute = () => debianToolchain(['iproute2'], '/usr/sbin/ip');
export const recordedOldest = () => condaToolchain('python-recorded-3.9', ['python=3.9', 'pytest', 'coverage']);
export const recordedNewest = () =>
  condaToolchain('python-recorded-3.14', ['python=3.14', 'pytest', 'pytest-xdist', 'coverage', 'django', 'uv', 'tox']);
export const tools = () =>
  condaToolchain('python-tools', [
    'python=3.12',
    'debugpy=1.8',
    'pytest-xdist',
    'pytest-cov',
    'uv',
    'tox',
    'django',
    'flask',
    'fastapi',
    'uvicorn',
  ]);
