package debugmcp;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** One thread's stack of calls. */
final class Calls {
  private static final List<WeakReference<Calls>> ALL = new ArrayList<>();
  private static final ThreadLocal<Calls> CURRENT = new InheritableThreadLocal<>() {
    @Override
    protected Calls initialValue() {
      return new Calls();
    }

    /** A pool's thread goes on to serve other callers, so only one that the user's code makes has a parent. */
    @Override
    protected Calls childValue(Calls maker) {
      Calls calls = new Calls();
      Call call = maker.top;
      if (call != null && call.told != null && call.function.is(Function.MAKES_THREADS) && !Stacks.isInPool()) {
        calls.parent = call.id;
        calls.scheduledAt = call.told.id;
      }
      return calls;
    }
  };
  private static int sweepAt = 64;

  Call top;
  /** The program's code that runs meanwhile, such as a class loader, is not recorded. */
  boolean isBusy;
  int test, parent, scheduledAt;
  private Call bottom;
  private Line line;

  static Calls current() {
    return CURRENT.get();
  }

  static synchronized List<Calls> all() {
    List<Calls> living = new ArrayList<>();
    for (WeakReference<Calls> each : ALL) {
      Calls calls = each.get();
      if (calls != null) living.add(calls);
    }
    return living;
  }

  /** Each depth has one Call, which is used again and again. */
  Call push(Function function) {
    Call call = top == null ? bottom : top.child;
    if (call == null) call = grow();
    call.reset(function);
    return top = call;
  }

  Line line() {
    if (line == null) line = new Line();
    return line.clear();
  }

  private Call grow() {
    if (top != null) return top.child = new Call(this, top);
    register(this);
    return bottom = new Call(this, null);
  }

  private static synchronized void register(Calls calls) {
    if (ALL.size() >= sweepAt) {
      List<Calls> living = all();
      ALL.clear();
      for (Calls each : living) ALL.add(new WeakReference<>(each));
      sweepAt = 2 * ALL.size() + 64;
    }
    ALL.add(new WeakReference<>(calls));
  }
}
