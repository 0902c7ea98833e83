package debugmcp;

import debugmcp.Function.Statement;
import java.util.ArrayList;
import java.util.List;
import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.Signal;

/** Decides when hot code backs off, and sees to the start and the end. Its counts need not be exact across threads. */
final class Recorder implements Runnable, Signal.Handler {
  /**
   * Until so many events are written: how many a statement of a test gets before anything backs off, and after that how
   * often a function or a statement is recorded.
   */
  private static final int[][] ALLOWANCES = {
    {300_000, 60_000, 100}, {600_000, 10_000, 10}, {1_500_000, 1500, 3}, {Integer.MAX_VALUE, 0, 1},
  };
  private static final int INCLUDED_FACTOR = 20, REVIVING_PASSES = 3, LAST_SHUTDOWN_SLOT = 9;
  private static final List<Function> BACKED_OFF = new ArrayList<>();

  /** Goes up whenever hot code comes back. */
  static volatile int epoch = 1;
  static boolean hasLostEvents;
  private static int epochStart, allowance = ALLOWANCES[0][1], limit = ALLOWANCES[0][2];
  private static boolean hasFailed;

  /** Neither hook is a thread that the program could see. */
  static void start() {
    Recorder hooks = new Recorder();
    SharedSecrets.getJavaLangAccess().registerShutdownHook(LAST_SHUTDOWN_SLOT, false, hooks);
    // A class that first runs on a full stack would stay broken.
    Previews.value(Calls.current().line(), 'L', 0, new ArrayList<>(List.of(hooks)));
    Function.all[0] = null;
    try {
      Signal.handle(new Signal("URG"), hooks);
    } catch (IllegalArgumentException e) {
      // Without the signal, a hang is shown as far as it was recorded.
    }
  }

  static boolean admits(Function function) {
    if (function.epoch != epoch) refresh(function);
    if (!isSpent(function, ++function.calls)) return true;
    function.droppedCalls++;
    function.offIn = backOff(function, 0);
    return false;
  }

  static boolean admits(Function function, Statement statement) {
    if (statement.epoch != epoch) {
      statement.epoch = epoch;
      statement.hits = 0;
    }
    if (statement.offIn != epoch) {
      if (!isSpent(function, ++statement.hits)) return true;
      statement.offIn = backOff(function, statement.id);
    }
    function.droppedSteps++;
    return false;
  }

  /** A loop in a test brings hot code back on its first passes only. */
  static void drive(Statement statement) {
    if (statement.passes < (allowance > 0 ? REVIVING_PASSES : 1)) {
      statement.passes++;
      revive();
    }
  }

  static synchronized void revive() {
    epochStart = EventFile.count;
    int[] row = ALLOWANCES[0];
    for (int next = 1; epochStart >= row[0]; next++) row = ALLOWANCES[next];
    allowance = row[1];
    limit = row[2];
    if (EventFile.isFull) return;
    epoch++;
    if (BACKED_OFF.isEmpty()) return;
    countDropped();
    BACKED_OFF.clear();
    EventFile.lasting(new Line().raw("[\"on\"]\n"));
  }

  static void notice(String reason) {
    EventFile.essential(new Line().raw("[\"notice\",{\"reason\":").string(reason).raw("}]\n"));
  }

  static void fault(Throwable error) {
    if (hasFailed) return;
    hasFailed = true;
    notice("Some events are missing, as the recorder met " + error);
  }

  @Override
  public void run() {
    if (EventFile.count == 0) return;
    countDropped();
    if (hasLostEvents) notice("Some events are missing, as the program ran out of stack or memory");
    EventFile.essential(new Line().raw("[\"end\"]\n"));
  }

  /** The run hangs, and is about to be ended: shows where each thread that waits is, and what goes on repeating. */
  @Override
  public void handle(Signal signal) {
    revive();
    allowance = 2000;
    limit = 20;
    try {
      // A thread that runs catches up by itself meanwhile.
      Thread.sleep(100);
      for (Calls thread : Calls.all()) {
        Call top = thread.top;
        if (top != null && !thread.isBusy && !top.isLive) top.catchUp(new Line());
      }
    } catch (InterruptedException | RuntimeException e) {
      fault(e);
    }
  }

  private static void refresh(Function function) {
    function.epoch = epoch;
    function.calls = 0;
  }

  private static boolean isSpent(Function function, int count) {
    int factor = function.is(Function.INCLUDED) ? INCLUDED_FACTOR : 1;
    return EventFile.isFull || (count > limit * factor && EventFile.count - epochStart >= allowance * factor);
  }

  private static synchronized int backOff(Function function, int statement) {
    if (!BACKED_OFF.contains(function)) BACKED_OFF.add(function);
    EventFile.declare(function);
    EventFile.lasting(new Line().raw("[\"off\",").number(function.id).raw(',').number(statement).raw("]\n"));
    return epoch;
  }

  private static synchronized void countDropped() {
    for (Function function : BACKED_OFF) {
      EventFile.dropped(function, function.droppedCalls, function.droppedSteps);
      function.droppedCalls = function.droppedSteps = 0;
    }
  }
}
