/** The JVM dials in, so it opens no port of its own, and prints nothing. */
export function agentOption(port: number): string {
  return `-agentlib:jdwp=transport=dt_socket,server=n,suspend=y,address=127.0.0.1:${port}`;
}
