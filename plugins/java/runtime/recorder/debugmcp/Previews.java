package debugmcp;

import debugmcp.Fields.Slot;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.Buffer;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import jdk.internal.vm.annotation.DontInline;

/** Shows a value as Java would print it, from its fields, so that none of the program's code runs. */
final class Previews {
  static final int ROOM = 160, TEXT_ROOM = 1000;
  private static final int MIN_TEXT_ROOM = 40, MAX_DEPTH = 3, MAX_BITS = 2000;
  private static final Set<String> PRINTABLE = Set.of(
      "java.math.BigDecimal", "java.math.BigInteger", "java.util.UUID", "java.util.Locale", "java.io.File",
      "java.net.URI", "java.util.regex.Pattern", "sun.nio.fs.UnixPath", "java.util.OptionalInt",
      "java.util.OptionalLong", "java.util.OptionalDouble", "java.util.Currency");
  private static final Set<String> WRITTEN = Set.of(
      "java.nio.HeapByteBuffer", "java.nio.HeapByteBufferR", "java.nio.HeapCharBuffer", "java.io.ByteArrayOutputStream",
      "java.io.CharArrayWriter", "java.io.StringWriter");

  /** Those before OBJECT cannot change, and those from ARRAY on are containers. */
  enum Form { TEXT, BOX, ENUM, CLASS, PRINTABLE, OBJECT, ERROR, OPTIONAL, ENTRY, DATE, WRITTEN, ARRAY, BUILDER, ATOMIC, COLLECTION }

  private Previews() {}

  /** Writes a RecordedValue. `type` is a descriptor's letter, and all but `L` come in `number`. */
  @DontInline
  static void value(Line out, char type, long number, Object object) {
    boolean hasIdentity = object != null && type == 'L' && formOf(object).compareTo(Form.OBJECT) >= 0;
    if (hasIdentity) out.raw('[');
    if (type == 'L') preview(out, object, TEXT_ROOM);
    else primitive(out.raw('"'), type, number).raw('"');
    if (hasIdentity) out.raw(',').number(Identities.of(object)).raw(']');
  }

  static void preview(Line out, Object object, int textRoom) {
    Form form = object == null ? null : formOf(object);
    show(out.raw('"'), object, form == Form.TEXT || form == Form.BUILDER ? textRoom : textRoom * ROOM / TEXT_ROOM, 0);
    out.raw('"');
  }

  @DontInline
  static Form formOf(Object value) {
    if (value instanceof String) return Form.TEXT;
    Fields fields = Fields.of(value);
    if (fields.form == null) fields.form = classify(value, fields.base, fields.isOfJdk);
    return fields.form;
  }

  private static Form classify(Object value, String base, boolean isOfJdk) {
    if (value.getClass().isArray()) return Form.ARRAY;
    if (value instanceof Enum) return Form.ENUM;
    if (value instanceof Class) return Form.CLASS;
    if (value instanceof Throwable) return Form.ERROR;
    if (value instanceof StringBuilder || value instanceof StringBuffer) return Form.BUILDER;
    if (value instanceof Collection || value instanceof Map) return base.startsWith("java.util.") ? Form.COLLECTION : Form.OBJECT;
    if (!isOfJdk) return Form.OBJECT;
    if (value instanceof java.util.Date) return Form.DATE;
    if (WRITTEN.contains(base)) return Form.WRITTEN;
    if (PRINTABLE.contains(base) || (base.startsWith("java.time.") && (value instanceof Comparable || base.equals("java.time.Period")))) return Form.PRINTABLE;
    if (Fields.slot(value, "value") == null) return Form.OBJECT;
    if (base.startsWith("java.lang.") && value instanceof Comparable) return Form.BOX;
    if (base.startsWith("java.util.concurrent.atomic.Atomic")) return Form.ATOMIC;
    return value instanceof Map.Entry ? Form.ENTRY : base.equals("java.util.Optional") ? Form.OPTIONAL : Form.OBJECT;
  }

  @DontInline
  private static Line primitive(Line out, char type, long number) {
    return switch (type) {
      case 'V' -> out.raw("void");
      case 'Z' -> out.raw(number != 0 ? "true" : "false");
      case 'C' -> escape(out.raw('\''), (char) number, '\'').raw('\'');
      case 'F' -> out.raw(Float.toString((float) Double.longBitsToDouble(number)));
      case 'D' -> out.raw(Double.toString(Double.longBitsToDouble(number)));
      default -> out.number(number);
    };
  }

