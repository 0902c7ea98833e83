/** What test runners and build tools print when all is well. */
export const routineOutput: RegExp[] = [
  // minitest, test-unit and RSpec
  /# Running:|Loaded suite .*\r?\nStarted/,
  /\.[.S*]*/,
];
