package debugmcp;

/** Why an expression cannot be compiled. */
final class Refusal extends RuntimeException {
  /** `syntax` or `error` for a fault of the expression, and `file` for one of the source around it. */
  final String kind;

  Refusal(String kind, String message) {
    super(message);
    this.kind = kind;
  }
}
