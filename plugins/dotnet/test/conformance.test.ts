import { conformance } from 'debugmcp-plugin-api/testing';
import which from 'which';
import { declaration } from './declaration.ts';
import { dotnetSdk } from './toolchains.ts';

const { skip, env } = await dotnetSdk();
conformance(declaration, { title: '.NET 10, built-in engine', skip, env, options: { engine: 'builtin' } });

const hasNetcoredbg = process.env.NETCOREDBG_PATH ?? (await which('netcoredbg', { nothrow: true }));
conformance(
  { ...declaration, hasCommonPreviews: false, cannot: [...declaration.cannot, 'returnValues', 'sources'] },
  {
    title: '.NET 10, netcoredbg',
    skip: hasNetcoredbg ? skip : 'No package registry carries netcoredbg. Set NETCOREDBG_PATH to run these.',
    env,
    options: { engine: 'netcoredbg' },
  },
);
