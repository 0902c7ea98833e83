/** What test runners and build tools print when all is well. */
export const routineOutput: RegExp[] = [
  /=== RUN {3}.*\r?\n--- PASS: .*| *--- PASS: .* \([\d.]+s\)/,
  /ok {2}\t.*|\? {3}\t.*\[no test files\]/,
];
