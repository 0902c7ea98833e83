import { differential } from 'debugmcp-plugin-api/testing';

differential({
  plugin: new URL('..', import.meta.url),
  sample: new URL('fixtures/differential', import.meta.url),
  programs: ['lazy.cjs', 'errors.mjs', 'threads.cjs'],
  plain: ({ program }) => ({ command: process.execPath, args: [program] }),
  stopsPerLine: 1,
});
