/** What test runners and build tools print when all is well. */
export const routineOutput: RegExp[] = [
  /JUnit version \d.*(\r?\n\.+)?/,
  // Maven
  /\[INFO\]( -{3}.*| {2}T E S T S| Scanning for projects\.\.\.| Building .* \d+\.\S+| {3}from .*pom\.xml)?/,
  /\[INFO\] ((Compiling|Copying) \d+ |skip non existing |Nothing to compile|Changes detected|Recompiling the module).*/,
  /\[INFO\] (Using .* (encoding to copy|provider) .*|Tests run: \d+, Failures: 0, Errors: 0,.*)/,
  // Gradle
  /> Task :\S+( UP-TO-DATE| NO-SOURCE| FROM-CACHE| SKIPPED)?/,
];
