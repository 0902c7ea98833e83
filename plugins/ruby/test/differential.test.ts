import { differential } from 'debugmcp-plugin-api/testing';
import { debians, newest } from './toolchains.ts';

for (const setting of [await newest(), await debians()]) {
  differential(
    {
      plugin: new URL('..', import.meta.url),
      sample: new URL('fixtures/differential', import.meta.url),
      programs: ['hooks.rb', 'reopened.rb', 'threads.rb', 'lifetimes.rb'],
      plain: ({ program }) => ({ command: 'ruby', args: [program] }),
    },
    setting,
  );
}
