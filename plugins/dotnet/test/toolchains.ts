import { delimiter, join } from 'node:path';
import { condaToolchain } from '../../../test/setup/toolchains.ts';

export async function dotnetSdk() {
  const { skip, prefix } = await condaToolchain('dotnet', ['dotnet-sdk=10']);
  const root = join(prefix, 'lib', 'dotnet');
  const env = { PATH: `${root}${delimiter}${process.env.PATH}`, DOTNET_CLI_TELEMETRY_OPTOUT: '1' };
  return { skip, dotnet: join(root, 'dotnet'), env };
}

/** A runtime that has ASP.NET Core. The SDK can only build for it. */
export async function aspNetCore() {
  const { skip, prefix } = await condaToolchain('aspnetcore', ['dotnet-aspnetcore=10']);
  return { skip, dotnet: join(prefix, 'lib', 'dotnet', 'dotnet') };
}
