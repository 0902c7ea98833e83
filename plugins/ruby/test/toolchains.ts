import { condaToolchain, debianToolchain } from '../../../test/setup/toolchains.ts';

export async function newest() {
  const { skip, env, prefix } = await condaToolchain('ruby', ['ruby=4.0']);
  return { title: 'Ruby 4.0, rdbg 1.11', skip, env: { ...env, RDBG_PATH: `${prefix}/bin/rdbg` } };
}

export async function debians() {
  const { skip, env, prefix } = await debianToolchain(['ruby', 'ruby-bundler', 'ruby-rspec'], '/usr/bin/rspec');
  return { title: "Debian's Ruby 3.1, rdbg 1.4", skip, env: { ...env, RDBG_PATH: `${prefix}/bin/rdbg3.1` } };
}

export const frameworks = () => debianToolchain(['ruby-sinatra', 'ruby-railties'], '/usr/share/doc/ruby-railties');
