import { condaToolchain, debianToolchain, npmPackages } from '../setup/toolchains.ts';

export const wine = () => debianToolchain(['wine', 'wine64'], '/usr/lib/wine/wine64');
export const node = () => condaToolchain('windows-node', ['nodejs=22'], 'win-64');
export const python = () => condaToolchain('windows-python', ['python=3.13', 'debugpy=1.8', 'pytest'], 'win-64');
export const java = () => condaToolchain('windows-java', ['openjdk=21'], 'win-64');
export const runners = () => npmPackages('windows-runners', ['jest@29', 'mocha@11']);
export const dotnet = () => condaToolchain('windows-dotnet', ['dotnet-sdk=10'], 'win-64');
