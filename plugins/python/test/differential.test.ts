import { differential, type Differential } from 'debugmcp-plugin-api/testing';
import { debians, newest } from './toolchains.ts';

const declaration: Differential = {
  plugin: new URL('..', import.meta.url),
  sample: new URL('fixtures/differential', import.meta.url),
  programs: ['hooks.py', 'lifetimes.py', 'threads.py', 'recursion.py', 'children.py'],
  plain: ({ program }) => ({ command: 'python3', args: [program] }),
  stopsPerLine: 1,
};
const BUFFERED = { PYTHONUNBUFFERED: '' };

const [recent, old] = [await newest(), await debians()];
differential(declaration, {
  title: 'python 3.13, debugpy 1.8',
  skip: recent.skip,
  env: { ...recent.env, ...BUFFERED },
});
differential(declaration, {
  title: "Debian's python and debugpy 1.6",
  skip: old.skip,
  env: { ...old.env, ...BUFFERED },
});
