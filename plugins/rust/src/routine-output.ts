/** What test runners and build tools print when all is well. */
export const routineOutput: RegExp[] = [
  / +(Compiling|Checking|Downloaded|Downloading|Fresh) \S+ v\d.*| +Finished `?\w+`? .*target\(s\) in .*/,
  // Cargo repeats the compiler's warnings on every run. The line that counts them stays.
  /warning: .*\r?\n +--> .*(\r?\n.+)*/,
  / +Running (unittests )?\S+ \(.*\)/,
  /running \d+ tests?|test .* \.\.\. ok|test result: ok\. .*/,
];
