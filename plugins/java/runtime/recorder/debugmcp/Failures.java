package debugmcp;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Describes the exception that failed a test or ended a thread. */
final class Failures {
  private static final int LONGEST = 4000, FRAMES = 20, CAUSES = 3;
  /** How JUnit and Hamcrest word a comparison. */
  private static final Pattern SIDES = Pattern.compile(
      "(?s)expected: ?<(.*)> but was: ?<(.*)>$|Expected: (?:is )?<?(.*?)>?\\s+but: was <?(.*?)>?$");

  private Failures() {}

  static void tell(int test, Throwable error) {
    Line line = new Line().raw("[\"failure\",{\"exception\":").number(Identities.of(error));
    if (test != 0) line.raw(",\"test\":").number(test);
    String text = describe(error);
    Object cause = Fields.get(error, "cause");
    for (int left = CAUSES; left > 0 && cause != error && cause instanceof Throwable each; left--) {
      text += "\nCaused by: " + describe(each);
      cause = Fields.get(each, "cause") == each ? null : Fields.get(each, "cause");
    }
    line.raw(",\"text\":").string(text);
    sides(line, error);
    line.raw(",\"stack\":[");
    int count = 0;
    for (StackTraceElement frame : isOwnedByJdk(error, "getStackTrace") ? error.getStackTrace() : new StackTraceElement[0]) {
      String path = Agent.PATHS.get(frame.getClassName());
      if (path == null || count == FRAMES) continue;
      line.raw(count++ > 0 ? "," : "").raw("{\"path\":").string(path).raw(",\"line\":").number(frame.getLineNumber()).raw('}');
    }
    EventFile.essential(line.raw("]}]\n"));
  }

  private static String describe(Throwable error) {
    String message = messageOf(error);
    String text = error.getClass().getName() + (message == null ? "" : ": " + message);
    return text.length() > LONGEST ? text.substring(0, LONGEST) + "\u2026" : text;
  }

  /** A `getMessage` of the program's is not run. */
  private static String messageOf(Throwable error) {
    String name = error.getClass().getName();
    boolean isSafe = name.startsWith("org.junit.") || name.startsWith("junit.") || isOwnedByJdk(error, "getMessage");
    return isSafe ? error.getMessage() : (String) Fields.get(error, "detailMessage");
  }

  private static boolean isOwnedByJdk(Throwable error, String method) {
    try {
      return error.getClass().getMethod(method).getDeclaringClass().getClassLoader() == null;
    } catch (NoSuchMethodException | LinkageError e) {
      return false;
    }
  }

  private static void sides(Line line, Throwable error) {
    if (!(error instanceof AssertionError)) return;
    Object expected = Fields.get(error, "expected"), actual = Fields.get(error, "actual");
    if (Fields.get(expected, "stringRepresentation") != null && actual != null) {
      sides(line, Fields.get(expected, "value"), Fields.get(actual, "value"));
    } else if (Fields.get(error, "fExpected") != null) {
      sides(line, Fields.get(error, "fExpected"), Fields.get(error, "fActual"));
    } else {
      String message = messageOf(error);
      Matcher match = SIDES.matcher(message == null || message.length() > LONGEST ? "" : message);
      if (!match.find()) return;
      int first = match.group(1) == null ? 3 : 1;
      line.raw(",\"expected\":").string(match.group(first)).raw(",\"actual\":").string(match.group(first + 1));
    }
  }

  private static void sides(Line line, Object expected, Object actual) {
    Previews.preview(line.raw(",\"expected\":"), expected, LONGEST);
    Previews.preview(line.raw(",\"actual\":"), actual, LONGEST);
  }
}
