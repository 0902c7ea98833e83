/** A language's programs for the cost benchmark. Each file in `subjects` exports one as `subject`. */
export interface Subject {
  /** The first is the one to record. Keep to the names in Python's: `price`, `total`, `fig`, `return total +`. */
  files: Record<string, string>;
  /**
   * A shell line that takes one more word. A number N makes about ten events in each of N passes, and then fails.
   * `loop` makes 20 million passes with a call in each.
   */
  run: string;
  /** A shell line that runs one small failing test. */
  test: string;
  /** The passes of the large run, if not 100,000. */
  passes?: number;
  /** Where a language cannot keep to those names. */
  names?: { price?: string; total?: string; statement?: string };
  env?: () => Promise<Record<string, string | undefined>>;
}
