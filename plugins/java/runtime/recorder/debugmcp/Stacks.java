package debugmcp;

/** What the current thread's stack says of the code around a recorded call. */
final class Stacks {
  private static final String[] PASSING = {
    "java.lang.Thread.", "java.lang.VirtualThread", "jdk.internal.vm.", "java.util.concurrent.ThreadPoolExecutor",
    "java.util.Timer", "jdk.internal.reflect.", "java.lang.reflect.Method.", "java.lang.invoke.",
    "com.sun.tools.javac.launcher.", "java.lang.Class.forName", "debugmcp.",
  };

  private Stacks() {}

  /** Whether nothing below the outermost recorded call catches what that throws. */
  static boolean letsPass() {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      String name = frame.getClassName() + "." + frame.getMethodName();
      boolean passes = Agent.PATHS.containsKey(frame.getClassName());
      for (String prefix : PASSING) passes |= name.startsWith(prefix);
      if (!passes) return false;
    }
    return true;
  }

  static boolean isInPool() {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (Agent.PATHS.containsKey(frame.getClassName())) return frame.getMethodName().equals("newThread");
      if (frame.getClassName().startsWith("java.util.")) return true;
    }
    return true;
  }
}
