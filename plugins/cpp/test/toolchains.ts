import { debianToolchain } from '../../../test/setup/toolchains.ts';

export const clang = () =>
  debianToolchain(['clang-22', 'libc++-22-dev', 'libc++abi-22-dev'], '/usr/lib/llvm-22/include/c++/v1/vector');
export const clangForPython = () =>
  debianToolchain(['clang-22', 'python3-clang-22'], '/usr/lib/python3/dist-packages/clang/cindex.py');
export const googleTest = () => debianToolchain(['libgtest-dev'], '/usr/include/gtest/gtest.h');
export const stb = () => debianToolchain(['libstb-dev'], '/usr/include/stb/stb_image.h');
