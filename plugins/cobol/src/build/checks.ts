// cobc's runtime checks end the program, and a plain build has none. Ours stop in the debugger, and change nothing.

/** Called when a check first fails, with the arguments of a printf. */
export const CHECK_FUNCTION = 'debugmcp_check_failed';
export const CHECKS_HEADER = 'debugmcp-checks.h';

/** The exceptions for which cobc writes calls of each `cob_check_` function. */
const CHECKS = [
  { functions: ['numeric'], exceptions: ['EC-DATA-INCOMPATIBLE'] },
  { functions: ['subscript', 'odo'], exceptions: ['EC-BOUND-SUBSCRIPT', 'EC-BOUND-ODO'] },
  { functions: ['ref_mod_detailed', 'ref_mod_minimal'], exceptions: ['EC-BOUND-REF-MOD'] },
  { functions: ['based', 'linkage'], exceptions: ['EC-DATA-PTR-NULL', 'EC-PROGRAM-ARG-OMITTED'] },
];

export type Check = (typeof CHECKS)[number];

/** The checks that a plain build lacks. Those that the source or the user's flags turn on stay libcob's. */
export function checksAbsentFrom(plainC: string): Check[] {
  return CHECKS.filter(({ functions }) => !callsOf(functions).test(plainC));
}

export function flagsFor(checks: Check[]): string[] {
  return checks.flatMap(({ exceptions }) => exceptions.map((name) => `-fec=${name}`));
}

/** Makes the C of a debug build behave as that of a plain one. No line moves. */
export function asPlainBuild(c: string, plainC: string, added: Check[]): string {
  let result = c.replace('#include <libcob.h>', `#include "${CHECKS_HEADER}"`);
  for (const { functions } of added) result = result.replace(callsOf(functions), 'debugmcp_check_$1 (');
  return plainC.includes('module->module_stmt = 0x') ? result : withoutLocations(result);
}

/**
 * libcob would print the source line in its errors, and give it to FUNCTION EXCEPTION-LOCATION. Each of these lines
 * keeps an instruction, as a breakpoint may be on it.
 */
function withoutLocations(c: string): string {
  return c
    .replace(
      /\bmodule->(module_stmt|statement|section_name|paragraph_name) = [^;]*;$|(?<=^ *)cob_trace_\w+ \(.*\);$/gm,
      'debugmcp_step = 0;',
    )
    .replace(/(?<=^ *module->module_sources = )st_source_files;$/gm, 'NULL;');
}

function callsOf(functions: string[]): RegExp {
  return new RegExp(`(?<=^[ (]*)cob_check_(${functions.join('|')}) \\(`, 'gm');
}

export const CHECKS_SOURCE = String.raw`#include <libcob.h>

static volatile int debugmcp_step;

static void __attribute__ ((noinline, unused))
${CHECK_FUNCTION} (const char *format, ...)
{
  debugmcp_step = 0;
}

/* Each place stops once, so that a loop over bad data can be run to its end. */
#define DEBUGMCP_IF(failed, ...) \
  ({ static char seen; if (!seen && (failed)) { seen = 1; ${CHECK_FUNCTION} (__VA_ARGS__); } (void) 0; })

#define debugmcp_check_numeric(field, name) \
  ({ const cob_field *f_ = (field); DEBUGMCP_IF (f_->data && !cob_is_numeric (f_), "'%s' not numeric", name); })

#define debugmcp_check_subscript(index, max, name, varies) \
  ({ const int i_ = (index); \
     DEBUGMCP_IF (i_ < 1 || i_ > (max), "subscript of '%s' out of bounds: %d", name, i_); })

#define debugmcp_check_odo(count, min, max, name, counter) \
  ({ const int n_ = (count); \
     DEBUGMCP_IF (n_ < (min) || n_ > (max), "OCCURS DEPENDING ON '%s' out of bounds: %d", counter, n_); })

#define debugmcp_check_ref_mod_detailed(name, ends, may_be_empty, size, offset, length) \
  ({ const int s_ = (size), o_ = (offset), l_ = (length), outside_ = o_ < 1 || o_ > s_; \
     DEBUGMCP_IF (outside_ || l_ < !(may_be_empty) || o_ + l_ - 1 > s_, \
                  "%s of '%s' out of bounds: %d, maximum: %d", outside_ ? "offset" : "length", name, \
                  outside_ ? o_ : l_, outside_ ? s_ : s_ - o_ + 1); })

#define debugmcp_check_ref_mod_minimal(name, offset, length) \
  ({ const int o_ = (offset), l_ = (length); \
     DEBUGMCP_IF (o_ < 1 || l_ < 1, "%s of '%s' out of bounds: %d", o_ < 1 ? "offset" : "length", name, \
                  o_ < 1 ? o_ : l_); })

#define debugmcp_check_based(address, name) \
  DEBUGMCP_IF (!(address), "BASED/LINKAGE item %s has NULL address", name)

#define debugmcp_check_linkage(address, name, when) \
  DEBUGMCP_IF (!(address), "LINKAGE item %s not passed by caller", name)
`;
