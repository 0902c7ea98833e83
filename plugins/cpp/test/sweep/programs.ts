// Libraries that Debian has as source, each built by GCC with `-g` and a few lines that use it.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Toolchain } from '../../../../test/setup/toolchains.ts';
import type { Sweep } from '../../../../test/sweep/sweep.ts';
import { doctest, engines } from '../../../native/test/toolchains.ts';
import { clangForPython, googleTest, stb } from '../toolchains.ts';

export const goal = 0.9;
export const env = async () => (await engines())[1].env;

/** An operand that the line tests first. */
const isProgramsOwn = (error: string): boolean =>
  /memory cannot be read|out of range|it is empty|is at the end|division by zero/.test(error);

const using =
  (library: () => Promise<Toolchain>, files: string, name: string, flags: string[], ...program: string[]) =>
  (engine: string) =>
  async (folder: string): Promise<Sweep> => {
    await library();
    const [source, scriptPath] = [join(folder, name), join(folder, 'swept')];
    writeFileSync(source, program.join('\n'));
    execFileSync(name.endsWith('.c') ? 'gcc' : 'g++', ['-g', ...flags, source, '-o', scriptPath, '-lm']);
    const finder = [fileURLToPath(new URL('sites.py', import.meta.url)), files, source, ...flags];
    const python = (await clangForPython()).bin('python3');
    const sites = JSON.parse(execFileSync(python, finder, { encoding: 'utf8', maxBuffer: 1 << 26 }));
    const launch = { scriptPath, adapterLaunchConfig: { engine }, dapLaunchArgs: { justMyCode: false } };
    return { launch, sites, isProgramsOwn };
  };

const GOOGLE_TEST = '/usr/src/googletest/googletest';

export const libraries = {
  GoogleTest: using(
    googleTest,
    '/googletest/(src|include)/',
    'main.cpp',
    ['-std=c++17', `-I${GOOGLE_TEST}`, `-I${GOOGLE_TEST}/include`],
    '#include "src/gtest-all.cc"',
    'TEST(Sums, Fail) { EXPECT_EQ(std::string("a\\nb"), "a\\nc"); EXPECT_NEAR(1.0, 2.0, 0.1); }',
    'TEST(Sums, Pass) { SCOPED_TRACE("here"); RecordProperty("key", 1); EXPECT_STREQ("a", "a"); }',
    'struct Each : testing::TestWithParam<int> {};',
    'TEST_P(Each, Holds) { EXPECT_LT(GetParam(), 2); }',
    'INSTANTIATE_TEST_SUITE_P(Few, Each, testing::Values(1, 2));',
    'int main(int, char **argv) {',
    '  std::string report = std::string("--gtest_output=xml:") + argv[0] + ".xml", filter = "--gtest_filter=*-No.*";',
    '  char *given[] = {argv[0], report.data(), filter.data(), nullptr};',
    '  int count = 3;',
    '  testing::InitGoogleTest(&count, given);',
    '  return RUN_ALL_TESTS();',
    '}',
  ),
  doctest: using(
    doctest,
    '/doctest\\.h$',
    'main.cpp',
    ['-std=c++17'],
    '#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN',
    '#define DOCTEST_BREAK_INTO_DEBUGGER() (void)0',
    '#include <doctest/doctest.h>',
    'TEST_CASE("sums") { INFO("one"); SUBCASE("near") { CHECK(1.0 == doctest::Approx(2.0)); } CHECK(1 + 1 == 2); }',
    'TEST_CASE("throws") { CHECK_THROWS_AS(throw 1, int); MESSAGE("done"); }',
  ),
  'stb (C)': using(
    stb,
    '/stb/',
    'main.c',
    [],
    '#define STB_IMAGE_IMPLEMENTATION',
    '#define STB_IMAGE_WRITE_IMPLEMENTATION',
    '#include <stb/stb_image.h>',
    '#include <stb/stb_image_write.h>',
    'int main(void) {',
    '  unsigned char pixels[8 * 8 * 3];',
    '  int size, width, height, depth;',
    '  for (int i = 0; i < 8 * 8 * 3; i++) pixels[i] = i % 7 * 30;',
    '  unsigned char *png = stbi_write_png_to_mem(pixels, 0, 8, 8, 3, &size);',
    '  return !stbi_load_from_memory(png, size, &width, &height, &depth, 4);',
    '}',
  ),
};

export const programs = Object.fromEntries(
  Object.entries(libraries).flatMap(([name, on]) =>
    ['gdb', 'lldb'].map((engine) => [`${name}, ${engine}`, on(engine)]),
  ),
);
