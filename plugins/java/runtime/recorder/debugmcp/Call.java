package debugmcp;

import debugmcp.Function.Site;
import debugmcp.Function.Statement;
import java.util.ArrayDeque;
import java.util.Arrays;
import jdk.internal.vm.annotation.DontInline;

/** A call under way, which turns its probes into events. To inline all this costs the JIT more than it saves. */
public final class Call {
  static final int BEGIN = 0, STEP = 1, VALUE = 2, BIND = 3, RETURN = 4, THROW = 5;
  private static final int NOWHERE = Integer.MIN_VALUE;

  final Calls thread;
  final Call parent;
  final int depth;
  Call child;
  Function function;
  /** 0 while the file does not have it. */
  int id;
  /** The statement that it is at, recorded or not. Its complement once that has ended. */
  int at;
  /** The last step that the file has, and whether that is still under way. */
  Statement told;
  boolean isLive;
  /** Of a constructor: its object's identity, and the class whose constructor it is calling. */
  int identity, delegate;
  long[] numbers = new long[4];
  Object[] objects = new Object[4];

  /** Whether its statements bring hot code back, as those of a test or of `main` do. */
  private boolean drives;
  private long seen;
  /** The containers that the statement has read and may change, each with a hash of its preview. */
  private int watched;
  private Site[] watchedSites;
  private Object[] watchedObjects;
  private int[] watchedHashes;

  Call(Calls thread, Call parent) {
    this.thread = thread;
    this.parent = parent;
    depth = parent == null ? 0 : parent.depth + 1;
  }

  void reset(Function called) {
    if (function != called) {
      int count = called.parameters.length();
      if (count > numbers.length) {
        numbers = new long[count];
        objects = new Object[count];
      }
      function = called;
    }
    id = identity = delegate = 0;
    at = NOWHERE;
    isLive = false;
  }

  /** It lets go of the arguments, which must not live longer than they would. */
  void pop() {
    for (int place = function.parameters.length() - 1; place >= 0; place--) objects[place] = null;
    thread.top = parent;
  }

  /** A constructor has no handler until it has called its superclass's, so it may have ended unseen. */
  boolean mayHaveEnded() {
    return function.is(Function.CONSTRUCTS) && objects[0] == null;
  }

  boolean isDelegate() {
    return parent != null && parent.delegate == function.owner && function.is(Function.CONSTRUCTS);
  }

  /** No fault of the recorder's may reach the program. */
  @DontInline
  void run(int action, int index, long number, Object object) {
    if (thread.isBusy) return;
    thread.isBusy = true;
    try {
      // A call that a constructor's exception ended has had no word of it.
      while (thread.top != this && thread.top != null && thread.top.depth > depth) {
        Call ended = thread.top;
        ended.end('x', 0, action == THROW ? object : null);
        ended.pop();
      }
      switch (action) {
        case BEGIN -> begin();
        case STEP -> step(index);
        case VALUE -> value(function.sites[index], number, object);
        case BIND -> Identities.bind(object, identity);
        default -> end(action == RETURN ? 'r' : 'x', number, object);
      }
      if (action == THROW && depth == 0 && object != null && Stacks.letsPass()) Failures.tell(0, (Throwable) object);
    } catch (VirtualMachineError e) {
      // The program is out of stack or memory, and will find that out by itself.
      Recorder.hasLostEvents = true;
    } catch (RuntimeException | LinkageError e) {
      Recorder.fault(e);
    } finally {
      thread.isBusy = false;
    }
  }

  /** Brings the file up to where this call is. Its callers come first. */
  @DontInline
  void catchUp(Line line) {
    if (id == 0) {
      ArrayDeque<Call> untold = new ArrayDeque<>();
      for (Call each = this; each != null && each.id == 0; each = each.parent) untold.push(each);
      for (Call each : untold) {
        if (each.function.droppedCalls > 0) each.function.droppedCalls--;
        each.tell(line, true);
      }
    }
    if (at == NOWHERE) return;
    Statement statement = function.statements[at < 0 ? ~at : at];
    if (statement != told) EventFile.step(this, told = statement);
  }

  private void begin() {
    if (Recorder.admits(function)) tell(thread.line(), false);
  }