  @DontInline
  private static void show(Line out, Object value, int room, int depth) {
    int start = out.length;
    if (depth >= out.path.length) {
      out.text('\u2026');
      return;
    }
    try {
      out.path[depth] = value;
      if (value == null) out.raw("null");
      else if (isInside(out, value, depth)) out.raw("[Circular]");
      else showObject(out, value, room, depth);
    } catch (RuntimeException e) {
      // Another thread is changing it, or its constructor has not run yet.
      out.length = start;
      out.text(Fields.of(value).name).text("{\u2026}");
    } finally {
      out.path[depth] = null;
    }
  }

  private static boolean isInside(Line out, Object value, int depth) {
    for (int at = 0; at < depth; at++) if (out.path[at] == value) return true;
    return false;
  }

  private static void showObject(Line out, Object value, int room, int depth) {
    Form form = formOf(value);
    if (form == Form.TEXT || form == Form.BUILDER) text(out, value, Math.max(room, MIN_TEXT_ROOM));
    else if (value instanceof java.util.concurrent.atomic.AtomicBoolean) primitive(out, 'Z', Fields.count(value, "value"));
    else if (form == Form.BOX || form == Form.ATOMIC) field(out, value, Fields.slot(value, "value"), room, depth);
    else if (form == Form.ENUM) out.text(((Enum<?>) value).name());
    else if (form == Form.CLASS) out.text(value.toString());
    else if (form == Form.PRINTABLE && !isHuge(value)) out.text(value.toString());
    else if (form == Form.DATE && Fields.get(value, "cdate") == null) date(out, value);
    else if (form == Form.WRITTEN) written(out, value, room, depth);
    else if (form == Form.ARRAY) {
      if (!Spans.write(out, value, 0, Array.getLength(value), Math.max(room, MIN_TEXT_ROOM))) items(out, value, null, room, depth);
    } else if (form == Form.ENTRY) {
      show(out, Fields.get(value, "key"), room / 2, depth + 1);
      if (depth < MAX_DEPTH) show(out.raw('='), Fields.get(value, "value"), room / 2, depth + 1);
    } else if (form == Form.OPTIONAL) {
      Object held = Fields.get(value, "value");
      if (held == null) out.raw("Optional.empty");
      else {
        show(out.raw("Optional["), held, room - 10, depth + 1);
        out.raw(']');
      }
    } else if (form == Form.ERROR) {
      Object message = Fields.get(value, "detailMessage"), cause = Fields.get(value, "cause");
      boolean hasCause = cause instanceof Throwable && cause != value;
      // A wrapper's message is often no more than its cause's text.
      boolean isEcho = hasCause && message instanceof String text && text.startsWith(cause.getClass().getName());
      out.text(Fields.of(value).name);
      if (message != null && !isEcho) show(out.raw(": "), message, room, depth + 1);
      if (hasCause) show(out.raw(", caused by "), cause, room / 2, depth + 1);
    } else {
      Containers found = form == Form.COLLECTION ? Containers.read(value) : null;
      if (found != null) items(out, null, found, room, depth);
      else fields(out, value, room, depth);
    }
  }

  /** In UTC, as the debugger shows it. Its own `toString` would change it. */
  private static void date(Line out, Object date) {
    long nanos = Fields.slot(date, "nanos") == null ? 0 : Fields.count(date, "nanos");
    out.text(java.time.Instant.ofEpochMilli(Fields.slot(date, "fastTime").number(date)).plusNanos(nanos).toString());
  }

  /** What a stream has been given, or what lies between a buffer's position and its limit. */
  private static void written(Line out, Object value, int room, int depth) {
    Object array = Fields.get(value, value instanceof Buffer ? "hb" : "buf");
    if (array instanceof StringBuffer) {
      show(out, array, room, depth + 1);
      return;
    }
    int start = value instanceof Buffer buffer ? Fields.count(value, "offset") + buffer.position() : 0;
    int count = value instanceof Buffer buffer ? buffer.remaining() : Fields.count(value, "count");
    if (value instanceof Buffer buffer) {
      out.text(Fields.of(value).name).raw("[pos=").number(buffer.position()).raw(" lim=").number(buffer.limit());
      out.raw(" cap=").number(buffer.capacity()).raw(count > 0 ? "] " : "]");
      if (count == 0) return;
    }
    if (!Spans.write(out, array, start, count, Math.max(room, MIN_TEXT_ROOM))) items(out, null, Containers.of(array, start, count), room, depth);
  }

