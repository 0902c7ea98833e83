#include "recorder.h"
/* A value as one line of text, from its bytes alone. */

enum { ROOM = 200, TEXT_ROOM = 600, MAX_DEPTH = 3, MAX_LENGTH = 1 << 30 };
static char preview_bytes[MAX_TEXT];
static Buffer out = {preview_bytes, 0, sizeof preview_bytes};
int (*format)(char *, size_t, const char *, ...);
double (*parse_float)(const char *, char **);

/* `limit` is the length of the whole text at which to stop adding. */
static void show(Shape *shape, word address, size_t limit, int depth);

static void put(const char *text) { add(&out, text); }

static void put_integer(unsigned __int128 bits, int size, int is_signed) {
  int unused = 128 - size;
  __int128 number = (__int128)(bits << unused) >> unused;
  if (is_signed && number < 0) put("-");
  add_number(&out, is_signed && number < 0 ? -(unsigned __int128)number : bits << unused >> unused);
}

static void put_byte(unsigned byte) {
  char escape[] = {'\\', 'x', "0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16], 0};
  put(escape);
}

static void put_character(uint32_t code, char quote) {
  char bytes[5] = {(char)code, (char)code};
  int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  if (code == '\n' || code == '\t' || code == '\r') return put(code == '\n' ? "\\n" : code == '\t' ? "\\t" : "\\r");
  if (code < ' ' || code == 0x7f) return put_byte(code);
  if (code == '\\' || code == (uint32_t)quote) put("\\");
  for (int i = more; i > 0; i--, code >>= 6) bytes[i] = (char)(0x80 | (code & 63));
  if (more) bytes[0] = (char)(0xff80 >> more | code);
  add_bytes(&out, bytes, (size_t)more + 1);
}

/* Returns how many bytes it took. */
static size_t put_utf8(word address, size_t left) {
  unsigned char bytes[4];
  if (!peek(bytes, address, 1)) return 0;
  size_t count = *bytes < 0x80 ? 1 : *bytes < 0xc2 ? 0 : *bytes < 0xe0 ? 2 : *bytes < 0xf0 ? 3 : *bytes < 0xf5 ? 4 : 0;
  int is_whole = count && count <= left && peek(bytes, address, count);
  for (size_t i = 1; is_whole && i < count; i++) is_whole = bytes[i] >> 6 == 2;
  if (!is_whole) return put_byte(*bytes), 1;
  if (count == 1) put_character(*bytes, '"');
  else add_bytes(&out, (char *)bytes, count);
  return count;
}

static void put_text(word address, size_t count, int width, int ends_at_zero, size_t limit, int depth) {
  size_t start = out.length, done = 0;
  limit = depth ? MAX(limit, start + 16) : TEXT_ROOM;
  put("\"");
  for (uint32_t code = 0; done < count; code = 0) {
    if (!peek(&code, address + done * (size_t)width, (size_t)width)) {
      if (done) break;
      out.length = start;
      return put("<unreadable>");
    }
    if (ends_at_zero && !code) count = done;
    else if (out.length >= limit) break;
    else if (width == 1) done += put_utf8(address + done, count - done);
    else put_character(code < 0x110000 && code >> 11 != 0x1b ? code : 0xfffd, '"'), done++;
  }
  put(done < count ? "…\"" : "\"");
}

static void put_float(word address, int size) {
  union { float single; double twice; long double extended; } bits;
  char text[48];
  if ((size != 4 && size != 8 && size != 16) || !peek(&bits, address, (size_t)size)) return put("<unreadable>");
  double number = size == 4 ? bits.single : size == 8 ? bits.twice : (double)bits.extended;
  for (int digits = size == 4 ? 6 : 15; digits <= 17; digits++) {
    format(text, sizeof text, "%.*g", digits, number);
    double parsed = parse_float(text, NULL);
    if ((size == 4 ? (float)parsed : parsed) == number) break;
  }
  int is_whole = 1;
  for (char *each = text; *each; each++) {
    if (*each == ',') *each = '.';
    is_whole &= *each == '-' || (*each >= '0' && *each <= '9');
  }
  put(text);
  if (is_whole) put(".0");
}

/* The enumerator or the variant that a tag of some bytes chooses. */
static Field *choose(Shape *shape, word tag, int size) {
  Field *otherwise = NULL;
  word mask = size >= 8 ? ~(word)0 : ((word)1 << 8 * size) - 1;
  for (int i = 0; i < COUNT(shape->fields); i++) {
    Field *field = ITEM(Field, shape->fields, i);
    if (!field->has_value || !size) otherwise = field;
    else if (((((word)field->high << 32 | (uint32_t)field->low) ^ tag) & mask) == 0) return field;
  }
  return otherwise;
}

static void show_scalar(Shape *shape, word address, int bits, int shift) {
  unsigned __int128 value = 0;
  if (shape->size > 16 || shape->size < 1 || !peek(&value, address, (size_t)(bits ? (bits + shift + 7) / 8 : shape->size)))
    return put("<unreadable>");
  if (bits) value = value >> shift & (((unsigned __int128)1 << bits) - 1);
  Field *named = shape->kind == ENUM ? choose(shape, (word)value, shape->size) : NULL;
  if (named) return put(TEXT(named->name));
  if (shape->kind == BOOLEAN && value < 2) return put(value ? "true" : "false");
  if (shape->kind == CHARACTER && shape->number[0] && value < 0x110000u) return put("'"), put_character((uint32_t)value, '\''), put("'");
  put_integer(value, bits ? bits : 8 * shape->size, shape->kind != UNSIGNED && (shape->kind != CHARACTER || shape->size != 2));
  if (shape->kind == CHARACTER && value < (shape->size == 1 ? 0x80u : 0x110000u)) put(" '"), put_character((uint32_t)value, '\''), put("'");
}

/* One long item leaves some room for the next. */
static size_t share(size_t limit, int is_last) { return is_last || limit < out.length ? limit : out.length + (limit - out.length) * 2 / 3; }

static void show_record(Shape *shape, word address, size_t limit, int depth) {
  int count = COUNT(shape->fields), is_record = shape->kind == RECORD;
  const char *name = TEXT(shape->name);
  static struct { Shape *shape; word address; } around[MAX_DEPTH + 8];
  for (int i = 0; i < depth; i++)
    if (around[i].shape == shape && around[i].address == address) return put("[Circular]");
  put(name);
  if (*name && !count) return;
  around[depth] = (__typeof__(*around)){shape, address};
  if (shape->kind != PAIR) put(!is_record ? "(" : *name ? " {" : "{");
  for (int i = 0; i < count; i++) {
    Field *field = ITEM(Field, shape->fields, i);
    if (i) put(shape->kind == PAIR ? ": " : ", ");
    if (shape->kind != PAIR && (depth >= MAX_DEPTH + 2 * !is_record || (i && out.length >= limit))) {
      put("…");
      break;
    }
    if (is_record) put(TEXT(field->name)), put(": ");
    Shape *inner = AT(Shape, field->shape);
    if (field->low && field->shape) show_scalar(inner, address + (word)field->offset, field->low, field->high);
    else show(inner, address + (word)field->offset, share(limit, i == count - 1), depth + (shape->kind != PAIR));
  }
  around[depth].shape = NULL;
  if (shape->kind != PAIR) put(is_record ? "}" : ")");
}

typedef struct { word count, done; size_t limit; int depth; } Listing;

static int has_room(Listing *list) {
  if (list->done == list->count || list->depth >= MAX_DEPTH || (list->done && out.length >= list->limit)) return 0;
  if (list->done++) put(", ");
  return 1;
}

static void show_item(Listing *list, Shape *shape, word address) {
  show(shape, address, share(list->limit, list->done == list->count), list->depth + 1);
}

/* An inner node is a leaf, followed by the edges to its children. */
static int show_btree(Listing *list, Shape *shape, word node, word height) {
  uint16_t count = 0;
  if (height > 32 || !peek(&count, node + (word)shape->number[3], sizeof count)) return 0;
  for (word i = 0; i <= count; i++) {
    if (height && !show_btree(list, shape, word_at(node + (word)shape->number[4] + 8 * i), height - 1)) return 0;
    if (i < count && !has_room(list)) return 0;
    for (int column = 0; i < count && column < 2; column++) {
      Field *field = ITEM(Field, shape->fields, column);
      Shape *item = AT(Shape, field->shape);
      if (column && !item->size) break;
      if (column) put(": ");
      show_item(list, item, node + (word)field->offset + i * (word)item->size);
    }
  }
  return count > 0;
}

/* A red-black tree's node starts with its colour, its parent, and its left and right children. */
static word next_in_tree(word node) {
  word next = word_at(node + 24);
  for (int steps = 0; next && steps < 128; steps++) {
    if (!word_at(next + 16)) return next;
    next = word_at(next + 16);
  }
  for (int steps = 0; word_at((next = word_at(node + 8)) + 24) == node && steps < 128; steps++) node = next;
  return next;
}

static int looks_like_text(word address, word count) {
  unsigned char bytes[32];
  word known = MIN(count, sizeof bytes), plain = 0;
  for (word i = 0; i < known && (i || peek(bytes, address, known)); i++) plain += (bytes[i] >= ' ' && bytes[i] < 127) || bytes[i] == '\n';
  return plain > known * 3 / 4;
}

static void show_container(Shape *shape, word address, size_t limit, int depth) {
  Shape *item = AT(Shape, shape->item);
  int32_t *number = shape->number;
  int kind = shape->kind, is_flat = kind == ARRAY || kind == VECTOR || kind == VIEW;
  word size = shape->item ? (word)item->size : 0, at = address, count = (word)*number, per_block = size && size < 512 ? 512 / size : 1;
  if (kind != ARRAY && !(peek(&at, address + (word)*number, 8) && peek(&count, address + (word)number[1], 8))) return put("<unreadable>");
  if (is_flat && number[2]) count = (count - at) / MAX(size, 1);
  if (is_flat) at += (word)number[3];
  /* A deque's iterator has its item, the ends of its block, and the block's place in a list of them. */
  word first = address + (word)*number, last = address + (word)number[1], skipped = 0;
  if (kind == BLOCKS && size) {
    skipped = (at - word_at(first + 8)) / size;
    count = (word_at(last + 24) - word_at(first + 24)) / 8 * per_block + (count - word_at(last + 8)) / size - skipped;
  }
  if (count > MAX_LENGTH) return put("<unreadable>");
  const char *brackets = kind == ARRAY ? "[]" : TEXT(shape->name);
  if (*brackets == '"' || (kind == ARRAY && size == 1 && item->kind == CHARACTER))
    return put_text(at, count || kind != ARRAY ? count : MAX_LENGTH, (int)MIN(size, 4), kind == ARRAY, limit, depth);
  if (is_flat && size == 1 && item->kind == UNSIGNED && looks_like_text(at, count)) return put("b"), put_text(at, count, 1, 0, limit, depth);

  Listing list = {count, 0, limit, depth};
  add_bytes(&out, brackets, 1);
  if (kind == BTREE && count) show_btree(&list, shape, at, word_at(address + (word)number[2]));
  for (word i = 0, bucket = 0; kind != BTREE && has_room(&list); i++) {
    word place = at + i * size;
    if (kind == RING) place = at + (word_at(address + (word)number[2]) + i) % MAX(word_at(address + (word)number[3]), 1) * size;
    if (kind == BLOCKS) place = word_at(word_at(first + 24) + (skipped + i) / per_block * 8) + (skipped + i) % per_block * size;
    if (kind == CHAIN || kind == TREE) place = at + (word)number[2], at = kind == CHAIN ? word_at(at) : next_in_tree(at);
    if (kind == TABLE) {
      /* The entries lie below the control bytes, in reverse. */
      for (signed char control = -1; bucket < 1 << 16 && peek(&control, at + bucket, 1) && control < 0;) bucket++;
      place = bucket < 1 << 16 ? at - ++bucket * size : 0;
    }
    show_item(&list, item, place);
  }
  if (list.done < count) put(list.done ? ", … " : "… "), add_number(&out, count), put(count == 1 ? " item" : " items");
  put(brackets + 1);
}

static void show(Shape *shape, word address, size_t limit, int depth) {
  if (shape == AT(Shape, 0) || out.length > MAX_TEXT / 2) return put("…");
  word first = address + (word)*shape->number, value = 0;
  switch (shape->kind) {
    case LABEL: return put(TEXT(shape->name));
    case FLOAT: return put_float(address, shape->size);
    case SIGNED: case UNSIGNED: case BOOLEAN: case CHARACTER: case ENUM: return show_scalar(shape, address, 0, 0);
    case PAIR: case RECORD: case TUPLE: return show_record(shape, address, limit, depth);
    case INNER: return show(AT(Shape, shape->item), first, limit, depth);
    case OPTIONAL: return peek(&value, first, 1) && value ? show(AT(Shape, shape->item), address, limit, depth) : put("nullopt");
    case VARIANT: {
      int size = MIN(shape->number[1], 8);
      Field *chosen = peek(&value, first, (size_t)size) ? choose(shape, value, size) : NULL;
      return chosen ? show(AT(Shape, chosen->shape), address + (word)chosen->offset, limit, depth) : put("<unreadable>");
    }
    case ADDRESS: case STRING: case POINTER:
      if (!peek(&value, shape->kind == POINTER ? first : address, sizeof value)) return put("<unreadable>");
      if (!value) return put("0x0");
      if ((!shape->item || AT(Shape, shape->item)->size) && !peek(&first, value, 1)) {
        /* A stray pointer's own value is the clue. */
        char text[32];
        format(text, sizeof text, "<invalid %#lx>", value);
        return put(text);
      }
      if (shape->kind == STRING) return put_text(value, MAX_LENGTH, 1, 1, limit, depth);
      put(TEXT(shape->name));
      if (shape->kind == POINTER) show(AT(Shape, shape->item), value + (word)shape->number[1], limit, depth);
      return;
    default: return show_container(shape, address, limit, depth);
  }
}

/* The text lasts until the next preview. */
const char *preview(Shape *shape, word address) {
  out.length = 0;
  show(shape, address, ROOM, 0);
  return preview_bytes;
}

const char *preview_string(word address) {
  out.length = 0;
  put_text(address, MAX_LENGTH, 1, 1, 0, 0);
  return preview_bytes;
}
