import type { Crash } from 'debugmcp-native';

const PANICKING = /rust_panic|panicking::|panic_fmt/;
const PANIC =
  /^thread '.*?'(?: \(\d+\))? panicked at .*:\n([^]*?)\n(?=note: run with `RUST_BACKTRACE|stack backtrace:|\nthread '|$(?![^]))/gm;

/** By the time that a panic unwinds or aborts, its hook has printed the message. */
export function explain({
  trap,
  signal,
  callers,
  message: payload,
  stderr,
}: Crash): { name: string; message: string } | 'ignore' | undefined {
  if (callers.some((name) => PANICKING.test(name)) && (trap || signal === 'SIGABRT')) {
    const message = (trap && payload) || [...stderr.matchAll(PANIC)].at(-1)?.[1];
    return { name: 'panic', message: message ?? "Its message is on the program's own stderr, unless a hook took it" };
  }
  // Such as C++ code that throws and catches on its own.
  if (trap) return 'ignore';
  const fatal = /(?:fatal runtime error: (.*)|(memory allocation of .*))\n$/.exec(stderr);
  return signal && fatal ? { name: signal, message: fatal[1] ?? fatal[2] ?? '' } : undefined;
}
