// The functions of runtimes and test frameworks that tell of tests, failures and the end of a process.
import type { ElfSymbol, Image } from '../binary/image.ts';
import { decodeAll, type Instruction } from '../binary/x86.ts';
import type { Sites } from './sites.ts';

/** As in runtime/recorder.h. */
export const PROBE = {
  raise: 1,
  catch: 2,
  assert: 3,
  sanitizer: 4,
  undefinedBehavior: 5,
  rustTest: 6,
  rustResult: 7,
  googleTest: 8,
  googlePart: 9,
  endOfTest: 10,
  catchResult: 11,
  catchSides: 12,
  doctestLog: 13,
  doctestLogged: 14,
  doctestMessage: 15,
  openLibrary: 16,
  unityTest: 17,
  unityFailure: 18,
};

/** A part of a mangled name, the probe at the function's entry, and the one at its returns. */
const PROBES: [name: string, entry: number, exit?: number][] = [
  ['\0_Unwind_RaiseException\0', PROBE.raise],
  ['\0__cxa_begin_catch\0', PROBE.catch],
  ['__rust_panic_cleanup\0', PROBE.catch],
  ['\0UnityDefaultTestRun\0', PROBE.unityTest, PROBE.endOfTest],
  ['\0UnityTestResultsFailBegin\0', PROBE.unityFailure],
  ['\0UnityFail\0', PROBE.unityFailure],
  ['\0dlopen\0', PROBE.openLibrary],
  ['\0__assert_fail\0', PROBE.assert],
  ['\0__sanitizer_report_error_summary\0', PROBE.sanitizer],
  ['\0__ubsan_on_report\0', PROBE.undefinedBehavior],
  ['17TestEventRepeater11OnTestStartERKNS_8TestInfoE\0', PROBE.googleTest],
  ['17TestEventRepeater16OnTestPartResultERKNS_14TestPartResultE\0', PROBE.googlePart],
  ['17TestEventRepeater9OnTestEndERKNS_8TestInfoE\0', PROBE.endOfTest],
  ['\0_ZN5Catch10RunContext14assertionEndedERKNS_15AssertionResultE\0', PROBE.catchResult],
  ['\0_ZN5Catch10RunContext14assertionEndedEONS_15AssertionResultE\0', PROBE.catchResult],
  [
    '\0_ZN5Catch29formatReconstructedExpressionERSoRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEENS_9StringRefES8_\0',
    PROBE.catchSides,
  ],
  ['\0_ZN7doctest6detail13ResultBuilder3logEv\0', PROBE.doctestLog, PROBE.doctestLogged],
  ['\0_ZN7doctest6detail14MessageBuilder3logEv\0', PROBE.doctestLog, PROBE.doctestMessage],
];

/** In the order of runtime/signals.c. They run while traps are blocked, so they get a jump and no trap. */
const DETOURS = [
  'sigaction',
  'sigprocmask',
  'pthread_sigmask',
  'sigsuspend',
  'pselect',
  'ppoll',
  'epoll_pwait',
  '_exit',
  'execve',
];
const JUMP_BYTES = 5;

export function addProbes(image: Image, sites: Sites): void {
  for (const [name, entry, exit] of PROBES) {
    for (const symbol of image.symbols(name)) {
      const all = instructionsOf(image, symbol);
      if (all[0]) sites.add({ instruction: all[0], probe: entry });
      for (const instruction of exit ? all.slice(1) : [])
        if (instruction.kind === 'return') sites.add({ instruction, probe: exit });
    }
  }
}

/** For the C library. Returns whether signals can be kept working. */
export function addDetours(image: Image, sites: Sites): boolean {
  const done = DETOURS.map((name, kind) => {
    const [symbol] = image.symbols(`\0${name}\0`);
    if (!symbol) return true;
    const all = instructionsOf(image, symbol);
    const end = symbol.address + JUMP_BYTES;
    const replaced = all.filter(({ address }) => address < end);
    const isSafe =
      symbol.size >= JUMP_BYTES &&
      replaced.length > 0 &&
      replaced.every((each) => each.kind !== 'fixed') &&
      all.every(({ target = 0 }) => target <= symbol.address || target >= end);
    if (isSafe) sites.addDetour(kind, replaced);
    return isSafe;
  });
  return done.slice(0, 3).every(Boolean);
}

function instructionsOf(image: Image, { address, size }: ElfSymbol): Instruction[] {
  const code = image.code(address, address + size);
  return (code && decodeAll(code, address)) ?? [];
}
