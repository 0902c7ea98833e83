import type { Crash, Dialect } from 'debugmcp-native';
import { python, pythonModules } from './inspector/modules.ts';

/** What libstdc++ and libc++ print before they abort. */
const TERMINATE = [
  /terminate called after throwing an instance of '(?<name>.*)'\n(?: {2}what\(\): {2}(?<message>[^]*))?$/,
  /terminating (?:due to|with) uncaught exception of type (?<name>\S+?)(?:: (?<message>[^]*))?\n$/,
];

/** Where GoogleTest, Unity and the sanitizers report. failures.py says what. */
const REPORTS = [
  'testing::internal::DefaultGlobalTestPartResultReporter::ReportTestPartResult',
  'UnityTestResultsFailBegin',
  '__sanitizer_report_error_summary',
  '__ubsan_on_report',
];

export const dialect: Dialect = {
  python,
  pythonModules,
  evaluatesCalls: true,
  traps: { uncaught: REPORTS, all: ['__cxa_throw'] },
  catchers: ['__cxa_begin_catch'],
  libraryCode: /\/(google(test|mock)\/(src|include)|include\/g(test|mock))\/|\/unity\.c$/,
  followsForks: true,
  crashesOnPurpose: /DeathTest::AssumeRole|--gtest_internal_run_death_test/,
  toBoolean: (condition) => `!!(${condition})`,
  explain,
};

function explain({ signal, trap, name, message, callers, stderr }: Crash): ReturnType<NonNullable<Dialect['explain']>> {
  // Such as a test that is skipped.
  if (trap === name && REPORTS.includes(trap)) return 'ignore';
  if (signal !== 'SIGABRT') return undefined;
  const thrown = TERMINATE.map((pattern) => pattern.exec(stderr)?.groups).find(Boolean);
  if (thrown?.name) return { name: thrown.name, message: thrown.message?.trim() ?? '' };
  if (callers.includes('__cxa_throw')) return { name: signal, message: 'A C++ exception was not caught' };
  const report = /^SUMMARY: (.*)|^(Assertion failed: .*)/m.exec(stderr.slice(-4000));
  return { name: signal, message: report?.[1] ?? report?.[2] ?? message };
}