  @DontInline
  private void tell(Line line, boolean isLate) {
    if (parent != null) {
      parent.catchUp(line);
      parent.handOver(this);
    }
    line.clear().raw(",[");
    boolean constructs = function.is(Function.CONSTRUCTS);
    for (int place = 0; place < function.parameters.length(); place++) {
      if (place > 0) line.raw(',');
      if (place == 0 && constructs && objects[0] == null) {
        line.number(identity = isDelegate() && parent.identity != 0 ? parent.identity : Identities.next());
      } else Previews.value(line, function.parameters.charAt(place), numbers[place], objects[place]);
    }
    line.raw(']');
    boolean isFirst = parent == null;
    if (isLate || (isFirst && (thread.test != 0 || thread.parent != 0))) {
      line.raw(",{\"isLate\":").raw(isLate ? "true" : "false");
      if (isFirst) line.raw(",\"test\":").number(thread.test).raw(",\"scheduledAt\":").number(thread.scheduledAt);
      line.raw('}');
    }
    drives = isFirst ? Tests.open > 0 || function.is(Function.MAIN) : depth == 1 && parent.function.is(Function.MAIN);
    told = null;
    watched = 0;
    id = EventFile.call(function, isFirst ? thread.parent : parent.id, line);
  }

  @DontInline
  private void step(int index) {
    finish(true);
    Statement statement = function.statements[index];
    if (id != 0 && drives) Recorder.drive(statement);
    if (Recorder.admits(function, statement)) {
      at = NOWHERE;
      catchUp(thread.line());
      EventFile.step(this, told = statement);
      seen = 0;
      isLive = true;
    }
    at = index;
  }

  @DontInline
  private void value(Site site, long number, Object object) {
    boolean writes = site.is(Function.WRITES);
    if (site.statement() != told || (!writes && (seen & site.bit()) != 0)) return;
    seen |= site.bit();
    Line line = thread.line().raw(site.key());
    Object value = site.is(Function.CHANGED) ? Containers.backing(object) : object;
    if (site.is(Function.IDENTITY_ONLY) && object != null) line.number(Identities.of(object));
    else Previews.value(line, site.type(), number, object);
    EventFile.pairs(this, writes ? 'w' : 'v', line);
    if (site.is(Function.WATCHED | Function.CHANGED) && Containers.isContainer(value)) watch(site, value, line.hash());
  }

  private void watch(Site site, Object container, int hash) {
    if (watchedSites == null) {
      watchedSites = new Site[8];
      watchedObjects = new Object[8];
      watchedHashes = new int[8];
    }
    if (watched == watchedSites.length) return;
    watchedSites[watched] = site;
    watchedObjects[watched] = container;
    watchedHashes[watched++] = hash;
  }

  /** A recorded call tells of its own changes to what it is given. */
  private void handOver(Call callee) {
    for (int place = 0; isLive && place < watched; place++) {
      if (watchedSites[place].is(Function.CHANGED)) continue;
      for (Object each : callee.objects) if (each == watchedObjects[place]) watchedObjects[place] = null;
    }
  }

  /** Tells what the statement has changed, and which of its paths it did not come to read. */
  @DontInline
  private void finish(boolean isInOrder) {
    if (!isLive) return;
    isLive = false;
    if ((told.listed & ~seen) != 0) {
      Line line = thread.line();
      for (Site site : told.sites) if ((told.listed & ~seen & site.bit()) != 0) line.raw(site.key()).raw("null");
      EventFile.pairs(this, 'v', line);
    }
    for (int place = 0; place < watched; place++) {
      if (watchedObjects[place] == null) continue;
      Site site = watchedSites[place];
      Line line = thread.line().raw(site.key());
      Previews.value(line, 'L', 0, watchedObjects[place]);
      boolean isChanged = (isInOrder && site.is(Function.CHANGED)) || line.hash() != watchedHashes[place];
      if (isChanged) EventFile.pairs(this, 'w', line);
    }
    if (watched > 0) Arrays.fill(watchedObjects, null);
    watched = 0;
  }

  @DontInline
  private void end(char kind, long number, Object object) {
    if (id == 0) return;
    finish(kind == 'r');
    catchUp(thread.line());
    Line line = thread.line().raw(',');
    if (kind == 'x' && object == null) line.raw("null");
    else if (kind == 'x') Previews.value(line, 'L', 0, object);
    else if (function.is(Function.CONSTRUCTS)) Previews.value(line, 'L', 0, objects[0]);
    else Previews.value(line, function.result, number, object);
    EventFile.end(this, kind, line);
    id = 0;
    told = null;
  }
}
