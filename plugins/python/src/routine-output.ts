/** What test runners and build tools print when all is well. */
export const routineOutput: RegExp[] = [
  // pytest
  /=+ test session starts =+\r?\nplatform .*(\r?\n(cachedir|rootdir|configfile|testpaths|plugins|asyncio): .*)*/,
  /(collecting \.\.\. )?collected \d+ items?( \/ \d+ (de)?selected)*/,
  /(\S+\.py |(?=\S*\.))[.sxX]*F?( +\[ *\d+%\])?/,
  /\S+\.py::.* PASSED +\[ *\d+%\]/,
  // unittest
  /\w+ \([\w.]+\) \.\.\. ok/,
];