  private static boolean isHuge(Object value) {
    Object whole = value instanceof BigDecimal decimal ? decimal.unscaledValue() : value;
    return whole instanceof BigInteger number && number.bitLength() > MAX_BITS;
  }

  @DontInline
  private static void fields(Line out, Object value, int room, int depth) {
    Fields fields = Fields.of(value);
    int end = depth >= MAX_DEPTH ? 0 : out.length + room, count = 0, all = fields.shown.size();
    out.text(fields.name);
    if (all == 0 && fields.isWhole) return;
    out.raw(value instanceof Record ? '[' : '{');
    for (; count < all && out.length < end; count++) {
      Slot slot = fields.shown.get(count);
      out.raw(count > 0 ? ", " : "").text(slot.name()).raw('=');
      field(out, value, slot, share(end - out.length, all - count), depth);
    }
    if (count < all || !fields.isWhole) out.text(count > 0 ? ", \u2026" : "\u2026");
    out.raw(value instanceof Record ? ']' : '}');
  }

  @DontInline
  private static void field(Line out, Object owner, Slot slot, int room, int depth) {
    if (slot.type() != 'L') primitive(out, slot.type(), slot.number(owner));
    else if (depth > MAX_DEPTH) out.text('\u2026');
    else show(out, slot.object(owner), room, depth + 1);
  }

  @DontInline
  private static void items(Line out, Object array, Containers found, int room, int depth) {
    boolean isMap = found != null && found.isMap;
    int size = found == null ? Array.getLength(array) : found.size;
    int known = found == null ? size : Math.min(size, found.items.size() / (isMap ? 2 : 1));
    int end = depth >= MAX_DEPTH ? 0 : out.length + room, count = 0;
    out.raw(isMap ? '{' : '[');
    for (; count < known && out.length < end; count++) {
      if (count > 0) out.raw(", ");
      if (isMap) {
        show(out, found.items.get(2 * count), (end - out.length) / 2, depth + 1);
        out.raw('=');
      }
      Object item = found == null ? Array.get(array, count) : found.items.get(isMap ? 2 * count + 1 : count);
      if (item instanceof Integer number) out.number(number);
      else show(out, item, share(end - out.length, size - count), depth + 1);
    }
    if (count < size) out.text(count > 0 ? ", \u2026 " : "\u2026 ").number(size).raw(size > 1 ? " items" : " item");
    out.raw(isMap ? '}' : ']');
  }

  /** One long part must not crowd out all that follow it. */
  private static int share(int room, int partsLeft) {
    return partsLeft > 1 ? room * 7 / 10 : room;
  }

  /** A long builder keeps its end too, which is where it changes. */
  @DontInline
  private static void text(Line out, Object value, int room) {
    String string = value instanceof String each ? each : null;
    byte[] bytes = string == null ? (byte[]) Fields.get(value, "value") : null;
    boolean isWide = string == null && Fields.count(value, "coder") != 0;
    int length = string == null ? Fields.count(value, "count") : string.length();
    int cut = length <= room ? -1 : string == null ? room * 3 / 4 : room;
    out.text('"');
    for (int at = 0; at < length; at++) {
      if (at == cut) {
        out.text('\u2026');
        if (string != null) break;
        at = length - room / 4;
      }
      int c = string != null ? string.charAt(at) : isWide ? bytes[2 * at] & 255 | bytes[2 * at + 1] << 8 : bytes[at] & 255;
      escape(out, (char) c, '"');
    }
    out.text('"');
  }

  static Line escape(Line out, char c, char quote) {
    if (c == quote || c == '\\') return out.text('\\').text(c);
    if (c >= ' ' && (c < 0x7f || c > 0x9f)) return out.text(c);
    int named = "\n\r\t\b\f".indexOf(c);
    return named < 0 ? out.text('\\').unicode(c) : out.text('\\').raw("nrtbf".charAt(named));
  }
}
