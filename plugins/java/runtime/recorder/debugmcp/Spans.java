package debugmcp;

import java.nio.charset.StandardCharsets;
import jdk.internal.vm.annotation.DontInline;

/** Shows a part of a `char[]` or a `byte[]` as text, if it reads as that. */
final class Spans {
  /** So far the zeros that fill the rest of a buffer are counted. */
  private static final int MOST = 1024;

  private Spans() {}

  /** False if it is no text, which for bytes means UTF-8. */
  @DontInline
  static boolean write(Line out, Object array, int start, int count, int room) {
    int read = Math.min(count, Math.max(MOST, room));
    String text = array instanceof char[] chars ? new String(chars, start, read)
        : array instanceof byte[] bytes && read > 1 && !isControl(bytes[start] & 127 | (bytes[start] & 128) << 1)
            ? new String(bytes, start, read, StandardCharsets.UTF_8) : "";
    // What was read may end within a character.
    int length = read < count && text.endsWith("\ufffd") ? text.length() - 1 : text.length(), end = length, marks = 0;
    while (end > 0 && text.charAt(end - 1) == 0) end--;
    for (int at = 0; at < end; at++) {
      if (isControl(text.charAt(at)) || text.charAt(at) == '\ufffd') return false;
      if (text.charAt(at) > ' ') marks++;
    }
    // One or two small numbers are text only by chance.
    if (end == 0 || (array instanceof byte[] && marks < 2)) return false;
    out.raw(array instanceof byte[] ? "b" : "").text('"');
    for (int at = 0; at < Math.min(end, room); at++) Previews.escape(out, text.charAt(at), '"');
    boolean isCut = end > room || read < count;
    out.text(isCut ? "\u2026\"" : "\"");
    if (!isCut && end < length) out.raw(" + ").number(length - end).raw(" zeros");
    return true;
  }

  private static boolean isControl(int c) {
    return Character.isISOControl(c) && c != '\t' && c != '\n' && c != '\r';
  }
}
