package debugmcp;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** A rewritten method, as src/recorder/probes.ts describes it, with its counts since hot code last came back. */
final class Function {
  static final int CONSTRUCTS = 1, MAIN = 2, INCLUDED = 4, MAKES_THREADS = 8;
  static final int WRITES = 1, IDENTITY_ONLY = 2, WATCHED = 4, CHANGED = 8, LISTED = 16;
  static volatile Function[] all = new Function[256];

  /** A path that a statement reads or writes. `bit` is 0 where a statement has too many to tell apart. */
  record Site(Statement statement, byte[] key, char type, int flags, long bit) {
    boolean is(int flag) {
      return (flags & flag) != 0;
    }
  }

  static final class Statement {
    int id, epoch, hits, offIn, passes, coveredIn;
    /** What follows the call's id in a step. */
    byte[] head;
    Site[] sites;
    long listed;
  }

  final int id, owner, flags;
  final String parameters;
  final char result;
  final Site[] sites;
  final Statement[] statements;
  /** Null once it is written. */
  byte[] declaration;
  int epoch, calls, offIn, callsSinceMark;
  long droppedCalls, droppedSteps;

  Function(ByteBuffer table) {
    id = table.getInt();
    declaration = Agent.bytes(table);
    owner = table.getInt();
    flags = table.getInt();
    parameters = Agent.text(table);
    result = Agent.text(table).charAt(0);
    sites = new Site[table.getInt()];
    statements = new Statement[table.getInt()];
    for (int at = 0; at < statements.length; at++) {
      Statement statement = statements[at] = new Statement();
      statement.id = table.getInt();
      statement.head = Agent.bytes(table);
      statement.sites = new Site[table.getInt()];
      for (int place = 0; place < statement.sites.length; place++) {
        int number = table.getInt();
        long bit = place < 64 ? 1L << place : 0;
        Site site = new Site(statement, Agent.bytes(table), Agent.text(table).charAt(0), table.getInt(), bit);
        sites[number] = statement.sites[place] = site;
        if (site.is(LISTED)) statement.listed |= bit;
      }
    }
  }

  static synchronized void register(Function function) {
    Function[] table = function.id < all.length ? all : Arrays.copyOf(all, function.id * 2);
    if (table[function.id] == null) table[function.id] = function;
    all = table;
  }

  boolean is(int flag) {
    return (flags & flag) != 0;
  }
}
