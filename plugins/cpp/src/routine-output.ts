/** What test runners and build tools print when all is well. */
export const routineOutput: RegExp[] = [
  // CMake and make
  /\[ *\d+%\] (Building|Linking|Built target) .*|g?make(\[\d+\])?: (Entering|Leaving) directory .*/,
  // GoogleTest, doctest and CTest
  /Running main\(\) from .*|\[(-{10}|={10})\] .*/,
  /\[ RUN {6}\] .*\r?\n\[ {7}OK \] .*/,
  /\[doctest\] (doctest version is|run with) .*/,
  / +Start +\d+: .*\r?\n *\d+\/\d+ Test +#\d+: .* Passed .*/,
];
