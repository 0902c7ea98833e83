/** What test runners and build tools print when all is well. */
export const routineOutput: RegExp[] = [
  / {2}(Determining projects to restore\.\.\.|All projects are up-to-date for restore\.|Restored .*|\S+ -> .*\.dll)/,
  /Test run for .*|VSTest version .*|Starting test execution, please wait\.\.\.|A total of \d+ test files matched .*/,
];
