package debugmcp;

import java.util.Arrays;
import jdk.internal.vm.annotation.DontInline;

/** A piece of JSON, in UTF-8. */
final class Line {
  byte[] bytes = new byte[256];
  int length;
  /** For Previews: the objects that the part being written lies inside, by depth. */
  final Object[] path = new Object[8];

  Line clear() {
    length = 0;
    return this;
  }

  Line raw(char ascii) {
    reserve(1);
    bytes[length++] = (byte) ascii;
    return this;
  }

  @DontInline
  Line raw(String ascii) {
    for (int at = 0; at < ascii.length(); at++) raw(ascii.charAt(at));
    return this;
  }

  Line raw(byte[] more) {
    return raw(more, more.length);
  }

  Line raw(Line more) {
    return raw(more.bytes, more.length);
  }

  @DontInline
  Line number(long value) {
    if (value < 0 || value > Integer.MAX_VALUE) return raw(Long.toString(value));
    int digits = 1;
    for (int rest = (int) value; rest >= 10; rest /= 10) digits++;
    reserve(digits);
    length += digits;
    for (int at = length - 1, rest = (int) value; digits-- > 0; rest /= 10) bytes[at--] = (byte) ('0' + rest % 10);
    return this;
  }

  Line string(String text) {
    return raw('"').text(text).raw('"');
  }

  /** For the inside of a string. */
  @DontInline
  Line text(String text) {
    for (int at = 0; at < text.length(); at++) text(text.charAt(at));
    return this;
  }

  Line text(char c) {
    if (c == '"' || c == '\\') return raw('\\').raw(c);
    return c >= ' ' && c < 0x7f ? raw(c) : raw('\\').unicode(c);
  }

  @DontInline
  Line unicode(char c) {
    raw('u');
    for (int shift = 12; shift >= 0; shift -= 4) raw(Character.forDigit(c >> shift & 15, 16));
    return this;
  }

  int hash() {
    int hash = 0;
    for (int at = 0; at < length; at++) hash = 16_777_619 * hash + bytes[at];
    return hash;
  }

  @DontInline
  private Line raw(byte[] more, int count) {
    reserve(count);
    System.arraycopy(more, 0, bytes, length, count);
    length += count;
    return this;
  }

  private void reserve(int count) {
    if (length + count > bytes.length) bytes = Arrays.copyOf(bytes, 2 * (length + count));
  }
}
