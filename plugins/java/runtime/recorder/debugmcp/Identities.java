package debugmcp;

import java.lang.ref.WeakReference;
import jdk.internal.vm.annotation.DontInline;

/** Numbers objects, without keeping them alive or asking them anything. */
final class Identities {
  private static Entry[] table = new Entry[4096];
  private static int size, last;

  private static final class Entry extends WeakReference<Object> {
    int hash, identity;
    Entry next;

    Entry(Object object) {
      super(object);
    }
  }

  private Identities() {}

  static synchronized int next() {
    return ++last;
  }

  static synchronized int of(Object object) {
    Entry entry = entryOf(object);
    return entry.identity != 0 ? entry.identity : (entry.identity = ++last);
  }

  static synchronized void bind(Object object, int identity) {
    entryOf(object).identity = identity;
  }

  @DontInline
  private static Entry entryOf(Object object) {
    int hash = System.identityHashCode(object);
    for (Entry entry = table[hash & table.length - 1]; entry != null; entry = entry.next) {
      if (entry.refersTo(object)) return entry;
    }
    if (size >= table.length) rebuild();
    Entry entry = new Entry(object);
    entry.hash = hash;
    add(entry);
    return entry;
  }

  private static void add(Entry entry) {
    int slot = entry.hash & table.length - 1;
    entry.next = table[slot];
    table[slot] = entry;
    size++;
  }

  private static void rebuild() {
    Entry[] old = table;
    table = new Entry[old.length * 2];
    size = 0;
    for (Entry first : old) {
      for (Entry entry = first, next; entry != null; entry = next) {
        next = entry.next;
        if (!entry.refersTo(null)) add(entry);
      }
    }
  }
}
