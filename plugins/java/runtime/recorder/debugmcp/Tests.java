package debugmcp;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Turns what JUnit 4 and the JUnit Platform tell their listeners into events. */
final class Tests {
  private static final Map<Object, Test> RUNNING = new HashMap<>();
  static int open;
  private static int count;
  /** The Platform runs JUnit 4 tests too, and then both tell of them. */
  private static boolean hasPlatform;

  private static final class Test {
    final int id = ++count;
    final Calls thread = Calls.current();
    String outcome = "passed";
  }

  private Tests() {}

  static synchronized void on(String event, Object subject, Object result) throws ReflectiveOperationException {
    Calls thread = Calls.current();
    boolean isPlatform = event.startsWith("execution");
    while (thread.top != null && thread.top.mayHaveEnded()) Probe.thrown(null, thread.top);
    // A test may run tests of its own, and expect them to fail.
    if ((thread.top != null && thread.test != 0) || (hasPlatform && !isPlatform)) return;
    hasPlatform = isPlatform;
    if (isPlatform) onPlatform(event, subject, result);
    else onJUnit4(event.substring("fireTest".length()), subject);
  }

  private static void onJUnit4(String event, Object subject) throws ReflectiveOperationException {
    boolean isFailure = event.contains("Fail");
    Object description = isFailure ? call(subject, "getDescription") : subject;
    // A failure in a class's set-up, or a test that is ignored, has had no start.
    boolean isWhole = !RUNNING.containsKey(description) && !event.equals("Started");
    if (isWhole && event.equals("Finished")) return;
    if (isWhole || event.equals("Started")) {
      begin(description, (String) call(description, "getClassName"), (String) call(description, "getMethodName"));
    }
    if (event.equals("Failure")) fail(description, (Throwable) call(subject, "getException"));
    else if (isFailure || event.equals("Ignored")) RUNNING.get(description).outcome = "skipped";
    if (isWhole || event.equals("Finished")) end(description);
  }

  private static void onPlatform(String event, Object descriptor, Object result) throws ReflectiveOperationException {
    boolean isStart = event.endsWith("Started");
    String status = isStart ? "" : event.endsWith("Skipped") ? "ABORTED" : ((Enum<?>) call(result, "getStatus")).name();
    if (!(Boolean) call(descriptor, "isTest") && !status.equals("FAILED")) return;
    if (!RUNNING.containsKey(descriptor)) {
      Object source = ((Optional<?>) call(descriptor, "getSource")).orElse(null);
      String method = (String) Fields.get(source, "methodName"), type = (String) Fields.get(source, "className");
      // Each run of a parameterized test ends in its index.
      String legacy = (String) call(descriptor, "getLegacyReportingName");
      if (method != null && legacy.endsWith("]")) method += legacy.substring(legacy.lastIndexOf('['));
      begin(descriptor, type == null ? legacy : type, method);
    }
    if (status.equals("FAILED")) fail(descriptor, (Throwable) ((Optional<?>) call(result, "getThrowable")).orElse(null));
    if (status.equals("ABORTED")) RUNNING.get(descriptor).outcome = "skipped";
    if (!isStart) end(descriptor);
  }

  private static void begin(Object key, String type, String method) {
    Test test = new Test();
    RUNNING.put(key, test);
    String path = Agent.PATHS.get(type);
    String name = path == null && method == null ? type : type.substring(type.lastIndexOf('.') + 1).replace('$', '.');
    Line line = new Line().raw("[\"test\",").number(test.id).raw(",{\"name\":").string(method == null ? name : name + "." + method);
    if (path != null) line.raw(",\"path\":").string(path);
    EventFile.mark(0);
    EventFile.essential(line.raw(",\"startedAt\":").number(System.currentTimeMillis()).raw("}]\n"));
    test.thread.test = test.id;
    open = RUNNING.size();
    Recorder.revive();
    if (open == 1) EventFile.mark(test.id);
  }

  private static void fail(Object key, Throwable error) {
    Test test = RUNNING.get(key);
    test.outcome = "failed";
    if (error != null) Failures.tell(test.id, error);
  }

  private static void end(Object key) {
    Test test = RUNNING.remove(key);
    open = RUNNING.size();
    test.thread.test = 0;
    if (test.outcome.equals("passed")) EventFile.takeBack(test.id);
    EventFile.mark(0);
    EventFile.essential(new Line().raw("[\"result\",").number(test.id).raw(',').string(test.outcome).raw("]\n"));
  }

  private static Object call(Object target, String name) throws ReflectiveOperationException {
    Method method = target.getClass().getMethod(name);
    method.trySetAccessible();
    return method.invoke(target);
  }
}
