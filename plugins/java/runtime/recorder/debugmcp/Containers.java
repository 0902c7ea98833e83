package debugmcp;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the JDK's collections. It takes no lock, and calls nothing that a subclass or a wrapped collection could own. */
final class Containers {
  private static final int MOST = 40;
  /** Their iterators reach only their own nodes. */
  private static final Set<String> SELF_CONTAINED = Set.of(
      "LinkedList", "ArrayDeque", "PriorityQueue", "TreeMap", "EnumMap", "IdentityHashMap", "RegularEnumSet",
      "JumboEnumSet", "Arrays$ArrayList", "ArrayList$SubList", "HashMap$KeySet", "HashMap$Values", "HashMap$EntrySet",
      "LinkedHashMap$LinkedKeySet", "LinkedHashMap$LinkedValues", "LinkedHashMap$LinkedEntrySet", "TreeMap$Values",
      "TreeMap$EntrySet", "concurrent.ConcurrentHashMap", "concurrent.ConcurrentHashMap$KeySetView",
      "concurrent.CopyOnWriteArrayList", "concurrent.ConcurrentSkipListMap", "concurrent.ConcurrentLinkedQueue",
      "concurrent.ConcurrentLinkedDeque");
  private static final String[] INNER = {"c", "m", "map", "al"};

  /** The first items. A map's keys and values alternate. */
  final List<Object> items = new ArrayList<>();
  int size;
  boolean isMap;

  static boolean isContainer(Object value) {
    Previews.Form form = value == null ? null : Previews.formOf(value);
    return form != null && form.compareTo(Previews.Form.ARRAY) >= 0;
  }

  /** What a change through an iterator or a view changes. */
  static Object backing(Object value) {
    boolean isOfJdk = value != null && Fields.of(value).isOfJdk;
    Object outer = isOfJdk && (value instanceof Iterator || value instanceof Collection) ? Fields.get(value, "this$0") : null;
    return outer == null ? value : outer;
  }

  /** Null if it cannot be read in this way. */
  static Containers read(Object value) {
    Containers found = new Containers();
    found.isMap = value instanceof Map;
    return found.fill(value) ? found : null;
  }

  /** A part of an array. */
  static Containers of(Object array, int start, int count) {
    Containers found = new Containers();
    found.size = count;
    for (int at = 0; at < Math.min(count, MOST); at++) found.items.add(java.lang.reflect.Array.get(array, start + at));
    return found;
  }

  private boolean fill(Object value) {
    Fields fields = Fields.of(value);
    String name = fields.base.startsWith("java.util.") ? fields.base.substring(10) : "";
    switch (name) {
      case "ArrayList", "Vector", "Stack" -> {
        size = Fields.count(value, name.equals("ArrayList") ? "size" : "elementCount");
        Object[] data = (Object[]) Fields.get(value, "elementData");
        for (int at = 0; at < Math.min(size, MOST); at++) items.add(data[at]);
      }
      case "LinkedHashMap" -> chain(value, "size", Fields.get(value, "head"), "after");
      case "HashMap", "Hashtable" -> {
        Object[] table = (Object[]) Fields.get(value, "table");
        for (int at = 0; table != null && at < table.length && items.size() < MOST; at++) {
          if (table[at] != null) chain(value, name.equals("HashMap") ? "size" : "count", table[at], "next");
        }
      }
      case "concurrent.LinkedBlockingQueue" -> {
        size = Fields.count(Fields.get(value, "count"), "value");
        Object node = Fields.get(Fields.get(value, "head"), "next");
        for (; node != null && items.size() < MOST; node = Fields.get(node, "next")) items.add(Fields.get(node, "item"));
      }
      default -> {
        boolean isPlain = SELF_CONTAINED.contains(name) || name.startsWith("ImmutableCollections$")
            || name.startsWith("Collections$Empty") || name.startsWith("Collections$Singleton");
        if (isPlain) return fields.isOfJdk && iterate(value);
        if (name.isEmpty() || name.startsWith("Abstract") || name.contains("SubMap")) return false;
        // A set is a map's keys, and a wrapper has what it wraps.
        for (String field : INNER) {
          Object inner = Fields.get(value, field);
          if (inner instanceof Map || inner instanceof Collection) return fill(inner);
        }
        return false;
      }
    }
    return true;
  }

  private void chain(Object map, String count, Object first, String link) {
    size = Fields.count(map, count);
    for (Object node = first; node != null && items.size() < MOST; node = Fields.get(node, link)) {
      items.add(Fields.get(node, "key"));
      if (isMap) items.add(Fields.get(node, "value"));
    }
  }

  private boolean iterate(Object value) {
    Object outer = backing(value);
    if (outer != value && !Fields.of(outer).isOfJdk) return false;
    Collection<?> all = value instanceof Map<?, ?> map ? map.entrySet() : (Collection<?>) value;
    size = all.size();
    for (Iterator<?> rest = all.iterator(); items.size() < MOST && rest.hasNext(); ) {
      Object item = rest.next();
      items.add(value instanceof Map ? ((Map.Entry<?, ?>) item).getKey() : item);
      if (isMap) items.add(((Map.Entry<?, ?>) item).getValue());
    }
    return true;
  }
}
