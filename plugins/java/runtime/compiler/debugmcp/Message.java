package debugmcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A request or a reply: one line of `key:base64` words, in which a key may repeat. */
final class Message {
  private final List<String> words = new ArrayList<>();

  static Message parse(String line) {
    Message message = new Message();
    message.words.addAll(List.of(line.split(" ")));
    return message;
  }

  Message add(String key, byte[] value) {
    words.add(key + ":" + Base64.getEncoder().encodeToString(value));
    return this;
  }

  Message add(String key, String value) {
    return add(key, value.getBytes(UTF_8));
  }

  Message addAll(String key, Iterable<String> values) {
    for (String value : values) add(key, value);
    return this;
  }

  List<String> all(String key) {
    return words.stream()
        .filter(word -> word.startsWith(key + ":"))
        .map(word -> new String(Base64.getDecoder().decode(word.substring(key.length() + 1)), UTF_8))
        .toList();
  }

  String get(String key) {
    return all(key).get(0);
  }

  @Override
  public String toString() {
    return String.join(" ", words);
  }
}
