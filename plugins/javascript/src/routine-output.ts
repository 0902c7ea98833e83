/** What test runners and build tools print when all is well. */
export const routineOutput: RegExp[] = [
  // npm
  /npm (warn Unknown \w+ config|notice).*/,
  /> (\S+@\S+ \S+|test)\r?\n> .*/,
  // Vitest, Jest, Mocha and node:test
  / RUN {2}v\d.*/,
  / ?PASS +\S+\.[cm]?[jt]sx?.*/,
  / +[✓✔] .*|✔ .* \([\d.]+ms\)/,
  / {2}\[[▬⋅.]+\]/,
  /TAP version \d+/,
  / *# Subtest: .*\n *ok \d+ - .*\n *---(\n *(duration_ms|type): .*)*\n *\.\.\./,
];
