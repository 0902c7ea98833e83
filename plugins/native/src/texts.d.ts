/** The build turns a Python or C file into its text. */
declare module '*.py' {
  const text: string;
  export default text;
}

declare module '*.c' {
  const text: string;
  export default text;
}

declare module '*.h' {
  const text: string;
  export default text;
}
