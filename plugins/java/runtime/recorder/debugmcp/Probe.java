package debugmcp;

/** What rewritten code calls. Hot code that has backed off gets no further than this, so it is kept small to inline. */
public final class Probe {
  private Probe() {}

  public static Call enter(int function) {
    return Calls.current().push(Function.all[function]);
  }

  public static void argument(long value, Call call, int place) {
    call.numbers[place] = value;
  }

  public static void argument(Object value, Call call, int place) {
    call.objects[place] = value;
  }

  public static void begin(Call call) {
    if (call.function.offIn == Recorder.epoch) call.function.droppedCalls++;
    else call.run(Call.BEGIN, 0, 0, null);
  }

  public static void step(Call call, int statement) {
    if (statement == call.at) return;
    if (call.isLive || call.function.statements[statement].offIn != Recorder.epoch) {
      call.run(Call.STEP, statement, 0, null);
    } else {
      call.at = statement;
      call.function.droppedSteps++;
    }
  }

  /** The statement is about to repeat. */
  public static void again(Call call) {
    if (call.at >= 0) call.at = ~call.at;
  }

  public static void value(long value, Call call, int site) {
    if (call.isLive) call.run(Call.VALUE, site, value, null);
  }

  public static void value(Object value, Call call, int site) {
    if (call.isLive) call.run(Call.VALUE, site, 0, value);
  }

  /** A constructor is about to call another, of this class. */
  public static void delegate(Call call, int owner) {
    call.delegate = owner;
  }

  public static void constructed(Object self, Call call) {
    call.delegate = 0;
    call.objects[0] = self;
    if (call.identity != 0) call.run(Call.BIND, 0, 0, self);
  }

  public static void leave(long value, Call call) {
    if (call.id != 0) call.run(Call.RETURN, 0, value, null);
    call.pop();
  }

  public static void leave(Object value, Call call) {
    if (call.id != 0) call.run(Call.RETURN, 0, 0, value);
    call.pop();
  }

  public static void thrown(Object error, Call call) {
    if (call.id != 0 || call.depth == 0) call.run(Call.THROW, 0, 0, error);
    call.pop();
    // A constructor cannot catch what the one that it called has thrown.
    if (call.isDelegate()) thrown(error, call.parent);
  }

  public static void hook(String method, Object self, Object first, Object second) {
    try {
      if (method.equals("genClass")) Fields.set(self, "varDebugInfo");
      else Tests.on(method, first, second);
    } catch (ReflectiveOperationException | RuntimeException e) {
      Recorder.fault(e);
    }
  }
}
