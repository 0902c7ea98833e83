package debugmcp;

import debugmcp.Function.Statement;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import jdk.internal.vm.annotation.DontInline;

/** The event file. It is mapped into memory, so what was written outlasts a kill or a crash without any flush. */
final class EventFile {
  /** Room that is always in hand, to tell of failures and of the end. */
  private static final int RESERVE = 48 * 1024;
  /** After so many events, a test that passes keeps only which statements it ran. */
  private static final int KEPT_WHOLE = 200_000;
  private static final byte[] ZEROS = new byte[64 * 1024];
  private static final Line HEAD = new Line(), LASTING = new Line();
  private static final List<Function> CALLED = new ArrayList<>();
  private static final List<Statement> COVERED = new ArrayList<>();

  static int count;
  static boolean isFull;
  private static String path;
  private static byte[] header;
  private static RandomAccessFile file;
  private static ByteBuffer map;
  private static int maxBytes, size, position, calls;
  /** The call and the kind of the last line, if more pairs may go on it. */
  private static int openCall;
  private static char openKind;
  /** The stretch that may be taken back: its test or 0, its start, and its calls that have not ended. */
  private static int markedTest, mark, markedCount, markedCalls, unended;

  private EventFile() {}

  static void prepare(String where, int most, byte[] firstLine) {
    path = where;
    maxBytes = most;
    header = firstLine;
  }

  static synchronized void declare(Function function) {
    if (function.declaration != null) lasting(function.declaration);
    function.declaration = null;
  }

  static synchronized int call(Function function, int parent, Line rest) {
    declare(function);
    event(head('c', calls + 1).raw(',').number(function.id).raw(',').number(parent).raw(rest), 0, 'c');
    if (markedTest != 0 && function.callsSinceMark++ == 0) CALLED.add(function);
    unended++;
    return ++calls;
  }

  static synchronized void step(Call call, Statement statement) {
    event(head('s', call.id).raw(statement.head), call.id, 'v');
    if (markedTest == 0 || statement.coveredIn == markedTest) return;
    statement.coveredIn = markedTest;
    COVERED.add(statement);
  }

  /** A value is written as it is read, on its step's line while that is the last. */
  static synchronized void pairs(Call call, char kind, Line pairs) {
    if (openCall == call.id && openKind == kind && hasRoom(pairs.length)) {
      map.put(position - 2, pairs.raw("]\n").bytes, 0, pairs.length);
      position += pairs.length -= 2;
    } else event(head(kind, call.id).raw(pairs), call.id, kind);
  }

  static synchronized void end(Call call, char kind, Line value) {
    event(head(kind, call.id).raw(value), 0, kind);
    if (call.id > markedCalls) unended--;
  }

  static void dropped(Function function, long calls, long steps) {
    lasting(new Line().raw("[\"dropped\",").number(function.id).raw(',').number(calls).raw(',').number(steps).raw("]\n"));
  }

  static void lasting(byte[] lines) {
    if (lines.length > 0) lasting(new Line().raw(lines));
  }

  /** For whole lines that must outlast `takeBack`. */
  static synchronized void lasting(Line lines) {
    if (hasRoom(lines.length)) put(lines);
    if (markedTest != 0) LASTING.raw(lines);
  }

  /** Written even when the file is full, while the reserve lasts. */
  static synchronized void essential(Line line) {
    if (hasRoom(line.length)) lasting(line);
    else if (position + line.length <= size) put(line);
  }

  /** Begins the stretch of a test that runs alone, or with 0 gives up the current one. */
  static synchronized void mark(int test) {
    for (Function function : CALLED) function.callsSinceMark = 0;
    CALLED.clear();
    COVERED.clear();
    LASTING.clear();
    markedTest = count > KEPT_WHOLE ? test : 0;
    mark = position;
    markedCount = count;
    markedCalls = calls;
    unended = openCall = 0;
  }

  /** Keeps only which statements a test ran, so that a long run has room for a failure at its end. */
  static synchronized void takeBack(int test) {
    if (test != markedTest || unended != 0 || isFull) return;
    markedTest = 0;
    for (int at = mark; at < position; at += ZEROS.length) map.put(at, ZEROS, 0, Math.min(ZEROS.length, position - at));
    position = mark;
    count = markedCount;
    lasting(LASTING);
    Line line = new Line().raw("[\"covered\",").number(test).raw(",[");
    for (Statement statement : COVERED) line.raw(statement == COVERED.get(0) ? "" : ",").number(statement.id);
    lasting(line.raw("]]\n"));
    for (Function function : CALLED) dropped(function, function.callsSinceMark, 0);
  }

  @DontInline
  private static Line head(char kind, int call) {
    return HEAD.clear().raw('[').raw('"').raw(kind).raw('"').raw(',').number(call);
  }

  @DontInline
  private static void event(Line line, int call, char kind) {
    if (!hasRoom(line.raw(']').raw('\n').length)) return;
    put(line);
    count++;
    openCall = call;
    openKind = kind;
  }

  private static void put(Line line) {
    map.put(position, line.bytes, 0, line.length);
    position += line.length;
    openCall = 0;
  }

  private static boolean hasRoom(int length) {
    return !isFull && (position + length + RESERVE <= size || grow(length));
  }

  /** The blocks are claimed first: a mapped page with no disk behind it would crash the program. */
  @DontInline
  private static boolean grow(int length) {
    String reason = "the recording reached its size limit";
    try {
      if (map == null) open();
      long wanted = Math.min(maxBytes, (long) size + length + 2 * RESERVE + Math.min(size, 1 << 20));
      for (; size < wanted && size + ZEROS.length <= maxBytes; size += ZEROS.length) {
        file.write(ZEROS);
      }
      if (position == 0) put(new Line().raw(header));
      if (position + length + RESERVE <= size) return true;
    } catch (IOException | SecurityException e) {
      reason = "the event file could not grow (" + e.getMessage() + ")";
    }
    isFull = true;
    Recorder.notice("Later calls and lines are missing, as " + reason);
    return false;
  }

  /** All of it is mapped at once, since an interrupt at any later time would close the channel. */
  private static void open() throws IOException {
    boolean wasInterrupted = Thread.interrupted();
    try {
      File made = new File(path);
      file = new RandomAccessFile(made, "rw");
      made.setReadable(false, false);
      made.setWritable(false, false);
      made.setReadable(true);
      made.setWritable(true);
      map = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, maxBytes);
      // Windows cannot shorten a file that is mapped.
      if (File.separatorChar == '/') file.setLength(0);
    } finally {
      if (wasInterrupted) Thread.currentThread().interrupt();
    }
  }
}
